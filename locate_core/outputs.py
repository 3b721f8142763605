"""Deciding whether a command may write a file, before it does any work.

A command replaces only its own earlier output, unchanged since. Most formats have no room for a
mark, and a mark would survive hand corrections, so each output's fingerprint is recorded in the
user's state folder.
"""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from uuid import uuid4

from platformdirs import user_state_path

from locate_core.errors import InputError, blame
from locate_core.files import fingerprint, refuse_inputs

# How the outputs that identify themselves begin. It decides for a file that has no record, as when
# another machine wrote it.
_SIGNATURES = {
    "predict": rb'\{"version": "LocATe Studio", "results"',
    "convert": rb'glTF.{,200}"generator": ?"LocATe Studio"'
    rb"|Kaydara FBX Binary.{,400}LocATe Studio",
    "export": rb'\{\n "version": "LocATe Studio",\n "taxonomy"'
    rb'|\{\n "0": \{\n  "babel_sid": 0,\n  "url": "",'
    rb"|\xef\xbb\xbfclip,label,start,end,author[^\n]*\n[^\n]*,\d+\.\d{6},\d+\.\d{6},",
}


class OutputExistsError(InputError):
    """The output would replace a file that only the user can give up."""


@dataclass
class Outputs:
    """The files that one call of `command` writes. Claim them first, and write inside the `with`.

    `overwrite` lets them replace other files, but never one of `inputs`, a project or a model.
    """

    command: str
    inputs: Iterable[Path] = ()
    overwrite: bool = False
    _claimed: dict[Path, tuple[int, int] | None] = field(default_factory=dict)

    def __enter__(self) -> Self:
        self._inputs = {_version(path): path for path in self.inputs}
        return self

    def __exit__(self, *_: object) -> None:
        for path, before in self._claimed.items():
            if _version(path) not in (None, before):
                # A record that is lost or cut short only makes the next call ask for `overwrite`.
                with suppress(InputError, OSError):
                    (record := _record_of(path)).parent.mkdir(parents=True, exist_ok=True)
                    record.write_text(self._record(path))

    def claim(self, *paths: Path) -> None:
        """Raise unless every one of `paths` may be written."""
        writable: set[Path] = set()
        for path in paths:
            version = self._claimed[path] = _version(path)
            refuse_inputs(path, [self._inputs[version]] if version in self._inputs else [])
            with blame(path):
                if version and not self.overwrite and not self._is_replaceable(path):
                    raise OutputExistsError(
                        f"exists, and is not an unchanged output of {self.command}"
                    )
                if version and not os.access(path, os.W_OK):
                    raise InputError("is read-only")
                if (folder := path.resolve().parent) not in writable:
                    check_writable(folder)
                    writable.add(folder)

    def _is_replaceable(self, path: Path) -> bool:
        with path.open("rb") as stream:
            beginning = stream.read(4096)
        if not beginning:
            return True
        if (record := _record_of(path)).exists():
            return record.read_text() == self._record(path)
        signature = _SIGNATURES.get(self.command)
        return bool(signature and re.match(signature, beginning, re.DOTALL))

    def _record(self, path: Path) -> str:
        return f"{self.command} {fingerprint(path)}"


def check_writable(folder: Path) -> None:
    """Raise unless files can be made in `folder`, which need not exist yet."""
    folder = folder.absolute()
    existing = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
    probe = existing / f".{uuid4().hex}.partial"
    try:
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError as error:
        raise InputError(f"cannot write in {existing}: {error.strerror}") from error


def _version(path: Path) -> tuple[int, int] | None:
    """The same for every link to a file, and new once the file is replaced. None if it is absent."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def _record_of(path: Path) -> Path:
    name = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:32]
    return user_state_path("locate-studio", appauthor=False) / "outputs" / name
