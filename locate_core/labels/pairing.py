"""Which motion file each clip of a label file means."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from locate_core.labels.span import ClipLabels
from locate_core.motion.formats import READERS

_ENDING = re.compile(rf"(_poses|_stageii)?({'|'.join(map(re.escape, READERS))})?$")


def candidates(clips: Mapping[str, ClipLabels], names: Mapping[str, str]) -> dict[str, list[str]]:
    """For each clip, its own key if `names` has it, or else the keys whose paths end most like it.

    `names` holds each take's path by its key.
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

    return {
        key: [key] if key in names else like(clip.source or key) or like(key)
        for key, clip in clips.items()
    }


def keys_for(clips: Mapping[str, ClipLabels], keys: Sequence[str]) -> dict[str, str]:
    """Each clip that one of `keys`, and only one, stands for."""
    found = candidates(clips, {key: key for key in keys})
    return {clip: matches[0] for clip, matches in found.items() if len(matches) == 1}


def _parts(name: str) -> tuple[str, ...]:
    """AMASS's SMPL-X release ends names in `_stageii`, and has underscores for spaces."""
    plain = _ENDING.sub("", name.casefold(), count=1).replace(" ", "_")
    return tuple(part for part in re.split(r"[/\\]", plain) if part)
