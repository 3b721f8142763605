"""Where the product's own files are, and how it writes the user's."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from locate_core.errors import InputError, blame

RESOURCES = Path(__file__).resolve().parent.parent / "resources"
SAMPLE = RESOURCES / "sample_take.npz"
_SAMPLES, _SAMPLE_BYTES = 128, 2**18


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file that takes the place of `path` only once it is whole."""
    with blame(path):
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.parent / f".{uuid4().hex}.partial"
        try:
            with partial.open("xb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def refuse_inputs(output: Path, inputs: Iterable[Path]) -> None:
    """Raise if `output` is what nothing may replace: an input, a project or a model."""
    with blame(output):
        if output.is_dir():
            raise InputError("is a folder; name a file to write")
        if not output.exists():
            return
        if not output.is_file():
            raise InputError("is not a plain file; name a file to write")
        if output.suffix.lower() in (".locate", ".safetensors"):
            raise InputError(
                "is a project or a model, and would be overwritten; choose another name"
            )
        if any(path.exists() and output.samefile(path) for path in inputs):
            raise InputError("is also an input, and would be overwritten; choose another name")


def is_file(path: Path) -> bool:
    """For a path that a file gives, which may be too long or not allowed."""
    return os.path.isfile(path)  # noqa: PTH113


def write_text(path: Path, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode())


def file_each(path: Path, suffix: str, keys: Sequence[str]) -> tuple[Path, dict[str, Path]]:
    """Where clips go in a format that holds one to a file: the file or folder, and each one's file.

    A lone clip goes to the file that is named. Several go to a folder of that name.
    """
    named = path.suffix.lower() == suffix
    if len(keys) == 1 and path.suffix and not path.is_dir():
        return path, {keys[0]: path}
    folder, files, taken = path.with_suffix("") if named else path, {}, set()
    for key in keys:
        # A key may come from anyone's project, and must not lead out of the folder.
        parts = (re.sub(r'[\x00-\x1f<>:"\\|?*]|^\.|[. ]$', "_", part) for part in key.split("/"))
        name = "/".join(filter(None, parts)) or "_"
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        files[key] = folder / f"{name}{suffix}"
    return folder, files


def fingerprint(path: Path) -> str:
    """Tells a file, or a folder of images, by what it holds. It starts with `extent(path)`.

    Past 32 MB, evenly spaced samples stand for the whole, so an hour of video costs no more.
    """
    digest = hashlib.sha256()
    with blame(path):
        files = _files_in(path) if path.is_dir() else [path]
        if path.is_dir():
            digest.update(repr([file.stat().st_size for file in files]).encode())
        for file in files[:: len(files) // 8 + 1]:
            if not file.is_file():  # Reading a pipe might never end.
                raise InputError("not a file" if file.exists() else "No such file or directory")
            last = file.stat().st_size - _SAMPLE_BYTES
            count = min(_SAMPLES, max(1, last // _SAMPLE_BYTES + 2))
            with file.open("rb") as stream:
                for sample in range(count):
                    stream.seek(last * sample // max(1, count - 1))
                    digest.update(stream.read(_SAMPLE_BYTES))
        return f"{extent(path)}:{digest.hexdigest()[:32]}"


def extent(path: Path) -> str:
    """The part of a fingerprint that needs no reading."""
    return f"{len(_files_in(path))} files" if path.is_dir() else str(path.stat().st_size)


def _files_in(folder: Path) -> list[Path]:
    """Less those that file managers leave behind."""
    with os.scandir(folder) as entries:
        names = sorted(entry.name for entry in entries if entry.is_file())
    litter = ("thumbs.db", "desktop.ini")
    return [folder / name for name in names if name[0] != "." and name.lower() not in litter]


def walk(folder: Path) -> Iterator[tuple[Path, list[Path]]]:
    """Each folder from `folder` down, with its files. Hidden ones are passed over."""
    visited = set()  # links may lead in a circle
    for directory, folders, files in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(directory)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        here = Path(directory)
        yield here, [here / name for name in sorted(files) if not name.startswith(".")]
