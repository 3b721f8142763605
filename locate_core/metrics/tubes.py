"""Scoring actor tubes: how well each clip's best-scored one fits, and video-mAP."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, TypeAlias

import numpy as np

from locate_core.errors import InputError, blame
from locate_core.labels.boxes import iou
from locate_core.labels.formats.documents import load_json
from locate_core.labels.track_formats.tubes import Tube, TubeClip, read_tubes, recognises
from locate_core.metrics.detection import average_precision
from locate_core.text import counted

TubesByClip: TypeAlias = Mapping[str, Sequence[Tube]]
THRESHOLDS = (0.2, 0.5)


@dataclass(frozen=True)
class TubeEvaluation:
    """Shares are from 0 to 1."""

    top_ious: dict[str, float]  # of each clip's best-scored tube
    video_map: dict[float, float]  # at each threshold; empty unless both sides have labels
    missing: list[str]  # clips with no prediction, which count as missed

    @property
    def mean_iou(self) -> float:
        return float(np.mean([*self.top_ious.values()]))

    def found(self, threshold: float) -> float:
        return float(np.mean([value >= threshold for value in self.top_ious.values()]))

    def as_json(self) -> dict[str, Any]:
        return {
            "clips": len(self.top_ious),
            "mean_iou": self.mean_iou,
            **{f"top_tube@{threshold}": self.found(threshold) for threshold in THRESHOLDS},
            **{f"video-mAP@{threshold}": value for threshold, value in self.video_map.items()},
        }

    def as_text(self) -> str:
        shares = ", ".join(f">={threshold} {self.found(threshold):.3f}" for threshold in THRESHOLDS)
        lines = [
            f"{counted(len(self.top_ious), 'clip')}, top tube: mean IoU {self.mean_iou:.3f}, {shares}"
        ]
        if self.video_map:
            lines.append(
                "video-mAP" + ", ".join(f"@{t} {value:.3f}" for t, value in self.video_map.items())
            )
        return "\n".join(lines)


def is_tubes_file(path: Path) -> bool:
    """As against a file of spans, which need not be JSON."""
    if not (path.is_file() and path.suffix.lower() == ".json"):
        return False
    with blame(path):
        return recognises(load_json(path))


def evaluate_files(labels: Path, predictions: Path, split: str | None = None) -> TubeEvaluation:
    """Clips pair by file name. `split` keeps only the test clips of that official split."""
    true = [clip for clip in read_tubes(labels) if split is None or clip.split.get(split) == "test"]
    if not any(clip.tracks for clip in true):
        raise InputError(
            f"has no tubes in the test part of split {split!r}" if split else "has no tubes", labels
        )
    guessed = read_tubes(predictions)
    depth = max(_telling_depth(true, labels), _telling_depth(guessed, predictions))
    truth, results = ({_key(c, depth): c.tracks for c in clips} for clips in (true, guessed))
    if results and not truth.keys() & results.keys():
        raise InputError(
            f"names none of the labelled clips, such as {next(iter(truth))!r}", predictions
        )
    return evaluate(truth, results)


def evaluate(truth: TubesByClip, predictions: TubesByClip) -> TubeEvaluation:
    top_ious = {}
    for key, true in truth.items():
        top = max(predictions.get(key, ()), key=lambda tube: tube.score, default=None)
        if true:
            top_ious[key] = max(tube_iou(top, tube) for tube in true) if top else 0.0
    true_labels, guessed_labels = (
        {tube.label for tubes in side.values() for tube in tubes if tube.label}
        for side in (truth, predictions)
    )
    video_map = {
        threshold: float(
            np.mean([_ap(truth, predictions, label, threshold) for label in sorted(true_labels)])
        )
        for threshold in THRESHOLDS
        if true_labels and guessed_labels
    }
    return TubeEvaluation(top_ious, video_map, [key for key in top_ious if key not in predictions])


def tube_iou(first: Tube, second: Tube) -> float:
    """The IoU of their frames, times the mean IoU of their boxes on the frames that they share."""
    a, b = ({row[0]: row[1:] for row in tube.boxes} for tube in (first, second))
    shared = a.keys() & b.keys()
    if not shared:
        return 0.0
    overlaps = iou(*(np.array([boxes[frame] for frame in shared]) for boxes in (a, b)))
    return float(overlaps.sum() / len(a.keys() | b.keys()))


def _ap(truth: TubesByClip, predictions: TubesByClip, label: str, threshold: float) -> float:
    free = {key: [tube for tube in tubes if tube.label == label] for key, tubes in truth.items()}
    count = sum(map(len, free.values()))
    guesses = [
        (key, tube) for key in truth for tube in predictions.get(key, ()) if tube.label == label
    ]
    right = np.zeros((len(guesses), 1), bool)
    for place, (key, guess) in enumerate(sorted(guesses, key=lambda pair: -pair[1].score)):
        overlaps = [tube_iou(guess, tube) for tube in free[key]]
        if overlaps and max(overlaps) >= threshold:
            del free[key][int(np.argmax(overlaps))]
            right[place] = True
    return float(average_precision(right, count)[0])


def _key(clip: TubeClip, depth: int) -> str:
    return "/".join(PureWindowsPath(clip.file).parts[-depth:])  # which takes either slash


def _telling_depth(clips: Sequence[TubeClip], path: Path) -> int:
    """How many parts of their paths tell the clips apart. It is 1 unless names repeat."""
    for depth in range(1, 17):
        if len({_key(clip, depth) for clip in clips}) == len(clips):
            return depth
    raise InputError("lists a clip twice", path)
