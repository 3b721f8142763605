"""Keeping the proposals of one class apart."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from locate_core.labels.span import WEAKEST_PROPOSAL, Span

_KEPT_SHARE = 0.6  # of a span must be free of better ones


def without_overlaps(spans: Iterable[Span], classes: Collection[str] | None = None) -> list[Span]:
    """Best first, with no two proposals of one of `classes` overlapping; by default, of any class.

    A span that touches a better one is trimmed. One that mostly repeats it falls below
    `WEAKEST_PROPOSAL`, where it is no longer a proposal but keeps its place in a ranked list.
    """
    edges: dict[str, list[float]] = defaultdict(list)  # the starts and ends of those kept, in order
    result = []
    for span in sorted(spans, key=_best_first):
        if span.score >= WEAKEST_PROPOSAL and (classes is None or span.label in classes):
            taken = edges[span.label]
            at = bisect(taken, (span.start_s + span.end_s) / 2)
            start_s = max([span.start_s, *taken[max(0, at - 1) : at]])
            end_s = min([span.end_s, *taken[at : at + 1]])
            if at % 2 or end_s - start_s < _KEPT_SHARE * (span.end_s - span.start_s):
                span = replace(span, score=round(WEAKEST_PROPOSAL * 0.99 * span.score**0.1, 5))
            else:
                taken[at:at] = start_s, end_s
                if (start_s, end_s) != (span.start_s, span.end_s):
                    span = replace(span, start_s=start_s, end_s=end_s)
        result.append(span)
    return sorted(result, key=_best_first)


def _best_first(span: Span) -> tuple[float, float, str]:
    return -span.score, span.start_s, span.label
