"""A moment as a thumbnail."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from PySide6.QtGui import QIcon

from app.widgets.basic import clock_text
from app.widgets.theme import WARNING, icon
from app.widgets.thumbnails import FRAME_S, SIZE, Tile
from locate_core.motion.formats import read_motion
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.motion import Motion
from locate_core.motion.posing.render import Picture, render_frames
from locate_core.project.records import Clip, Moment
from locate_core.search.query import Hit

_MOST_FRAMES = 48
_SHORT = 18  # characters, which fit under a thumbnail
_BADGES = {True: ("thumb-up", "#44bb99"), False: ("thumb-down", WARNING)}


def tile_for(clip: Clip, moment: Moment, good: bool | None) -> Tile:
    detail = f"{clock_text(moment.start_s, 1)} · {moment.end_s - moment.start_s:.1f} s"
    if isinstance(moment, Hit):
        detail += f" · {moment.remark or f'{moment.score:.0%}'}"
    badge = QIcon() if good is None else icon(*_BADGES[good])
    key = (clip.path, clip.stamp, moment.subject_id, moment.start_s, moment.end_s)
    title = moment.clip if isinstance(moment, Hit) else clip.key
    return Tile(key, title, detail, partial(_pictures, clip, moment), badge)


def _pictures(clip: Clip, moment: Moment, moving: bool) -> list[Picture]:
    motion = _motion(clip.path, clip.options, clip.stamp)
    first, last = motion.frame_at(moment.start_s), motion.frame_at(moment.end_s)
    count = int(np.clip((moment.end_s - moment.start_s) / FRAME_S, 2, _MOST_FRAMES))
    frames = np.unique(np.linspace(first, last, count).round().astype(int))
    if not moving:  # The pose furthest from the moment's usual one tells most.
        poses = motion.joints[frames] - motion.joints[frames, :1]
        frames = frames[[np.abs(poses - np.median(poses, 0))[..., 1].sum(1).argmax()]]
    return list(render_frames(motion, frames.tolist(), SIZE))


@lru_cache(4)
def _motion(path: Path, options: ReadOptions, _stamp: str | None) -> Motion:
    return read_motion(path, options)


def distinguished(keys: Sequence[str]) -> list[str]:
    """Clips' keys, with long ones less the words that most of them have, if they stay distinct."""
    words = {key: re.findall(r"[^/_ .-]+", key) for key in keys}
    uses = Counter(word for each in words.values() for word in set(each))
    short = {
        key: " ".join(word for word in each if uses[word] <= len(words) / 2)
        for key, each in words.items()
    }
    repeats = Counter(short.values())
    return [
        short[key] if len(key) > _SHORT and short[key] and repeats[short[key]] == 1 else key
        for key in keys
    ]


def told_apart(tiles: Sequence[Tile]) -> list[Tile]:
    titles = distinguished([tile.title for tile in tiles])
    return [replace(tile, title=title) for tile, title in zip(tiles, titles, strict=True)]
