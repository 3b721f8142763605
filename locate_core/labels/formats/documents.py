"""Loading label files within limits, and saying where one departs from its format."""

import json
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, NamedTuple, TypeAlias, TypeVar
from zipfile import BadZipFile, ZipFile

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from locate_core.errors import InputError
from locate_core.labels.annotation import Annotation
from locate_core.labels.span import Span
from locate_core.text import counted

MAX_BYTES = 250 * 2**20
MAX_VALUES = 15_000_000  # in JSON; two million spans fit
MAX_SECONDS = 1e8
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ZIPPED, _MAX_ZIPPED = (".json", ".csv", ".tsv", ".txt", ".eaf", ".boris", ".xml"), 50_000
_NAMED = 20  # how many odd items are named one by one
_SUBSETS = {"train": "training", "val": "validation", "valid": "validation", "test": "testing"}
_Item = TypeVar("_Item")
# A million faults would fill memory.
Many: TypeAlias = Annotated[list[_Item], Field(fail_fast=True)]
_Model = TypeVar("_Model", bound=BaseModel)


class Record(BaseModel):
    model_config = ConfigDict(
        allow_inf_nan=False, coerce_numbers_to_str=True, str_strip_whitespace=True
    )


def load_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    if path.stat().st_size > limit:
        raise InputError(f"is larger than the limit of {limit >> 20} MB")
    if not path.is_file():
        raise InputError("not a file")
    return path.read_bytes()


@contextmanager
def unzipped(path: Path) -> Iterator[Path]:
    """A temporary folder with a zip file's label files. Any other path is given back."""
    if path.suffix.lower() != ".zip" or path.is_dir():
        yield path
        return
    with TemporaryDirectory() as folder:
        try:
            with ZipFile(path) as archive:
                wanted = [m for m in archive.infolist() if m.filename.lower().endswith(_ZIPPED)]
                if sum(m.file_size for m in wanted) > 2 * MAX_BYTES or len(wanted) > _MAX_ZIPPED:
                    raise InputError(
                        f"holds more than {MAX_BYTES >> 19} MB or {_MAX_ZIPPED:,} files"
                    )
                archive.extractall(folder, wanted)
        except (BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError("is not a zip file, or is damaged or locked") from error
        yield Path(folder)


def load_json(path: Path) -> Any:
    data = load_bytes(path)
    if sum(map(data.count, (b",", b"[", b"{"))) > MAX_VALUES:
        raise InputError(f"has more than the limit of {MAX_VALUES:,} values")
    try:
        return json.loads(data, object_pairs_hook=_object)
    except RecursionError as error:
        raise InputError("is nested far more deeply than a label file is") from error
    except ValueError as error:
        raise InputError(f"not JSON: {error}") from error


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Left alone, the second entry of one name would replace the first in silence."""
    members = dict(pairs)
    if len(members) < len(pairs):
        name = Counter(name for name, _ in pairs).most_common(1)[0][0]
        raise InputError(f"has two entries called {name!r}; merge them, or rename one")
    return members


def validate(model: type[_Model], document: Any, what: str) -> _Model:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        fault = error.errors()[0]
        place = "/".join(map(str, fault["loc"]))
        cause = "expected an object" if fault["type"] == "model_type" else fault["msg"].lower()
        raise InputError(f"not {what}: {f'at {place}, ' if place else ''}{cause}") from error


class RawSpan(NamedTuple):
    label: str
    start: float
    end: float
    score: float = 1.0
    author: str = ""
    line: int | None = None


class SpanCollector:
    """Leaves a file's odd items out and says so, since one must not refuse all the others."""

    def __init__(self) -> None:
        self._faulty: list[str] = []
        self.odd: list[str] = []

    def leave_out(self, where: str, cause: str) -> None:
        self.odd.append(f"{where}: {cause}")

    def annotations(self, clip: str, given: Iterable[Annotation]) -> list[Annotation]:
        kept = []
        for a in given:
            where = f"line {a.line}" if a.line else f"“{a.value[:40]}” at {a.start_s:g} in {clip}"
            if not a.end_s <= MAX_SECONDS:
                self.leave_out(where, f"it ends past the limit of {MAX_SECONDS:,.0f}")
            elif not max(a.start_s, 0) <= a.end_s:
                self.leave_out(where, "it ends before it starts, or before the recording does")
            else:
                kept.append(a if a.start_s >= 0 else replace(a, start_s=0))
        return kept

    def spans(self, clip: str, rows: list[RawSpan]) -> list[Span]:
        kept = [
            Span(label, max(start, 0), end, score, author, line)
            for label, start, end, score, author, line in rows
            if end > max(start, 0)
        ]
        if any(span.end_s > MAX_SECONDS for span in kept):
            raise InputError(f"a span of {clip!r} ends past the limit of {MAX_SECONDS:,.0f}")
        self._faulty += [clip] * (len(rows) - len(kept))
        return kept

    def notes(self) -> list[str]:
        notes = [f"Left out {item}" for item in self.odd[:_NAMED]]
        if len(self.odd) > _NAMED:
            notes.append(f"Left out {counted(len(self.odd) - _NAMED, 'more odd item')}")
        if self._faulty:
            count = counted(len(self._faulty), "reversed or empty span")
            notes.append(f"Left out {count}, the first in {self._faulty[0]}")
        return notes


def subset_named(name: str | None) -> str:
    name = unicodedata.normalize("NFKC", name or "training").lower().rstrip(".")
    return _SUBSETS.get(name, name)
