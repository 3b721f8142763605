"""Takes with their labels, in memory at the model's rate. An hour takes 29 MB."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from locate_core.labels.span import Span
from locate_core.motion.motion import Motion
from locate_core.motion.signature import recordings, signature
from locate_core.text import counted
from locate_core.training.data.thesaurus import Thesaurus

_FEWEST_TO_HOLD_OUT = 8
_HELD_OUT_SHARE = 0.2
_FEW_SPANS = 5


@dataclass(frozen=True)
class Caption:
    """What was said of one stretch, in one or more wordings."""

    start_s: float
    end_s: float
    texts: tuple[str, ...]
    weight: float = 1  # less for a loose description


@dataclass(frozen=True, eq=False)
class TrainingTake:
    key: str
    motion: Motion
    spans: Sequence[Span] = ()
    labelled_s: float = 0  # up to here, the lack of a span means that nothing happens
    rejected: Sequence[Span] = ()
    path: Path | None = None
    pseudo_labels: Sequence[Sequence[Span]] = ()  # each teacher's proposals
    reviewed: frozenset[str] | None = None  # the classes that `labelled_s` is for; None for all
    captions: Sequence[Caption] = ()
    measured: Sequence[Span] = ()  # concepts that rules found; they are known throughout
    of_both: bool = False  # the spans do not say which of the take's two people acts
    synthetic: bool = False  # animated by a script, and so labelled exactly
    odds: float = 1  # of being drawn for a batch, beside other takes

    @property
    def labelled(self) -> bool:
        return bool(self.spans or self.labelled_s or self.rejected)


@dataclass(frozen=True)
class Dataset:
    classes: Sequence[str]
    training: Sequence[TrainingTake]
    validation: Sequence[TrainingTake]
    unmatched: dict[str, str] = field(default_factory=dict)  # why each clip was left out
    notes: Sequence[str] = ()
    terms: Sequence[str] = ()
    renamed: Mapping[str, str] = field(default_factory=dict)  # a model's class names, to these
    thesaurus: Thesaurus | None = None  # the concepts that cells learn, the classes first

    @property
    def has_pairs(self) -> bool:
        return any(take.motion.partner for take in self.training)

    def counts(self, takes: Sequence[TrainingTake]) -> Counter[str]:
        return Counter(span.label for take in takes for span in take.spans)

    def problems(self) -> list[str]:
        """What may disappoint, though training can go ahead."""
        counts = self.counts(self.training)
        few = [f"{name} ({counts[name]})" for name in self.classes if 0 < counts[name] < _FEW_SPANS]
        unseen = [name for name in self.counts(self.validation) if not counts[name]]
        partial = sum(take.labelled and not take.labelled_s for take in self.training)
        problems = {
            f"Few examples of {', '.join(few)}": few,
            f"Only the validation takes show {', '.join(unseen)}": unseen,
            f"{counted(partial, 'take')} labelled only in part: unlabelled time there teaches nothing": partial,
        }
        return [text for text, applies in problems.items() if applies]

    def validation_digest(self) -> str:
        """Scores compare between runs that have the same one."""
        facts = [(take.key, take.motion.frames, take.spans) for take in self.validation]
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    def summary(self) -> dict[str, Any]:
        return {
            "takes": {"training": len(self.training), "validation": len(self.validation)},
            "spans": self.counts(self.training),
            "validation_spans": self.counts(self.validation),
            "notes": list(self.notes),
            "problems": self.problems(),
            "unmatched": self.unmatched,
        }


def hold_out(
    takes: Sequence[TrainingTake], settled: Mapping[str, str]
) -> tuple[list[TrainingTake], list[TrainingTake]]:
    """Training and validation. A take that is `settled` in a subset stays there.

    Copies of one recording stay together, as do the people of one file. Only takes labelled in
    full are held out, and no class is left without an example.
    """
    copies: dict[int, list[TrainingTake]] = defaultdict(list)
    by_file: dict[object, int] = {}
    for take, first in zip(takes, recordings([signature(t.motion) for t in takes]), strict=True):
        copies[by_file.setdefault(take.path or take, first)].append(take)
    showing: dict[str, set[int]] = defaultdict(set)
    for first, group in copies.items():
        for span in (span for take in group for span in take.spans):
            showing[span.label].add(first)
    subsets = {first: {settled.get(take.key) for take in group} for first, group in copies.items()}
    complete = [first for first, group in copies.items() if all(take.labelled_s for take in group)]
    wanted = round(len(complete) * _HELD_OUT_SHARE) * (len(complete) >= _FEWEST_TO_HOLD_OUT)

    held = {first for first in copies if "validation" in subsets[first]}
    for first in sorted(
        complete, key=lambda first: hashlib.sha256(takes[first].key.encode()).digest()
    ):
        spare = takes[first].spans and not any(
            shown <= held | {first} for shown in showing.values()
        )
        if len(held) < wanted and subsets[first] == {None} and spare:
            held.add(first)
    training = [take for first, group in copies.items() if first not in held for take in group]
    return training, [take for first in sorted(held) for take in copies[first] if take.labelled_s]
