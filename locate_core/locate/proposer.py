"""Running a trained LocATe on takes."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from locate_core.arrays import Floats, Ints
from locate_core.compute import choose_device, mixed_precision
from locate_core.features.extractors import people_of
from locate_core.features.pose import pose_track
from locate_core.features.windows import Window, windows
from locate_core.labels.span import UNNAMED, Span
from locate_core.locate.batching import Batcher
from locate_core.locate.card import DEFAULT_MODEL, Card, Part, identity
from locate_core.locate.checkpoint import load_model
from locate_core.locate.config import CELL_S, CELL_STEPS
from locate_core.locate.decoding import decode
from locate_core.locate.encoding import CELL_UNIT, Encoding
from locate_core.locate.model import LocATe
from locate_core.locate.overlaps import without_overlaps
from locate_core.motion.motion import Motion

_WEAKEST_SCORE = 0.01  # before calibration; the ranked list ends here
_WEAKEST_SEGMENT = 0.04


@dataclass
class Analysis:
    """What a model makes of one person's take."""

    frames: int
    fps: float
    encoding: Encoding | None = None  # if the model has a text side, and it was asked for
    spans: list[Span] = field(default_factory=list)  # best first, with ends on the take's frames


class Proposer:
    def __init__(
        self, networks: Sequence[LocATe], card: Card, device: torch.device, name: str = ""
    ) -> None:
        self.networks = [network.to(device) for network in networks]
        self.card, self.device, self.name = card, device, name

    @classmethod
    def load(cls, model: str | Path = DEFAULT_MODEL, device: str | None = None) -> "Proposer":
        return cls(*load_model(model), choose_device(device), identity(model))

    def propose(
        self, motions: Iterable[Motion], min_score: float | None = None
    ) -> list[list[Span]]:
        """Each take's spans, best first. Takes share batches.

        By default these are the proposals that the window shows; `min_score=0` gives them all.
        """
        return [take.spans for take in self.analyse(motions, min_score, encode=False)]

    def analyse(
        self, motions: Iterable[Motion], min_score: float | None = None, *, encode: bool = True
    ) -> list[Analysis]:
        """As `propose`, and with each take's encoding from the same pass."""
        batchers = [
            (
                part.model.input,
                Batcher(self.device, partial(self._detect, network, part, min_score)),
            )
            for network, part in zip(self.networks, self.card.parts, strict=True)
            if part.classes
        ]
        cell_size = self.card.parts[0].model.cell_size if encode else 0
        takes = []
        for motion in motions:
            blank = Encoding.blank(motion.frames, motion.fps, cell_size) if cell_size else None
            takes.append(Analysis(motion.frames, motion.fps, blank))
            people = people_of(motion)
            cut = {extractor: windows(people, extractor) for extractor in dict(batchers)}
            for extractor, batcher in batchers:
                for window in cut[extractor]:
                    batcher.add(takes[-1], window)
        for _, batcher in batchers:
            batcher.flush()
        exclusive = {n for part in self.card.parts if part.decoding.exclusive for n in part.classes}
        for take in takes:
            spans = without_overlaps(take.spans, exclusive)
            take.spans = [
                span for span in spans if span.score >= self._least(span.label, min_score)
            ]
        return takes

    def _least(self, label: str, min_score: float | None) -> float:
        return self.card.threshold_of(label) if min_score is None else min_score

    def _detect(
        self,
        network: LocATe,
        part: Part,
        min_score: float | None,
        batch: list[tuple[Analysis, Window]],
        features: Tensor,
    ) -> None:
        encoding = batch[0][0].encoding is not None
        unnamed = np.array([name == UNNAMED for name in part.classes])
        least = np.array([self._least(name, min_score) for name in part.classes], float)
        least[unnamed] = _WEAKEST_SEGMENT if encoding else math.inf
        floors = np.maximum(_WEAKEST_SCORE, 0.99 * part.calibration.score_for(least, part.classes))
        with mixed_precision(self.device, training=False):
            output = network(features, cells=encoding)
        extents, floor = (
            torch.tensor(values, dtype=torch.float, device=self.device)
            for values in ([window.extent for _, window in batch], floors)
        )
        decoded = [values.cpu().numpy() for values in decode(output, extents, part.decoding, floor)]
        cells = None if output.cells is None else (output.cells * CELL_UNIT).round().cpu().numpy()

        names = np.array(part.classes, object)
        for row, ((take, window), scores, spans) in enumerate(zip(batch, *decoded, strict=True)):
            classes, ranks = np.nonzero(scores >= floors[:, None])
            times = spans[classes, ranks].astype(float) * window.step_s + window.origin_s
            ends = (times * take.fps).round().clip(0, take.frames) / take.fps
            lengths_s, middles = ends[:, 1] - ends[:, 0], times.mean(1)
            chances = part.calibration.chance(scores[classes, ranks], lengths_s, names[classes])
            found = np.c_[ends, chances.round(5)]
            keep = (window.owns_s[0] <= middles) & (middles < window.owns_s[1])
            keep &= (found[:, 2] >= least[classes]) & (lengths_s > 0)
            named = keep & ~unnamed[classes]
            take.spans += map(Span, names[classes[named]], *found[named].T.tolist())
            if take.encoding and cells is not None:
                take.encoding = _with_window(
                    take.encoding, window, cells[row], found[keep & ~named]
                )


def _with_window(encoding: Encoding, window: Window, cells: Ints, segments: Floats) -> Encoding:
    first, stop = (time_s / CELL_S for time_s in window.owns_s)
    owned = np.arange(round(first), min(len(encoding.cells), math.ceil(stop)))
    rows = owned - round(window.origin_s / CELL_S)
    encoding.cells[owned] = cells[rows]
    encoding.poses[owned] = pose_track(window.features, CELL_STEPS)[rows]
    return replace(encoding, segments=np.concatenate([encoding.segments, segments], dtype="f4"))
