"""What a search model learns from: the training takes of CMU, and what is said of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from locate_core.errors import blame
from locate_core.features.body import FPS
from locate_core.labels.formats import read_labels
from locate_core.labels.formats.documents import load_json
from locate_core.labels.span import Span
from locate_core.locate.proposer import Proposer
from locate_core.motion.motion import Motion
from locate_core.search.lexicon import concept_called, concepts, lineage, phrases, words_of
from locate_core.training.dataset import Take

_NOTES_ON_THE_FILE = {"clean", "cleaned", "subject", "movie"}  # CMU's, and not what was performed
_WEAKEST_LESSON = 0.1
_FEWEST_SPANS = 3  # with fewer, the broader concepts are a better guide


@dataclass(frozen=True)
class Corpus:
    takes: Sequence[Take]  # their spans are named by concept
    said: Sequence[frozenset[str]]  # the concepts in each take's description
    drawn: Sequence[str] = ()  # the concepts that people drew spans for
    taught: Sequence[str] = ()  # those of them that a teacher marks on every take


def described(folder: Path) -> Corpus:
    """CMU's own motion and descriptions, and nothing else."""
    takes, said = [], []
    with blame(folder / "index.json"):
        entries = load_json(folder / "index.json")["trials"]
    for key, entry in entries.items():
        if entry["subset"] == "training":
            with np.load(folder / entry["file"]) as packed:
                takes.append(Take(key, Motion(np.ascontiguousarray(packed[key], "f4"), FPS)))
            words = [w for w in words_of(entry["description"] or "") if w not in _NOTES_ON_THE_FILE]
            said.append(frozenset[str]().union(*map(lineage, phrases().scan(words))))
    return Corpus(takes, said)


def with_spans(corpus: Corpus, folder: Path, teacher: Proposer) -> Corpus:
    """Add BABEL's spans, and a teacher's for its classes. The 114 classes include the 60."""
    main, more = (read_labels(folder / f"bt{n}.json").subset("training") for n in (20, 114))
    taught = {name for name in map(concept_called, teacher.card.classes) if name}
    counts = Counter(span.label for clip in more.values() for span in _by_concept(clip.spans))
    scarce = {name for name, n in counts.items() if n < _FEWEST_SPANS and concepts()[name].broader}
    lessons = teacher.propose((take.motion for take in corpus.takes), _WEAKEST_LESSON)
    takes = []
    for take, lesson in zip(corpus.takes, lessons, strict=True):
        clips = [labels[take.key] for labels in (main, more) if take.key in labels]
        first, others = (
            _by_concept(labels[take.key].spans) if take.key in labels else []
            for labels in (main, more)
        )
        others = [span for span in others if span.label not in taught | scarce]
        takes.append(
            replace(
                take,
                spans=first + others,
                labelled_s=min((clip.labelled_s for clip in clips), default=0),
                lessons=[_by_concept(lesson) + others],
            )
        )
    drawn = taught | {span.label for take in takes for span in take.spans}
    return Corpus(takes, corpus.said, sorted(drawn), sorted(taught))


def _by_concept(spans: Sequence[Span]) -> list[Span]:
    names = {label: concept_called(label) for label in {span.label for span in spans}}
    return [replace(span, label=name) for span in spans if (name := names[span.label])]
