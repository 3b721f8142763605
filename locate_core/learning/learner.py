"""A project's labelled classes, learnt and calibrated."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from locate_core.arrays import Floats
from locate_core.labels.span import WEAKEST_PROPOSAL, Span, bounds, overlap
from locate_core.learning.blending import blend, trust
from locate_core.learning.calibration import Calibration
from locate_core.learning.detector import Detector, local_maxima
from locate_core.learning.examples import Observation
from locate_core.learning.features import Cast
from locate_core.locate.config import CELL_S
from locate_core.locate.overlaps import without_overlaps

_HELD_OUT_S, _HELD_OUT_SUBJECTS = 400.0, 10  # the most that calibration looks at
_MANY_LABELS = 40
_FAINTEST = 0.0005  # the ranked list ends here


class Learner:
    def __init__(
        self, detector: Detector, trained: Mapping[str, float], *, tuned: bool = False
    ) -> None:
        """`trained` has the threshold of each class that the model proposes by itself.

        A `tuned` model agrees with the labels because it was trained on them, which proves nothing.
        It then has half the say, and more as a class has more labels to train on.
        """
        self._detector, self.classes = detector, detector.classes
        self._calibration = _calibrate(detector)
        seen = zip(detector.examples, detector.observations, strict=False)
        evidence = [(example, s.proposed) for example, s in seen if s.proposed is not None]
        known = [name for name in self.classes if name in trained]
        self._trust = {n: trust(n, evidence, len(known) / len(self.classes)) for n in known}
        labels = Counter(span.label for example in detector.examples for span in example.labels)
        for name in known if tuned else ():
            self._trust[name] *= 1 - 0.5 / (1 + labels[name] / _MANY_LABELS)
        self.thresholds = dict(
            zip(self.classes, self._calibration.thresholds.tolist(), strict=True)
        )
        for name, share in self._trust.items():
            self.thresholds[name] = round(
                share * trained[name] + (1 - share) * self.thresholds[name], 2
            )

    def propose(self, subject: Observation, min_score: float = WEAKEST_PROPOSAL) -> list[Span]:
        """Best first, with ends on the take's frames. A score is the chance of being right."""
        if subject.person and self._detector.cast == Cast.EITHER:
            return []  # What the pair does is proposed for the first of them.
        classes, times_s, scores = self._detector.peaks(subject)
        chances = self._calibration.chances(classes, scores)
        spans = []
        for column, name in enumerate(self.classes):
            own = classes == column
            spans += self._blended(subject, name, times_s[own], chances[own])
        return [span for span in without_overlaps(spans) if span.score >= min_score]

    def around(self, subject: Observation, name: str, time_s: float) -> list[Span]:
        """Ways in which an action of that class may span `time_s`. They overlap."""
        column, windows = self._detector.columns[name], self._detector.windows(subject)
        windows = windows[(windows[:, 0] <= time_s / CELL_S) & (time_s / CELL_S < windows[:, 1])]
        scores = self._detector.scores(subject, windows)[:, column]
        peaks = np.reshape(local_maxima(windows, scores, 0, apart=0.5), (-1, 3))
        chances = self._calibration.chances(np.full(len(peaks), column), peaks[:, 2])
        return self._blended(subject, name, peaks[:, :2] * CELL_S, chances)

    def support(self, subject_id: int, subject: Observation, name: str, times_s: Floats) -> Floats:
        """[M]: how well the labels of other subjects explain `times_s` [M, 2] as that class."""
        detector = self._detector
        ids = [example.subject_id for example in detector.examples]
        others = (e for e in detector.examples if e.subject_id != subject_id)
        can_leave_out = subject_id in ids and any(s.label == name for e in others for s in e.labels)
        weights = detector.weights_without(ids.index(subject_id)) if can_leave_out else None
        return detector.scores(subject, times_s / CELL_S, weights)[:, detector.columns[name]]

    def _blended(
        self, subject: Observation, name: str, times_s: Floats, chances: Floats
    ) -> list[Span]:
        learnt = subject.encoding.spans(name, times_s, chances, _FAINTEST)
        if name not in self._trust or subject.proposed is None:
            return learnt
        return blend(learnt, [s for s in subject.proposed if s.label == name], self._trust[name])


def _calibrate(detector: Detector) -> Calibration:
    """Each reviewed subject in turn is proposed for as if it had no labels."""
    subjects = Counter(name for e in detector.examples for name in {s.label for s in e.labels})
    rows, labels = [np.zeros((0, 3))], np.zeros(len(detector.classes))
    # Scores grow with the subjects that teach a class, and here it has one fewer than it will.
    handicap = np.array([subjects[n] / max(1, subjects[n] - 1) for n in detector.classes]) ** 0.5
    left_s = _HELD_OUT_S
    for place, example in enumerate(detector.examples):
        subject, own = detector.observations[place], Counter(s.label for s in example.labels)
        # A class that only this subject shows cannot be found without it.
        judged = np.array(
            [
                name in example.reviewed and subjects[name] > (name in own)
                for name in detector.classes
            ]
        )
        if not judged.any() or subject.encoding.duration_s > left_s:
            continue
        left_s -= max(subject.encoding.duration_s, _HELD_OUT_S / _HELD_OUT_SUBJECTS)
        classes, times_s, scores = detector.peaks(subject, detector.weights_without(place))
        columns = [detector.columns[span.label] for span in example.labels]
        matches = overlap(times_s[:, None], bounds(example.labels)) >= 0.5
        right = (matches & (classes[:, None] == columns)).any(1)
        rows.append(np.c_[classes, scores * handicap[classes], right][judged[classes]])
        labels += judged * [own[name] for name in detector.classes]
    classes, scores, right = np.concatenate(rows).T
    return Calibration.fit(classes.astype(int), scores, right > 0, labels)
