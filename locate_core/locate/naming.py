"""Proposals that need only an encoding: of a class by its name, and of movements with no class."""

from collections.abc import Mapping, Sequence

import numpy as np

from locate_core.arrays import Floats
from locate_core.geometry import unit
from locate_core.labels.span import UNNAMED, WEAKEST_PROPOSAL, Span, bounds, overlap
from locate_core.locate.card import logit, sigmoid
from locate_core.locate.config import CELL_S
from locate_core.locate.encoding import Encoding
from locate_core.locate.overlaps import without_overlaps
from locate_core.locate.text_model import TextModel

NAMED_THRESHOLD, UNNAMED_THRESHOLD = 0.18, 0.2  # from these chances up, they are shown by default
_LEVELS = (0.5, 0.2, 0.05)  # a run of cells whose chance is above one of these may be a span
_AROUND_CELLS = 3
# From `_evidence` to the log odds that a span is right, chosen on the validation takes.
_WEIGHTS = np.array([0.6, 0.5, -1.0, -1.0])
_FAINTEST = 0.002  # the ranked list ends here
_EXPLAINED = 0.5  # a movement that a shown proposal overlaps by this IoU needs no other


class NamedClasses:
    """Classes that the model was not trained on, and knows only by their words."""

    def __init__(self, model: TextModel, descriptions: Mapping[str, str]) -> None:
        """`descriptions` has a line for each class, which may be empty."""
        texts = {name: model.class_text(name, line) for name, line in descriptions.items()}
        self.names = [name for name, text in texts.items() if text]
        self.unseen = [name for name, text in texts.items() if not text]
        self._detectors = model.detectors([texts[name] for name in self.names])

    def propose(self, encoding: Encoding, min_score: float = WEAKEST_PROPOSAL) -> list[Span]:
        """Best first, with ends on the take's frames."""
        cells = unit(encoding.cells.astype(np.float32))
        curves = sigmoid(self._detectors[:, :-1] @ cells.T + self._detectors[:, -1:])
        spans = []
        for name, curve in zip(self.names, curves, strict=True):
            if curve.max() > _FAINTEST:
                times_s, evidence = _evidence(curve, encoding)
                chances = sigmoid(evidence @ _WEIGHTS)
                spans += encoding.spans(name, times_s, chances, max(min_score, _FAINTEST))
        return [span for span in without_overlaps(spans) if span.score >= min_score]


def _evidence(curve: Floats, encoding: Encoding) -> tuple[Floats, Floats]:
    """Candidate spans [M, 2], which are the proposed actions and the curve's runs, and their evidence."""
    runs = [np.flatnonzero(np.diff(curve > at, prepend=False, append=False)) for at in _LEVELS]
    segments = encoding.segments
    times_s = np.r_[segments[:, :2], np.concatenate(runs).reshape(-1, 2) * CELL_S]
    sums = np.r_[0, curve.cumsum(dtype=float)]

    def total(cells: Floats) -> Floats:
        return np.diff(np.interp(cells, np.arange(len(sums)), sums))[:, 0]

    cells = times_s / CELL_S
    inside = total(cells) / np.diff(cells)[:, 0]
    around = (total(cells + np.array([-1, 1]) * _AROUND_CELLS) - total(cells)) / (2 * _AROUND_CELLS)
    whole = np.r_[segments[:, 2], np.zeros(len(times_s) - len(segments))].clip(0.02)
    columns = (
        logit(inside.clip(1e-4, 0.95)),
        np.log(whole),
        (around / (inside + 1e-3)).clip(max=1.5),
        np.ones(len(times_s)),
    )
    return times_s, np.stack(columns, axis=1)


def unnamed_movements(
    encodings: Sequence[Encoding], shown: Sequence[Span], min_score: float = WEAKEST_PROPOSAL
) -> list[Span]:
    """The distinct movements of one or more people of a take that no `shown` proposal explains."""
    segments = np.concatenate([encoding.segments for encoding in encodings]).astype(float)
    spans = encodings[0].spans(UNNAMED, segments[:, :2], segments[:, 2], WEAKEST_PROPOSAL)
    least, named = max(min_score, WEAKEST_PROPOSAL), bounds(shown)
    return [
        span
        for span in without_overlaps(spans)
        if span.score >= least and not (overlap(bounds([span]), named) >= _EXPLAINED).any()
    ]
