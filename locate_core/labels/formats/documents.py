"""Loading JSON, and saying where it departs from a format."""

import json
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from locate_core.errors import InputError
from locate_core.labels.span import Span

MAX_BYTES = 1000 * 2**20
_Model = TypeVar("_Model", bound=BaseModel)


class Record(BaseModel):
    model_config = ConfigDict(
        allow_inf_nan=False, coerce_numbers_to_str=True, str_strip_whitespace=True
    )


def load_json(path: Path) -> Any:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"is larger than the limit of {MAX_BYTES >> 20} MB")
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"not JSON: {error}") from error


def validate(model: type[_Model], document: Any, what: str) -> _Model:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        fault = error.errors()[0]
        place = "/".join(map(str, fault["loc"]))
        cause = "expected an object" if fault["type"] == "model_type" else fault["msg"].lower()
        raise InputError(f"not {what}: {f'at {place}, ' if place else ''}{cause}") from error


class SpanCollector:
    """Published label files hold some reversed or empty spans. They are counted, and left out."""

    def __init__(self) -> None:
        self._faulty: list[str] = []

    def spans(self, clip: str, rows: list[tuple[str, float, float, float]]) -> list[Span]:
        kept = [
            Span(label, max(start, 0), end, score)
            for label, start, end, score in rows
            if end > max(start, 0)
        ]
        self._faulty += [clip] * (len(rows) - len(kept))
        return kept

    def notes(self) -> list[str]:
        if not self._faulty:
            return []
        return [
            f"Left out {len(self._faulty)} reversed or empty spans, the first in {self._faulty[0]}"
        ]
