"""One pass over one video: observe, predict, compare, attend, contextualise, localise."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from locate_core.achpl.attention import select, surprise
from locate_core.achpl.config import Preset
from locate_core.achpl.learner import Learner
from locate_core.achpl.linking import Linker, Tracklet
from locate_core.achpl.perception import Observation
from locate_core.achpl.predictor import (
    Prediction,
    RecurrentState,
    actor_features,
    event_error,
    geometry_error,
)
from locate_core.arrays import Floats
from locate_core.labels.boxes import Box, as_box
from locate_core.labels.tracks import Track
from locate_core.video.video import VideoInfo

_PEAK_FADING = 0.95  # a step


@dataclass(frozen=True)
class FrameResult:
    """What was made of one frame. Frames between the model's steps share a heat map."""

    frame: int
    actors: dict[int, Box]  # the selected boxes, by their tubes' numbers
    others: list[Box]  # the other proposals, likeliest first
    heat: Floats  # [rows, columns], spread over the picture: error as a share of its recent peak


class ActorRun:
    """Iterate it for each frame's `FrameResult`. Stopping early is fine: `tubes` has what was seen."""

    def __init__(
        self,
        video: VideoInfo,
        observations: Iterable[Observation],
        learner: Learner,
        preset: Preset,
        *,
        learn: bool = True,
    ) -> None:
        self._video, self._observations = video, iter(observations)
        self._learner, self._preset, self._learn = learner, preset, learn
        self._linker = Linker(video)
        self._past: RecurrentState | None = None
        self._last: Observation | None = None
        self._peak = 1e-6
        self._steps = 0
        self.features: Floats = np.full(preset.channels, -np.inf, np.float32)  # Eq. 4, max-pooled
        self.error = self.idle_error = 0.0  # summed; and as it would be if no change were predicted

    def __iter__(self) -> Iterator[FrameResult]:
        for observation in self._observations:
            yield from self.step(observation)

    def finish(self) -> list[Track]:
        """Run to the end, and give the tubes, best first."""
        for _ in self:
            pass
        return list(self.tubes().values())

    def tubes(self) -> dict[int, Track]:
        """By number, best first. Each has a keyframe at every step; `thinned` leaves few."""
        return self._linker.tubes(self._preset.min_share)

    def step(self, seen: Observation) -> list[FrameResult]:
        """The frames since the last observation, up to this one's."""
        before, now = seen.before.flatten(1).T, seen.features.flatten(1).T  # [cells, channels]
        learning = self._learn and self._last is not None
        with torch.set_grad_enabled(learning):
            prediction = self._learner.predictor(seen.before, self._past)
            error = event_error(before, now, prediction.scene)
            actor = actor_features(now, error.detach())
            heat = error.detach().reshape(seen.features.shape[1:]).cpu().numpy()
            tracklets, selected = self._localise(seen, heat)
            if learning:
                loss = error.mean() + self._object_loss(prediction, actor, tracklets)  # Eq. 6
                self._learner.update(loss)
        self.features = np.maximum(self.features, actor.cpu().numpy())
        self.error += float(heat.sum())
        self.idle_error += float(event_error(before, now, before).sum())
        results = self._results(seen.frame, tracklets, selected, heat)
        self._past, self._last = prediction.state, seen
        self._steps += 1
        return results

    def _localise(self, seen: Observation, error: Floats) -> tuple[list[Tracklet], list[bool]]:
        """Each proposal's tracklet and whether it is selected, likeliest first."""
        found, preset = seen.proposals, self._preset
        confidence = found.person + preset.thing_weight * (found.objectness - found.person)
        kept = np.argsort(-confidence, kind="stable")[: (confidence >= preset.min_objectness).sum()]
        boxes, confidence = found.boxes[kept], confidence[kept]
        selected = select(error, boxes, confidence, preset)
        # The first step of several has nothing to be surprised by, and selects nothing.
        selected &= self._last is not None or seen.frame == self._video.frames - 1
        merit = confidence * surprise(error, boxes)
        tracklets = self._linker.step(seen.frame, seen.flow, boxes, confidence, merit, selected)
        return tracklets, selected.tolist()

    def _object_loss(
        self, prediction: Prediction, actor: Tensor, tracklets: list[Tracklet]
    ) -> Tensor:
        """Eq. 5. The box whose change is predicted is that of the tube that leads so far."""
        loss: Tensor = torch.linalg.vector_norm(actor - prediction.actor)
        followed = [tracklet for tracklet in tracklets if self._steps - 1 in tracklet.boxes]
        if not followed:
            return loss
        leader = max(followed, key=lambda tracklet: tracklet.merit_s)
        start, end = (actor.new_tensor(leader.boxes[self._steps - back]) for back in (1, 0))
        return loss + geometry_error(start, end, prediction.change)

    def _results(
        self, frame: int, tracklets: list[Tracklet], selected: list[bool], error: Floats
    ) -> list[FrameResult]:
        self._peak = max(self._peak * _PEAK_FADING, float(error.max()), 1e-6)
        heat, scale = error / self._peak, [self._video.width, self._video.height] * 2
        ends = np.reshape([tracklet.last for tracklet in tracklets], (-1, 4)) * scale
        starts = (
            np.reshape([t.boxes.get(self._steps - 1, t.last) for t in tracklets], (-1, 4)) * scale
        )
        previous = self._last.frame if self._last else frame - 1
        results = []
        for between in range(previous + 1, frame + 1):
            boxes = starts + (ends - starts) * (between - previous) / (frame - previous)
            rows = list(zip(tracklets, map(as_box, boxes), selected, strict=True))
            actors = {tracklet.number: box for tracklet, box, chosen in rows if chosen}
            results.append(
                FrameResult(between, actors, [box for _, box, chosen in rows if not chosen], heat)
            )
        return results
