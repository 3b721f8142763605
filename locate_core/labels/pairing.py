"""Which file each clip of a label file means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence

from locate_core.labels.span import ClipLabels
from locate_core.motion.formats import READERS
from locate_core.video.paths import MOVIE_SUFFIXES, SOUND_SUFFIXES

_SUFFIXES = "|".join(map(re.escape, (*READERS, *MOVIE_SUFFIXES, *SOUND_SUFFIXES, ".eaf")))
_ENDING = re.compile(rf" *(_poses|_stageii|_skeleton|_labels?){{,3}} *({_SUFFIXES})? *$")
_DEEPEST = 32  # Folders further up than this tell nothing.


def candidates(clips: Mapping[str, ClipLabels], names: Mapping[str, str]) -> dict[str, list[str]]:
    """For each clip, its own key if `names` has it, or else the keys whose paths end most like it.

    `names` holds each take's path by its key. A source that names a folder outweighs the key.
    """
    by_tail: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for key, path in names.items():
        parts = _parts(path)
        for first in range(len(parts)):
            by_tail[parts[first:]].append(key)

    def like(name: str) -> list[str]:
        # Leading folders differ between downloads, but the performer's folder must agree.
        parts = _parts(name)
        tails = (parts[first:] for first in range(max(1, len(parts) - 1)))
        return next((by_tail[tail] for tail in tails if tail in by_tail), [])

    def match(key: str, source: str) -> list[str]:
        placed = like(source) if len(_parts(source)) > 1 else []
        if key in names and (key in placed or not placed):
            return [key]
        # ActivityNet's ids lack the prefix that its videos have.
        return placed or like(source) or like(key) or like(f"v_{key}")

    return {key: match(key, clip.source) for key, clip in clips.items()}


def without_ending(name: str) -> str:
    return re.sub(rf"({_SUFFIXES})$", "", name, flags=re.IGNORECASE)


def stem(path: str) -> str:
    """A recording's name, from a path of any system."""
    return without_ending(re.split(r"[/\\]", path)[-1])


def keys_for(clips: Mapping[str, ClipLabels], keys: Sequence[str]) -> dict[str, str]:
    """Each clip that one of `keys`, and only one, stands for."""
    found = candidates(clips, {key: key for key in keys})
    return {clip: matches[0] for clip, matches in found.items() if len(matches) == 1}


def _parts(name: str) -> tuple[str, ...]:
    """AMASS's SMPL-X release ends names in `_stageii`, and has underscores for spaces."""
    plain = _ENDING.sub("", unicodedata.normalize("NFC", name).casefold(), count=1).replace(
        " ", "_"
    )
    return tuple(part for part in re.split(r"[/\\]", plain) if part.strip("."))[-_DEEPEST:]
