"""Biovision hierarchies, from any rig."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import TextIO

import numpy as np
from numpy.typing import DTypeLike

from locate_core.arrays import Floats, Ints, all_finite, non_finite_rows
from locate_core.errors import InputError
from locate_core.files import replacing
from locate_core.geometry import orthonormal
from locate_core.motion.cleanup.gaps import Gaps, bridge, ranges
from locate_core.motion.formats import hierarchy
from locate_core.motion.formats.hierarchy import Node
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.formats.rates import COMMON_RATES
from locate_core.motion.formats.table import read_rows, read_some_rows
from locate_core.motion.limits import check_rate, check_size
from locate_core.motion.rigs.rig import Origin, Rig

_MAX_HEADER = 2**22
_MOTION = re.compile(
    r"MOTION\s+Frames\s*:\s*(\d{1,12})\s+Frame\s*Time\s*:[ \t]*(\S*)", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class Bvh:
    nodes: list[Node]
    values: Floats  # [T, channels]
    fps: float
    gaps: Gaps = ()

    @cached_property
    def columns(self) -> Ints:
        """[N, 9]: the column in `values` of each of a node's CHANNELS, or -1."""
        columns = np.full((len(self.nodes), len(hierarchy.CHANNELS)), -1)
        owned = [(n, channel) for n, node in enumerate(self.nodes) for channel in node.channels]
        columns[*np.transpose(owned)] = range(len(owned))
        return columns

    @cached_property
    def orders(self) -> list[tuple[int, ...]]:
        """The axes that each node turns about, outermost first."""
        return [tuple(c - 3 for c in node.channels if 3 <= c < 6) for node in self.nodes]

    @cached_property
    def moving(self) -> Ints:
        """[N, 3]: the columns that take the place of a node's offset, as in Blender, or -1.

        Some tools give every joint position channels, and leave them all at zero.
        """
        columns = self.columns[:, :3].copy()
        for node in np.flatnonzero(columns.max(1) >= 0):
            used = columns[node][columns[node] >= 0]
            if self.nodes[node].parent >= 0 and not self.values[:, used].any():
                columns[node] = -1
        return columns

    def turns(self, rows: Floats, nodes: Ints) -> Floats:
        """[T, n, 3, 3] from `rows` of `values`."""
        turns = np.empty((len(nodes), 3, 3, len(rows)), rows.dtype)
        orders = [self.orders[node] for node in nodes]
        for order in set(orders):
            group = [place for place, own in enumerate(orders) if own == order]
            axes = list(np.eye(3, dtype=rows.dtype)[..., None])  # the matrix's columns
            for axis in order:
                angles = rows.T[self.columns[nodes[group], 3 + axis], None] * (np.pi / 180)
                cos, sin, a, b = np.cos(angles), np.sin(angles), (axis + 1) % 3, (axis + 2) % 3
                axes[a], axes[b] = axes[a] * cos + axes[b] * sin, axes[b] * cos - axes[a] * sin
            for column, vectors in enumerate(axes):
                turns[group, :, column] = vectors
        return np.moveaxis(turns, -1, 0)

    @cached_property
    def _offsets(self) -> Floats:
        return np.array([node.offset for node in self.nodes], self.values.dtype)

    def _animate(self, frames: Ints, nodes: Ints) -> tuple[Floats, Floats]:
        rows, columns = self.values[frames], self.moving[nodes]
        offsets = np.repeat(self._offsets[nodes, :, None], len(frames), axis=2)
        offsets[columns >= 0] = rows.T[columns[columns >= 0]]
        return self.turns(rows, nodes), np.moveaxis(offsets, -1, 0)

    def rig(self) -> Rig:
        return Rig(
            [node.name for node in self.nodes],
            np.array([node.parent for node in self.nodes]),
            np.tile(np.eye(3, dtype=self.values.dtype), (len(self.nodes), 1, 1)),
            self._offsets,
            self._animate,
            len(self.values),
            self.fps,
            gaps=self.gaps,
            origins=[Origin(n, channels=node.channels) for n, node in enumerate(self.nodes)],
        )

    def rows_at(self, places: Floats) -> Floats:
        """`values` at fractional frames. Angles jump, so it is rotations that are blended."""
        before = np.minimum(places + 1e-6, len(self.values) - 1).astype(int)
        between = np.flatnonzero((places - before > 1e-6) & (before < len(self.values) - 1))
        rows = self.values[before]
        if len(between):
            share = places[between] - before[between]
            low = rows[between]
            high = self.values[before[between] + 1]
            rows[between] = self._blend(low, high, share)
        return rows

    def _blend(self, low: Floats, high: Floats, share: Floats) -> Floats:
        angles = self.columns[:, 3:6][self.columns[:, 3:6] >= 0]
        step = high - low
        step[:, angles] = (step[:, angles] + 180) % 360 - 180
        rows = low + step * share[:, None]
        for node, order in enumerate(self.orders):
            if len(order) == 3:
                ends = [self.turns(end, np.array([node]))[:, 0] for end in (low, high)]
                turns = orthonormal(ends[0] + (ends[1] - ends[0]) * share[:, None, None])
                columns = self.columns[node, np.add(order, 3)]
                rows[:, columns] = euler_angles(turns, order, near=rows[:, columns])
        return rows


