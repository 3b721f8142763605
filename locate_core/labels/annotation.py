"""A label with all that a coding scheme lets it say, as label files hold it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Annotation:
    """A span, a point event or free text. A point event ends where it starts."""

    value: str  # the class's name, or the text
    start_s: float
    end_s: float
    is_text: bool = False
    tier: str = ""  # with none, it is on its class's tier
    actor: str = ""
    note: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict, hash=False)
    author: str = ""
    score: float = 1.0
    line: int | None = field(default=None, compare=False)  # of the table that it was read from

    @property
    def is_point(self) -> bool:
        return self.start_s == self.end_s

    @property
    def is_span(self) -> bool:
        """Whether it has a class and a length, which is all that models and most formats know."""
        return not (self.is_text or self.is_point)

    def by(self, actor: str) -> "Annotation":
        return replace(self, actor=actor)


class Media(NamedTuple):
    """A recording that a label file links to."""

    path: str
    offset_s: float = 0.0  # where on the labels' clock it starts


class Reading(NamedTuple):
    """How a reader took one of a file's tiers or columns, and how else it could."""

    name: str
    role: str
    roles: tuple[str, ...]
