"""What can be asked, and what comes back."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from locate_core.errors import InputError
from locate_core.locate.encoding import Encoding
from locate_core.project.records import Moment


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit(Moment):
    clip: str  # its key
    score: float  # from 0 to 1; a person's label scores 1
    labelled: bool
    weak: bool = False  # among the nearest, but probably not what was asked for
    matched: tuple[str, ...] = ()  # "motion" or "label", and any of "name", "folder", "note", "tag"

    @property
    def remark(self) -> str:
        """A few words on why it is a hit, unless that is its motion alone."""
        if self.labelled:
            return "labelled"
        reasons = () if self.matched == ("motion",) else self.matched
        return ", ".join(["weak", *reasons] if self.weak else reasons)


@dataclass(frozen=True, eq=False)
class Example:
    """A stretch of a take from outside the project. One that ends where it starts is a pose."""

    name: str
    encoding: Encoding
    start_s: float
    end_s: float


@dataclass(frozen=True)
class Answer:
    hits: Sequence[Hit]  # best first
    reading: str  # how the query was read
    note: str = ""  # why the hits are weak or lacking, and which words were not taken as typed


@dataclass(frozen=True)
class Filters:
    min_duration_s: float = 0
    max_duration_s: float = math.inf
    min_speed: float = 0  # of the hips over the ground, in m/s
    max_speed: float = math.inf
    folder: str = ""  # one or more whole folder names of the file's path
    name: str = ""  # part of the file's name, or a pattern with * and ?
    confirmed_only: bool = False
    clip_ids: Collection[int] | None = None
    one_per_take: bool = False
    copies: bool = False  # show a moment once for each file that holds its recording

    def __post_init__(self) -> None:
        for what, least, most in (
            ("duration", self.min_duration_s, self.max_duration_s),
            ("speed", self.min_speed, self.max_speed),
        ):
            if not 0 <= least <= most:
                raise InputError(f"no {what} is at least {least:g} and at most {most:g}")

    def admits(self, path: str) -> bool:
        """`path` has forward slashes. Letter case does not matter."""
        folders, _, name = f"/{path}".casefold().rpartition("/")
        folder, wanted = self.folder.replace("\\", "/").strip("/").casefold(), self.name.casefold()
        pattern = wanted.replace("[", "[[]")
        return (not folder or f"/{folder}/" in f"{folders}/") and (
            wanted in name or any(fnmatchcase(n, pattern) for n in (name, PurePosixPath(name).stem))
        )
