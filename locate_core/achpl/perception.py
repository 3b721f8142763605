"""All that is taken from the pictures without learning. The frozen networks run on batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from torch import Tensor

from locate_core.achpl.config import Preset
from locate_core.achpl.flow import Flow, stabilised
from locate_core.achpl.frozen import resized
from locate_core.achpl.proposals import BoxProposals, ProposalSource
from locate_core.arrays import Floats
from locate_core.video import Picture, Video

_MAX_ASPECT = 8  # Thinner pictures are stretched, or a network would pool them away to nothing.


@dataclass(frozen=True)
class Observation:
    frame: int
    features: Tensor  # [channels, rows, columns]
    before: Tensor  # the last observation's features, as this camera sees them; at first, these
    flow: Flow
    proposals: BoxProposals


@dataclass(frozen=True)
class Perception:
    preset: Preset
    backbone: Callable[[Sequence[Picture]], Tensor]
    propose: ProposalSource
    batch: int

    def watch(self, video: Video, start: int = 0, end: int | None = None) -> Iterator[Observation]:
        """At the preset's steps, and on the last frame."""
        frames = steps(video.times, range(video.frames)[start:end], self.preset.step_s)
        return self.observe(zip(frames, video.pictures_at(frames), strict=True))

    def observe(self, shots: Iterable[tuple[int, Picture]]) -> Iterator[Observation]:
        """Of pictures, each after its frame's number."""
        preset, shots = self.preset, iter(shots)
        last_picture, last_features = None, None
        while batch := list(islice(shots, self.batch)):
            frames, pictures = zip(*batch, strict=True)
            proposals = self.propose([self._scaled(p, *preset.detector_sides) for p in pictures])
            now = [self._scaled(picture, preset.side, preset.side) for picture in pictures]
            then = [now[0] if last_picture is None else last_picture, *now[:-1]]
            flows = list(map(Flow.between, then, now))
            features = list(self.backbone(now))
            if preset.stabilise:
                before = list(self.backbone(list(map(_stabilised, then, now, flows, proposals))))
            else:
                before = [features[0] if last_features is None else last_features, *features[:-1]]
            last_picture, last_features = now[-1], features[-1]
            yield from map(Observation, frames, features, before, flows, proposals)

    def _scaled(self, picture: Picture, least: int, most: int) -> Picture:
        height, width, _ = picture.shape
        side = np.clip(np.sqrt(width * height), least, most)
        aspect = 1 if self.preset.square else np.clip(width / height, 1 / _MAX_ASPECT, _MAX_ASPECT)
        return resized(picture, (round(side * aspect**0.5), round(side / aspect**0.5)))


def steps(times: Floats, frames: range, step_s: float) -> list[int]:
    """The first and last of the frames, and between them the nearest to even steps of time."""
    if not step_s or len(frames) < 3:
        return list(frames)
    starts = times[frames.start : frames.stop]
    count = min(max(round((starts[-1] - starts[0]) / step_s), 1), len(frames))
    places = np.interp(np.linspace(starts[0], starts[-1], count + 1), starts, frames)
    return sorted(set(np.rint(places).astype(int).tolist()))


def _stabilised(before: Picture, after: Picture, flow: Flow, proposals: BoxProposals) -> Picture:
    height, width, _ = after.shape
    people = proposals.boxes[proposals.person > 0.5]
    return stabilised(before, after, flow.camera((width, height), people))
