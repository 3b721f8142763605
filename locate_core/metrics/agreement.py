"""How far two people's labels of the same clips agree."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from locate_core.labels.clock import Clock
from locate_core.labels.span import Span

SAME = 0.5  # the tIoU from which two spans are one action


@dataclass(frozen=True)
class Compared:
    clip_id: int
    clock: Clock
    first: Sequence[Span]
    second: Sequence[Span]


@dataclass(frozen=True)
class ClassAgreement:
    first_count: int
    second_count: int
    f1: float  # of spans, at tIoU 0.5
    kappa: float  # Cohen's, of whether each frame has the class


@dataclass(frozen=True)
class Disagreement:
    """What each said of one stretch: other times, another class, or nothing at all."""

    clip_id: int
    start_s: float
    end_s: float
    first: Span | None
    second: Span | None


@dataclass(frozen=True)
class Agreement:
    clip_count: int
    classes: dict[str, ClassAgreement]
    f1: float  # over the spans of every class
    disagreements: list[Disagreement]  # by clip, then by time
    # Of the agreed labels that have an attribute, the share in which its value is the same.
    attributes: dict[str, float] = field(default_factory=dict)


def agreement(clips: Sequence[Compared]) -> Agreement:
    spans: dict[str, Counter[str]] = defaultdict(Counter)
    frames: dict[str, Counter[str]] = defaultdict(Counter)
    disagreements = []
    for clip in clips:
        pairs = pair_up(clip.first, clip.second)
        agreed = [clip.first[index] for index, _ in pairs]
        for who, marked in (("first", clip.first), ("second", clip.second), ("both", agreed)):
            spans[who].update(span.label for span in marked)
        either = [*clip.first, *clip.second]
        for who, marked in (("first", clip.first), ("second", clip.second), ("either", either)):
            frames[who].update(_frames_covered(marked, clip.clock))
        disagreements += _disagreements(clip, pairs)
    total = sum(clip.clock.frames for clip in clips)
    marks = spans["first"] + spans["second"]
    classes = {
        name: ClassAgreement(
            spans["first"][name],
            spans["second"][name],
            2 * spans["both"][name] / marks[name],
            _kappa(frames["first"][name], frames["second"][name], frames["either"][name], total),
        )
        for name in sorted(marks)
    }
    f1 = 2 * spans["both"].total() / marks.total() if marks else 1.0
    return Agreement(len(clips), classes, f1, disagreements)


def pair_up(
    first: Sequence[Span], second: Sequence[Span], least: float = SAME, *, by_class: bool = True
) -> list[tuple[int, int]]:
    """Indices of the spans that overlap by a tIoU of `least`, closest first and each used once."""
    lanes = defaultdict(list)
    for index, span in enumerate(second):
        lanes[span.label if by_class else ""].append((span.start_s, span.end_s, index))
    longest = {name: max(end - start for start, end, _ in lane) for name, lane in lanes.items()}
    for lane in lanes.values():
        lane.sort()
    offers = []
    for index, span in enumerate(first):
        name, start, end = span.label if by_class else "", span.start_s, span.end_s
        lane, reach = lanes.get(name, []), min((end - start) / least, longest.get(name, 0))
        for a, b, other in lane[bisect_left(lane, (start - reach,)) : bisect_right(lane, (end,))]:
            iou = (min(end, b) - max(start, a)) / (max(end, b) - min(start, a))
            if iou >= least - 1e-9:
                offers.append((-iou, index, other))
    pairs: dict[int, int] = {}
    taken = set()
    for _, index, other in sorted(offers):
        if index not in pairs and other not in taken:
            pairs[index] = other
            taken.add(other)
    return list(pairs.items())


def _disagreements(clip: Compared, agreed: list[tuple[int, int]]) -> list[Disagreement]:
    """What is left pairs up as one stretch under two names, then as one class at other times."""
    first, second = _unpaired(clip.first, clip.second, agreed)
    said: list[tuple[Span | None, Span | None]] = []
    for least, by_class in ((SAME, False), (0.01, True)):
        pairs = pair_up(first, second, least, by_class=by_class)
        said += [(first[a], second[b]) for a, b in pairs]
        first, second = _unpaired(first, second, pairs)
    said += [(span, None) for span in first] + [(None, span) for span in second]
    found = [
        Disagreement(
            clip.clip_id,
            min(span.start_s for span in both if span),
            max(span.end_s for span in both if span),
            *both,
        )
        for both in said
    ]
    return sorted(found, key=lambda item: (item.start_s, item.end_s))


def _unpaired(
    first: Sequence[Span], second: Sequence[Span], pairs: list[tuple[int, int]]
) -> Iterator[list[Span]]:
    for side, spans in enumerate((first, second)):
        paired = {pair[side] for pair in pairs}
        yield [span for index, span in enumerate(spans) if index not in paired]


def _frames_covered(spans: Iterable[Span], clock: Clock) -> Counter[str]:
    covered: Counter[str] = Counter()
    reached: Counter[str] = Counter()
    for span in sorted(spans, key=lambda span: span.start_s):
        start, end = max(clock.edge(span.start_s), reached[span.label]), clock.edge(span.end_s)
        if end > start:
            covered[span.label] += end - start
            reached[span.label] = end
    return covered


def _kappa(first: int, second: int, either: int, total: int) -> float:
    """From the frames that each marked, that either marked, and that there are."""
    differing = 2 * either - first - second
    by_chance = (first * (total - second) + second * (total - first)) / total
    return 1 - differing / by_chance if by_chance else 1.0
