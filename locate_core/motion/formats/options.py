"""What the user tells the readers about a file."""

from dataclasses import dataclass, replace

from locate_core.errors import MissingRateError
from locate_core.motion.cleanup.conventions import Axis
from locate_core.motion.limits import MAX_FPS, MIN_FPS
from locate_core.motion.rigs.mapping import RigMapping


@dataclass(frozen=True)
class ReadOptions:
    fps: float | None = None  # the file's true rate, whatever it states
    up: Axis | None = None  # overrides the axis worked out from the data
    person: int = 0  # which of a file's people, counted from 0
    mappings: tuple[RigMapping, ...] = ()  # of several for one rig, the last counts
    fallback_fps: float | None = None  # for a file that states no rate
    animation: str | None = None  # which of an FBX or glTF file's, by name; or else the longest

    def for_many_files(self) -> "ReadOptions":
        """With `fps` as only a fallback, so that files which state their rates keep them."""
        return replace(
            self, fps=None, fallback_fps=self.fallback_fps if self.fps is None else self.fps
        )

    def given_fps(self) -> float:
        """The rate of a file that states none."""
        fps = self.fallback_fps if self.fps is None else self.fps
        if fps is None:
            raise MissingRateError(MissingRateError.CAUSE)
        return fps

    def usable_fps(self, stated: float) -> float:
        """The rate to read at: `stated`, unless it is out of bounds and `fps` corrects it."""
        return stated if MIN_FPS <= stated <= MAX_FPS else self.fps or stated
