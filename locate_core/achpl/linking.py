"""Linking boxes into scored tubes, a step at a time. The paper leaves this open.

Every proposal is followed, selected or not, so that an actor who pauses keeps one tube.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment

from locate_core.achpl.flow import Flow
from locate_core.arrays import Bools, Floats
from locate_core.labels.boxes import Box, as_box, iou, size
from locate_core.labels.tracks import Keyframe, Track
from locate_core.video.video import VideoInfo

PATIENCE_S = 1.0  # how long a tube outlives its last box
_MIN_OVERLAP = 0.2
_SLACK = 0.15  # Boxes grow by this on each side to be matched, for small actors who move fast.
_FADING = 0.8  # a step
_SAME_TUBE_IOU = 0.5
_HORIZON_S = 2.0  # of full merit, for a score of a half
_MIN_SCORE = 0.03


@dataclass
class Tracklet:
    """One object's boxes so far, as shares of the picture's sides."""

    number: int
    expected: Floats
    boxes: dict[int, Floats] = field(default_factory=dict)  # by step
    seen_s: float = 0
    strength: float = 0  # recent confidence: the strong choose first, so no duplicate steals a box
    merit_s: float = 0
    selected: bool = False  # at any step

    @property
    def last(self) -> Floats:
        return next(reversed(self.boxes.values()))


class Linker:
    def __init__(self, video: VideoInfo) -> None:
        self._video = video
        self._frames: list[int] = []  # of each step
        self._live: list[Tracklet] = []
        self._ended: list[Tracklet] = []
        self._numbers = count()

    def step(
        self,
        frame: int,
        flow: Flow,
        boxes: Floats,
        confidence: Floats,
        merit: Floats,
        selected: Bools,
    ) -> list[Tracklet]:
        """The tracklet that each box now belongs to."""
        time_s = float(self._video.times[frame])
        since_s = time_s - self._video.times[self._frames[-1]] if self._frames else 0
        patience_s = max(PATIENCE_S, since_s) + 1e-6
        self._ended += [t for t in self._live if t.selected and time_s - t.seen_s > patience_s]
        self._live = [t for t in self._live if time_s - t.seen_s <= patience_s]
        matches = self._matches(flow, boxes, confidence)
        tracklets = []
        for place, box in enumerate(boxes):
            tracklet = matches.get(place)
            if tracklet is None:
                tracklet = Tracklet(next(self._numbers), box)
                self._live.append(tracklet)
            tracklet.boxes[len(self._frames)] = tracklet.expected = box
            tracklet.seen_s = time_s
            tracklet.strength += confidence[place]
            tracklet.merit_s += merit[place] * (since_s or 1 / self._video.fps)
            tracklet.selected |= bool(selected[place])
            tracklets.append(tracklet)
        self._frames.append(frame)
        return tracklets

    def _matches(self, flow: Flow, boxes: Floats, confidence: Floats) -> dict[int, Tracklet]:
        if not self._live:
            return {}
        carried = flow.carried(np.array([tracklet.expected for tracklet in self._live]))
        for tracklet, box in zip(self._live, carried, strict=True):
            tracklet.expected = box
            tracklet.strength *= _FADING
        # Points in a box may be the background's, so staying put is a second guess.
        guesses = np.stack([carried, [tracklet.last for tracklet in self._live]])
        overlap = iou(_grown(guesses)[:, :, None], _grown(boxes)).max(0)  # [tracklets, boxes]
        strength = np.array([tracklet.strength for tracklet in self._live])
        gain = overlap * (overlap > _MIN_OVERLAP) * strength[:, None] * np.sqrt(confidence)
        pairs = zip(*linear_sum_assignment(gain, maximize=True), strict=True)
        return {int(place): self._live[row] for row, place in pairs if gain[row, place] > 0}

    def tubes(self, min_share: float = 0) -> dict[int, Track]:
        """Those selected so far, by number and best first, less duplicates and faint ones.

        A tube needs `min_share` of the merit that the best ones gather over the same steps.
        """
        tracklets = [tracklet for tracklet in self._ended + self._live if tracklet.selected]
        kept: dict[int, Track] = {}
        taken: dict[int, list[Floats]] = defaultdict(list)
        leading_s = np.zeros(len(self._frames))  # the most merit at each step
        for tracklet in sorted(tracklets, key=lambda tracklet: -tracklet.merit_s):
            score, steps = self._score(tracklet), list(tracklet.boxes)
            if kept and score < _MIN_SCORE:
                break
            if tracklet.merit_s < min_share * leading_s[steps].sum():
                continue
            overlaps = [
                iou(np.array(taken[step]), box).max() if taken[step] else 0
                for step, box in tracklet.boxes.items()
            ]
            if np.mean(overlaps) < _SAME_TUBE_IOU:
                kept[tracklet.number] = self._track(tracklet, score)
                leading_s[steps] = np.maximum(leading_s[steps], tracklet.merit_s / len(steps))
                for step, box in tracklet.boxes.items():
                    taken[step].append(box)
        return kept

    def _score(self, tracklet: Tracklet) -> float:
        watched_s = self._video.times[self._frames[-1] + 1] - self._video.times[self._frames[0]]
        return float(tracklet.merit_s / (tracklet.merit_s + min(watched_s, _HORIZON_S)))

    def _track(self, tracklet: Tracklet, score: float) -> Track:
        """It reaches halfway to the steps on either side, at which the actor was not seen."""
        frames, scale = self._frames, [self._video.width, self._video.height] * 2
        boxes = {frames[step]: as_box(box * scale) for step, box in tracklet.boxes.items()}
        first, last = min(tracklet.boxes), max(tracklet.boxes)
        start = (frames[max(first - 1, 0)] + frames[first] + 1) // 2
        end = (frames[last] + frames[min(last + 1, len(frames) - 1)]) // 2 + 1
        keys: dict[int, Box | None] = {start: boxes[frames[first]]}
        keys |= {**boxes, end: None}
        return Track(tuple(Keyframe(*key, manual=False) for key in keys.items()), score=score)


def _grown(boxes: Floats) -> Floats:
    slack = _SLACK * size(boxes)
    return boxes + np.concatenate([-slack, slack], -1)
