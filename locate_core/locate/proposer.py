"""Running a trained LocATe on takes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor

from locate_core.compute import choose_device, mixed_precision
from locate_core.errors import InputError
from locate_core.features.body import FPS
from locate_core.features.windows import Window, windows
from locate_core.labels.span import Span
from locate_core.locate.batching import Batcher
from locate_core.locate.card import DEFAULT_MODEL, Card, Part, identity
from locate_core.locate.checkpoint import load_model
from locate_core.locate.decoding import decode
from locate_core.locate.model import LocATe
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.motion import Motion
from locate_core.scan import Scan, scan

Also: TypeAlias = Callable[[Motion, list[Window] | None], object]  # shares each take's features
_WEAKEST_SCORE = 0.01  # before calibration; the ranked list ends here


@dataclass
class _Found:
    frames: int
    fps: float
    spans: list[Span] = field(default_factory=list)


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
        self, motions: Iterable[Motion], min_score: float | None = None, also: Also | None = None
    ) -> list[list[Span]]:
        """Each take's spans, best first, with ends on its frames. Takes share batches.

        By default these are the proposals that the window shows; `min_score=0` gives them all.
        """
        min_score = self.card.threshold if min_score is None else min_score
        batchers = [
            (part.model.input, Batcher(self.device, partial(_detect, network, part, min_score)))
            for network, part in zip(self.networks, self.card.parts, strict=True)
            if part.classes
        ]
        takes = []
        for motion in motions:
            takes.append(_Found(motion.frames, motion.fps))
            cut = {kind: windows(motion.joints_at(FPS), kind) for kind in dict(batchers)}
            if also:
                also(motion, cut.get("steps"))
            for kind, batcher in batchers:
                for window in cut[kind]:
                    batcher.add(takes[-1], window)
        for _, batcher in batchers:
            batcher.flush()
        return [sorted(take.spans, key=lambda s: (-s.score, s.start_s, s.label)) for take in takes]

    def propose_files(
        self,
        files: Iterable[tuple[Path, ReadOptions]],
        min_score: float | None = None,
        also: Also | None = None,
    ) -> list[Scan]:
        """One scan for each file. One that cannot be read carries its error."""
        scans: list[Scan] = []

        def motions() -> Iterator[Motion]:
            for file in files:
                result, motion = scan(*file)
                if not (motion or result.error):
                    cause = "is a video, and LocATe reads motion; use the actors command"
                    result = Scan(result.stamp, error=InputError(cause, file[0]))
                scans.append(result)
                if motion:
                    yield motion

        spans = iter(self.propose(motions(), min_score, also))
        return [s if s.error else replace(s, model=self.name, spans=next(spans)) for s in scans]


def _detect(
    network: LocATe,
    part: Part,
    min_score: float,
    batch: list[tuple[_Found, Window]],
    features: Tensor,
) -> None:
    floor = max(_WEAKEST_SCORE, 0.99 * part.calibration.score_for(min_score))
    extents = torch.tensor([window.extent for _, window in batch], dtype=torch.float)
    with mixed_precision(features.device, training=False):
        output = network(features)
    decoded = (
        values.cpu().numpy()
        for values in decode(output, extents.to(features.device), part.decoding, floor)
    )
    for (take, window), scores, spans in zip(batch, *decoded, strict=True):
        classes, ranks = np.nonzero(scores >= floor)
        times = spans[classes, ranks].astype(float) * window.step_s + window.origin_s
        ends = (times * take.fps).round().clip(0, take.frames) / take.fps
        chances = part.calibration.chance(scores[classes, ranks], np.diff(ends)[:, 0]).round(5)
        middles = times.mean(1)
        keep = (window.owns_s[0] <= middles) & (middles < window.owns_s[1])
        keep &= (chances >= min_score) & (ends[:, 0] < ends[:, 1])
        rows = zip(classes[keep].tolist(), ends[keep].tolist(), chances[keep].tolist(), strict=True)
        take.spans += [
            Span(part.classes[c], start_s, end_s, chance) for c, (start_s, end_s), chance in rows
        ]
