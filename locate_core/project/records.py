"""What a project holds, as values."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from types import MappingProxyType
from typing import Literal, TypeAlias

from locate_core.labels.scheme import MAIN_TIER, TierKind
from locate_core.labels.span import UNNAMED as UNNAMED_LABEL
from locate_core.labels.span import Span
from locate_core.labels.tracks import Track
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.library import Kind
from locate_core.scan import Fault, stamp

DEFAULT_THRESHOLD = 0.25  # for a class whose model gives none
NO_ATTRIBUTES: Mapping[str, str] = MappingProxyType({})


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
    lacks_rate: bool  # whether its file states no frame rate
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
        """A clip that is done needs only to be read again, if its file has changed."""
        return (self.model != model and not (self.error or self.done)) or self.needs_reading()

    def options_for(self, person: "Person") -> ReadOptions:
        """What reads one of its people's motion."""
        return replace(self.options, person=person.index)


@dataclass(frozen=True, slots=True)
class Subject:
    """Who or what labels and proposals are about. Ids are unique across all four kinds."""

    id: int
    clip_id: int
    name: str


@dataclass(frozen=True, slots=True)
class Person(Subject):
    """One of a take's performers. The first has the clip's id."""

    index: int  # among the file's people, from 0


@dataclass(frozen=True, slots=True)
class Scene(Subject):
    """A video as a whole. It has the clip's id."""


@dataclass(frozen=True, slots=True)
class Actor(Subject):
    """Someone in a video, whose boxes a user drew or accepted. Its track's actions are its labels."""

    track: Track = field(hash=False)
    author: str
    version: int
    origin_model: str | None


@dataclass(frozen=True, slots=True)
class Tube(Subject):
    """An actor that a model proposed and nobody has ruled on. It keeps its id when accepted."""

    track: Track = field(hash=False)
    model: str


Tracked: TypeAlias = Actor | Tube


@dataclass(frozen=True, slots=True)
class Tier:
    id: int
    name: str
    kind: TierKind = "classes"
    exclusive: bool = False


# The tier of every class that has none of its own. It is the only one that a new project has.
MAIN = Tier(0, MAIN_TIER)


@dataclass(frozen=True, slots=True)
class Attribute:
    id: int
    class_id: int | None  # None for every class
    name: str
    choices: tuple[str, ...] = ()  # with none, it takes any text
    keys: tuple[str, ...] = ()  # of the first choices

    def applies_to(self, class_id: int) -> bool:
        return self.class_id in (None, class_id)


@dataclass(frozen=True, slots=True)
class Link:
    """Another recording of a clip's event."""

    id: int
    clip_id: int
    kind: Literal["motion", "video", "sound"]
    path: Path
    offset_s: float  # where on the clip's clock it starts


@dataclass(frozen=True, slots=True)
class ActionClass:
    id: int
    name: str
    colour: str
    description: str = ""
    tier_id: int = MAIN.id
    group: str = ""
    key: str = ""
    is_point: bool = False


# Stands in for the class of a proposal that fits none. It is not in any project's vocabulary.
UNNAMED = ActionClass(0, UNNAMED_LABEL, "#9aa3b2")


@dataclass(frozen=True, slots=True)
class Label:
    """A span, a point event or text that a user drew, accepted or imported."""

    id: int
    clip_id: int
    subject_id: int
    class_id: int  # `UNNAMED.id` for text
    start_s: float
    end_s: float
    origin_model: str | None  # set if it began as a proposal, or came from a model's results
    origin_score: float | None
    author: str = ""  # who last changed it
    tier_id: int = MAIN.id
    text: str | None = None
    note: str = ""
    actor: str = ""  # who does it, if the subject does not say
    attributes: Mapping[str, str] = field(default_factory=dict, hash=False)

    @property
    def is_point(self) -> bool:
        return self.start_s == self.end_s


class Source(StrEnum):
    """How a model knows the class that it proposes."""

    MODEL = "model"  # it was trained on the class
    NAME = "name"  # from the class's name and description
    LABELS = "labels"  # from the project's own labels


@dataclass(frozen=True, slots=True)
class Proposal:
    """A span that a model proposed and nobody has ruled on."""

    id: int
    clip_id: int
    subject_id: int
    class_id: int  # may be `UNNAMED.id`
    start_s: float
    end_s: float
    model: str
    score: float
    source: Source = Source.MODEL
    # The user's for this class, or else the user's for the model, or else the model's default.
    threshold: float = field(default=DEFAULT_THRESHOLD, compare=False)

    @property
    def confident(self) -> bool:
        """Whether it reaches its class's threshold, and so is shown."""
        return self.score >= self.threshold


Item: TypeAlias = Label | Proposal


@dataclass(frozen=True)
class ProposalSet:
    """What a model proposes for some subjects, to take the place of what they have."""

    model: str
    spans: Mapping[int, Sequence[Span]]  # by subject id
    source: Source = Source.MODEL
    classes: Sequence[str] | None = None  # whose proposals it replaces; None for all
    thresholds: Mapping[str, float] = field(default_factory=dict)  # the defaults, by class name
    kept: Container[int] = ()  # ids of proposals that stay, with no new one of their class on them


@dataclass(frozen=True, slots=True)
class Verdict:
    """A ruling on a proposed span. It outlives the proposal, which therefore cannot come back."""

    clip_id: int
    subject_id: int
    class_id: int  # may be `UNNAMED.id`
    start_s: float
    end_s: float
    outcome: Literal["accepted", "relabelled", "rejected"]
    author: str


@dataclass(frozen=True, slots=True)
class Moment:
    clip_id: int
    start_s: float
    end_s: float
    id: int = 0  # set once it is in a collection
    subject_id: int = 0  # by default the clip's first person, or its scene

    def __post_init__(self) -> None:
        object.__setattr__(self, "subject_id", self.subject_id or self.clip_id)


@dataclass(frozen=True, slots=True)
class Collection:
    id: int
    name: str
    count: int
