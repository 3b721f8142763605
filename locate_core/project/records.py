"""What a project holds, as values."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TypeAlias

from locate_core.labels.tracks import Track
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.library import Kind
from locate_core.scan import Fault, stamp


class State(StrEnum):
    NEW = "new"
    IN_REVIEW = "in review"  # someone has labelled in it, or ruled on a proposal
    DONE = "done"
    FLAGGED = "flagged"


@dataclass(frozen=True, slots=True)
class Clip:
    id: int
    key: str
    path: Path
    options: ReadOptions
    kind: Kind
    state: State
    note: str
    label_count: int
    changed: bool  # its file no longer holds what was labelled
    stamp: str | None  # the file and options that the facts below came from; None until it is read
    error: str | None  # why it could not be read
    fault: Fault | None
    duration_s: float | None
    frames: int | None
    fps: float | None  # for a video, the mean
    lacks_rate: bool  # whether the frame rate is the user's to give
    size: tuple[int, int] | None  # a video's width and height
    people: int
    rig: str
    doubts: tuple[str, ...]
    model: str | None  # whose proposals it has

    @property
    def done(self) -> bool:
        return self.state == State.DONE

    def needs_reading(self) -> bool:
        """Whether it was never read, or its file, options or rig mapping have changed since."""
        return self.stamp != stamp(self.path, self.options, self.rig)

    def needs_proposals(self, model: str) -> bool:
        if self.done:
            return False
        return (self.model != model and not self.error) or self.needs_reading()


@dataclass(frozen=True, slots=True)
class ActionClass:
    id: int
    name: str
    colour: str


@dataclass(frozen=True, slots=True)
class Label:
    """A person's work."""

    id: int
    clip_id: int
    class_id: int
    start_s: float
    end_s: float
    origin_model: str | None  # set if it began as a proposal, or came from a model's results
    origin_score: float | None
    author: str = ""  # who last changed it
    track_id: int | None = None  # in a video, who does it; None for the whole scene


@dataclass(frozen=True, slots=True)
class Proposal:
    """A model's guess that nobody has ruled on."""

    id: int
    clip_id: int
    class_id: int
    start_s: float
    end_s: float
    model: str
    score: float


Item: TypeAlias = Label | Proposal


@dataclass(frozen=True, slots=True)
class Actor:
    """A track that belongs to a person, who drew it or accepted it. Its actions are its labels."""

    id: int
    clip_id: int
    track: Track = field(hash=False)
    author: str
    version: int
    origin_model: str | None


@dataclass(frozen=True, slots=True)
class Tube:
    """A track that a model proposed, and that nobody has ruled on."""

    id: int
    clip_id: int
    track: Track = field(hash=False)
    model: str


Tracked: TypeAlias = Actor | Tube


@dataclass(frozen=True, slots=True)
class Moment:
    clip_id: int
    start_s: float
    end_s: float
    id: int = 0  # set once it is in a collection


@dataclass(frozen=True, slots=True)
class Collection:
    id: int
    name: str
    count: int