def euler_angles(turns: Floats, order: tuple[int, ...], near: Floats | None = None) -> Floats:
    """[T, ..., 3] in degrees. Of all that give a rotation, those `near`, or the last frame's."""
    i, j, k = order
    sign = 1 if j == (i + 1) % 3 else -1
    first = np.arctan2(-sign * turns[..., j, k], turns[..., k, k])
    second = np.arctan2(sign * turns[..., i, k], np.hypot(turns[..., j, k], turns[..., k, k]))
    # Taken from what `first` leaves, the third angle is right even in gimbal lock.
    cos, sin = np.cos(first)[..., None], np.sin(first)[..., None]
    row = cos * turns[..., j, :] + sign * sin * turns[..., k, :]
    angles = np.degrees(np.stack([first, second, np.arctan2(sign * row[..., i], row[..., j])], -1))
    both = np.stack([angles, angles * [1, -1, 1] + 180])
    if near is None:
        jumps = np.abs((both[:, 1:] - angles[:-1] + 180) % 360 - 180).sum(-1, keepdims=True)
        flips = np.insert(jumps.argmin(0), 0, 0, axis=0).cumsum(0) % 2
        return np.unwrap(np.where(flips, both[1], both[0]), period=360, axis=0)
    steps = (both - near + 180) % 360 - 180
    return near + np.where(np.abs(steps).sum(-1, keepdims=True).argmin(0), steps[1], steps[0])


def read(path: Path, options: ReadOptions) -> Rig:
    return load(path, options).rig()


def load(path: Path, options: ReadOptions, dtype: DTypeLike = np.float32) -> Bvh:
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        nodes, frames, fps, rest = _header(stream, options)
        values = read_rows(stream, _width(nodes), dtype, rest, frames)
    if len(values) < frames:
        raise InputError(f"cut short: it has {len(values)} of its {frames} frames")
    return _bridged(Bvh(nodes, values, fps))


def load_exactly(path: Path, options: ReadOptions, frames: range, gaps: Gaps) -> Bvh:
    """Those frames in double precision, from a file that `load` has read and found `gaps` in."""
    if any(first < frames.stop and frames.start < stop for first, stop in gaps):
        whole = load(path, options, np.float64)  # Bridging needs the frames around.
        return replace(whole, values=whole.values[frames.start : frames.stop])
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        nodes, _, fps, rest = _header(stream, options)
        return Bvh(nodes, read_some_rows(stream, _width(nodes), frames, rest), fps)


def _header(stream: TextIO, options: ReadOptions) -> tuple[list[Node], int, float, str]:
    """The nodes, the stated frames and rate, and the text that was read beyond the header."""
    text = stream.read(_MAX_HEADER)
    header = _MOTION.search(text)
    if not header:
        raise InputError(
            "not a BVH file in UTF-8, or cut short: it has no MOTION, Frames and Frame Time"
        )
    nodes, frames = hierarchy.parse(text[: header.start()]), int(header[1])
    fps = options.usable_fps(_rate(header[2], options))
    check_rate(fps)
    check_size(frames, _width(nodes))
    return nodes, frames, fps, text[header.end() :]


def _width(nodes: list[Node]) -> int:
    return sum(len(node.channels) for node in nodes)


def _rate(frame_time: str, options: ReadOptions) -> float:
    """Frame times are printed short: 0.008333 means 120 frames a second."""
    seconds = hierarchy.number(frame_time)
    if seconds <= 0:
        return options.given_fps()
    rate = round(1 / seconds, 3)
    last_digit = 10.0 ** int(Decimal(repr(seconds)).as_tuple().exponent)
    fitting = [r for r in COMMON_RATES if abs(1 / r - seconds) < max(last_digit, 2e-4 * seconds)]
    if rate % 1 == 0 or not fitting:
        return rate
    return min(fitting, key=lambda common: (common % 1 > 0, abs(common - rate)))


def _bridged(take: Bvh) -> Bvh:
    values = take.values
    blank = np.count_nonzero(values, axis=1) == 0
    if blank[1:].any() and np.abs(values[~blank]).max(1).min(initial=np.inf) < 20:
        blank[:] = False  # A row of zeros is a dropout only if the take comes nowhere near it.
    blank[0] = False  # there it is the rest pose
    if all_finite(values) and (not blank.any() or blank[1:].all()):
        return take
    values[blank] = np.nan
    for node, columns in zip(take.nodes, take.columns, strict=True):
        own = np.sort(columns[columns >= 0])
        lost = non_finite_rows(values[:, own])
        if lost.any():
            known = Bvh([replace(node, parent=-1)], values[np.ix_(~lost, own)], take.fps)
            places = bridge((~lost).cumsum() - 1.0, lost)[lost]
            values[np.ix_(lost, own)] = known.rows_at(places)
            blank |= lost
    return replace(take, gaps=ranges(blank))


def write(path: Path, take: Bvh) -> None:
    header = [*hierarchy.lines(take.nodes), "MOTION", f"Frames: {len(take.values)}"]
    with replacing(path) as stream:
        stream.write("\n".join([*header, f"Frame Time: {1 / take.fps:.10f}\n"]).encode())
        np.savetxt(stream, take.values + 0.0, "%.6f")
