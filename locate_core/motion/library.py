"""Finding the takes among files and folders, and naming them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from locate_core.errors import InputError
from locate_core.files import walk
from locate_core.motion.formats import animation_names, may_be_motion
from locate_core.motion.formats.options import ReadOptions
from locate_core.video import is_video


class Kind(StrEnum):
    MOTION = "motion"
    VIDEO = "video"


@dataclass(frozen=True)
class TakeFile:
    key: str  # the path below the folder given, less its ending; a lone file's stem
    path: Path
    kind: Kind = Kind.MOTION
    animation: str | None = None  # set if the file holds several

    def reading(self, options: ReadOptions) -> ReadOptions:
        """`options`, for this one of the file's animations."""
        return replace(options, animation=self.animation)


def kind_of(path: Path) -> Kind:
    return Kind.VIDEO if path.is_dir() or is_video(path) else Kind.MOTION


def find_takes(paths: Iterable[Path], *, videos: bool = False) -> list[TakeFile]:
    """Each take once, under a key of its own. A file that is named is taken at its word."""
    found: dict[Path, TakeFile] = {}
    for given in paths:
        for path in _takes_below(given, videos) if given.is_dir() else [given]:
            real = path.resolve()
            below = path.relative_to(given) if path != given else Path(path.name or real.name)
            key = below.as_posix().removesuffix("" if path.is_dir() else below.suffix)
            kind = kind_of(path) if videos else Kind.MOTION
            found.setdefault(real, TakeFile(_legible(key), path, kind))
    uses = Counter(take.key for take in found.values())
    taken = {key for key, count in uses.items() if count == 1}
    takes = []
    for take in found.values():
        takes.append(
            take if uses[take.key] == 1 else replace(take, key=free_key(take, taken, shared=True))
        )
        taken.add(takes[-1].key)
    return takes


def each_animation(takes: Iterable[TakeFile]) -> list[TakeFile]:
    """With a take for each animation of a file that has several, under the key FILE/ANIMATION."""
    found = []
    for take in takes:
        try:
            names = animation_names(take.path) if take.kind == Kind.MOTION else []
        except InputError:
            names = []  # Reading the take will say what is wrong with it.
        several = [replace(take, key=f"{take.key}/{name}", animation=name) for name in names]
        found += several if len(several) > 1 else [take]
    return found


def free_key(take: TakeFile, taken: set[str], *, shared: bool = False) -> str:
    """The take's key or, if another has it, the shortest end of its path that none has."""
    if not shared and take.key not in taken:
        return take.key
    parts = [_legible(part) for part in take.path.absolute().parts]
    parts += [take.animation] if take.animation else []
    endings = ("/".join(parts[-count:]) for count in range(take.key.count("/") + 1, len(parts) + 1))
    last_resort = "/".join(filter(None, [take.path.resolve().as_uri(), take.animation]))
    return next((key for key in endings if key not in taken), last_resort)


def _takes_below(folder: Path, videos: bool) -> Iterator[Path]:
    for here, files in walk(folder):
        takes = [path for path in files if may_be_motion(path) or (videos and is_video(path))]
        # Numbered pictures among takes are their thumbnails.
        yield from [here] if videos and not takes and is_video(here) else takes


def _legible(name: str) -> str:
    """A file's name may hold bytes that are not Unicode."""
    return name.encode(errors="backslashreplace").decode()
