"""What a project holds, as values."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from locate_core.motion.formats.options import MissingRateError, ReadOptions
from locate_core.motion.scan import stamp


@dataclass(frozen=True, slots=True)
class Clip:
    id: int
    key: str
    path: Path
    options: ReadOptions
    done: bool
    label_count: int
    duration_s: float | None  # None until the file has been read
    error: str | None  # why it could not be
    stamp: str | None  # the file and options that these facts came from
    model: str | None  # whose proposals it has

    @property
    def lacks_rate(self) -> bool:
        """Whether the frame rate is the user's to give."""
        return self.options.fps is not None or self.error == MissingRateError.CAUSE

    def needs_proposals(self, model: str) -> bool:
        if self.done:
            return False
        return self.stamp != stamp(self.path, self.options) or (
            self.model != model and not self.error
        )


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
    origin_model: str | None  # set if it began as a proposal
    origin_score: float | None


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
