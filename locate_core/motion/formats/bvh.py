"""Biovision hierarchies, from any humanoid rig."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from locate_core.arrays import Floats
from locate_core.errors import InputError
from locate_core.motion.formats.options import MissingRateError, ReadOptions
from locate_core.motion.formats.table import parse_rows
from locate_core.motion.motion import Motion
from locate_core.motion.rig import Rig, retarget

MAX_NODES = 1000
MAX_NODE_FRAMES = 30_000_000  # an hour at 120 fps with 69 nodes
_MOTION = re.compile(
    r"^\s?MOTION\s+Frames\s*:\s*(\d{1,12})\s+Frame\s*Time\s*:[ \t]*(\S*)",
    re.IGNORECASE | re.MULTILINE,
)
_CHANNELS = [axis + kind for kind in ("position", "rotation") for axis in "xyz"]
_COMMON_RATES = np.array(
    [24, 25, 30, 48, 50, 60, 90, 100, 120, 240, 250, 23.976, 29.97, 59.94, 119.88]
)


@dataclass
class _Node:
    name: str
    parent: int
    offset: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])
    channels: list[int] = field(default_factory=list)  # indices into _CHANNELS


def read(path: Path, options: ReadOptions) -> Motion:
    text = path.read_text("utf-8-sig", "replace")
    header = _MOTION.search(text)
    if not header:
        raise InputError("not a BVH file, or cut short: it has no MOTION, Frames and Frame Time")
    nodes, frames = _hierarchy(text[: header.start()]), int(header[1])
    if frames * len(nodes) > MAX_NODE_FRAMES:
        raise InputError(
            f"{frames:,} frames of {len(nodes)} joints pass the limit of {MAX_NODE_FRAMES:,} in all"
        )
    values = parse_rows(
        text[header.end() :].replace(",", "."), sum(len(node.channels) for node in nodes)
    )
    if len(values) < frames:
        raise InputError(f"cut short: it has {len(values)} of its {frames} frames")
    return retarget(_animate(nodes, values), _rate(header[2], options), options.up)


def _number(word: str) -> float:
    try:
        value = float(word.replace(",", "."))  # some exporters follow the locale
    except ValueError:
        value = np.nan
    if not abs(value) < 1e9:
        raise InputError(f"expected a number in the header, found {word[:20]!r}")
    return value


def _rate(frame_time: str, options: ReadOptions) -> float:
    """Frame times are printed short: 0.008333 means 120 frames a second."""
    seconds = _number(frame_time)
    if seconds <= 0:
        if options.fps is None:
            raise MissingRateError(MissingRateError.CAUSE)
        return options.fps
    error = np.abs(_COMMON_RATES * seconds - 1)
    return float(_COMMON_RATES[error.argmin()]) if error.min() < 0.005 else round(1 / seconds, 3)


def _hierarchy(text: str) -> list[_Node]:
    nodes: list[_Node] = []
    open_nodes: list[int] = []
    words = iter(re.findall(r"[{}]|[^\s{}]+", text))
    for word in words:
        keyword = word.upper()
        if keyword in ("ROOT", "JOINT", "END"):
            if len(nodes) == MAX_NODES:
                raise InputError(f"has more than {MAX_NODES} joints")
            if nodes and not open_nodes:
                raise InputError("has more than one skeleton; export one person to a file")
            name = _name(words)
            nodes.append(_Node("" if keyword == "END" else name, open_nodes[-1] if nodes else -1))
            open_nodes.append(len(nodes) - 1)
        elif not nodes:
            continue  # HIERARCHY, and any title above it
        elif not open_nodes or keyword not in ("}", "OFFSET", "CHANNELS"):
            raise InputError(f"unexpected {word[:20]!r} in the hierarchy, after {nodes[-1].name!r}")
        elif keyword == "}":
            open_nodes.pop()
        elif keyword == "OFFSET":
            nodes[-1].offset = [_number(next(words, "")) for _ in range(3)]
        else:
            nodes[-1].channels = _channels(words, nodes[-1].name)
    if open_nodes or not nodes:
        raise InputError("the hierarchy is incomplete")
    return nodes


def _name(words: Iterator[str]) -> str:
    """Biped's names have spaces, so a name runs to the brace."""
    return " ".join(iter(lambda: next(words, "{"), "{"))


def _channels(words: Iterator[str], joint: str) -> list[int]:
    names = [next(words, "").lower() for _ in range(min(int(_number(next(words, ""))), 7))]
    if len(set(names) & set(_CHANNELS)) < len(names):
        raise InputError(f"joint {joint!r} has channels other than X, Y, Z position and rotation")
    return [_CHANNELS.index(name) for name in names]


def _animate(nodes: list[_Node], values: Floats) -> Rig:
    rest = np.array([node.offset for node in nodes], np.float32)
    offsets = np.tile(rest, (len(values), 1, 1))
    rotations = np.empty((len(values), len(nodes), 3, 3), np.float32)
    columns = iter(np.ascontiguousarray(values.T))
    for index, node in enumerate(nodes):
        axes = np.tile(np.eye(3, dtype=np.float32)[..., None], len(values))  # [column, row, T]
        for channel, column in zip(node.channels, columns, strict=False):
            if channel < 3:
                offsets[:, index, channel] = column  # takes the offset's place, as in Blender
                continue
            cos, sin = np.cos(np.radians(column)), np.sin(np.radians(column))
            a, b = (channel + 1) % 3, (channel + 2) % 3
            axes[a], axes[b] = axes[a] * cos + axes[b] * sin, axes[b] * cos - axes[a] * sin
        rotations[:, index] = axes.T
    parents = np.array([node.parent for node in nodes])
    return Rig([node.name for node in nodes], parents, rest, offsets, rotations)
