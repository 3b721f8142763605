"""What readers are told, and what they may ask."""

from dataclasses import dataclass

from locate_core.errors import MissingRateError
from locate_core.motion.cleanup.conventions import Axis
from locate_core.motion.rigs.mapping import RigMapping


@dataclass(frozen=True)
class ReadOptions:
    fps: float | None = None  # for a file that does not state its own
    up: Axis | None = None  # overrides the axis worked out from the data
    person: int = 0  # which of a file's people, counted from 0
    mappings: tuple[RigMapping, ...] = ()  # of several for one rig, the last counts

    def given_fps(self) -> float:
        if self.fps is None:
            raise MissingRateError(MissingRateError.CAUSE)
        return self.fps
