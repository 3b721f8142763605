"""Keys and clicks to reach the true labels of 50 validation takes, at tIoU 0.5.

python -m benchmarks.effort

A simulated annotator who knows the truth takes the cheapest way for each proposal that is shown.
"""

import numpy as np

from benchmarks.data import DATA, cmu_takes
from locate_core.labels.formats import read_labels
from locate_core.labels.span import bounds, overlap
from locate_core.labels.vocabulary import BT20
from locate_core.locate.proposer import Proposer

TAKES = 50
KEY = POINT = 1  # a key, and a time that is pointed at with the mouse


def naming(label):
    """A digit, or else three letters and Enter."""
    return KEY if list(BT20).index(label) < 9 else 4 * KEY


def drawing(span):
    return 2 * POINT + naming(span.label)


def mending(proposal, span):
    """What it takes to make a label of it, and Tab to go on. One that is right takes just Enter."""
    ours, true = bounds([proposal, span])
    one_edge = overlap(np.array([[true[0], ours[1]], [ours[0], true[1]]]), true).max() >= 0.5
    edges = 0 if overlap(ours, true) >= 0.5 else 1 if one_edge and overlap(ours, true) else 9
    return edges * POINT + naming(span.label) * (proposal.label != span.label) + KEY


def from_proposals(proposals, truth):
    """Each proposal is rejected with one key, unless mending it beats that and drawing."""
    savings = sorted(
        (
            (KEY + drawing(span) - mending(proposal, span), p, t)
            for p, proposal in enumerate(proposals)
            for t, span in enumerate(truth)
        ),
        reverse=True,
    )
    cost, used = KEY * (1 + len(proposals)) + sum(map(drawing, truth)), set()
    for saving, p, t in savings:
        if saving > 0 and not {("p", p), ("t", t)} & used:
            cost, used = cost - saving, used | {("p", p), ("t", t)}
    return min(cost, sum(map(drawing, truth)))


def main():
    clips = read_labels(DATA / "cmu" / "bt20.json").subset("validation")
    takes = {key: motion for key, motion in cmu_takes("validation") if key in clips}
    keys = np.random.default_rng(0).choice(list(takes), TAKES, replace=False)
    found = Proposer.load().propose(takes[key] for key in keys)
    empty = sum(drawing(span) for key in keys for span in clips[key].spans)
    helped = sum(
        from_proposals(spans, clips[key].spans) for key, spans in zip(keys, found, strict=True)
    )
    print(f"{empty} from an empty timeline, {helped} from proposals: {helped / empty:.0%}")


if __name__ == "__main__":
    main()
