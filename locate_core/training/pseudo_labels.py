"""A teacher's proposals, as labels for the next network to learn from."""

from collections.abc import Sequence
from dataclasses import replace

from locate_core.labels.span import Span
from locate_core.locate.config import DecodingConfig
from locate_core.locate.proposer import Proposer
from locate_core.training.data.dataset import Dataset, TrainingTake
from locate_core.training.data.thesaurus import Thesaurus
from locate_core.training.job import propose

_LENIENT = DecodingConfig(softness=0.4)  # A teacher passes on more second thoughts than users see.
_WEAKEST = 0.08
_MENTIONED_ODDS = 2.5  # how much likelier a span is if a caption of that time names its class


def pseudo_labels(teacher: Proposer, data: Dataset) -> list[list[Span]]:
    """For each training take. A synthetic one has none, as its own labels are exact."""
    lenient = [part.model_copy(update={"decoding": _LENIENT}) for part in teacher.card.parts]
    teacher = Proposer(
        teacher.networks, teacher.card.model_copy(update={"parts": lenient}), teacher.device
    )
    recorded = [take for take in data.training if not take.synthetic]
    proposed = dict(zip(recorded, propose(teacher, recorded, _WEAKEST / 2), strict=True))
    if data.thesaurus:
        proposed = {t: _with_captions(spans, t, data.thesaurus) for t, spans in proposed.items()}
    return [[s for s in proposed.get(take, ()) if s.score >= _WEAKEST] for take in data.training]


def _with_captions(spans: Sequence[Span], take: TrainingTake, thesaurus: Thesaurus) -> list[Span]:
    said = [(caption, thesaurus.mentioned(", ".join(caption.texts))) for caption in take.captions]

    def weighed(span: Span) -> Span:
        middle_s = (span.start_s + span.end_s) / 2
        if not any(span.label in names and c.start_s <= middle_s <= c.end_s for c, names in said):
            return span
        boosted = _MENTIONED_ODDS * span.score
        return replace(span, score=boosted / (boosted + 1 - span.score))

    return [*map(weighed, spans)]
