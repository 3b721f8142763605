"""Keys and clicks to reach the true labels at tIoU 0.5, as a share of drawing them all.

python -m benchmarks.effort cmu|utkinect|pku_pairs [--clips N] [--window]

A simulated annotator goes through the clips in order, from an empty project, always in one way:

1. Click the proposals that are wrong, and Delete. Drag an end, where one end is all that is wrong.
2. Accept all that are left. Both steps are repeated for any that appear meanwhile.
3. For each action that is still missing, click its middle and press its class's key. Press it up
   to twice more while the ends are wrong, and then drag them.

Setting up the classes and going on to the next clip are needed either way, and are not counted.
With `--window` the same keys and clicks go to the real window, which needs a display.
"""

import argparse
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.data import DATA, cmu_takes, unpack
from locate_core.labels.formats import read_labels
from locate_core.labels.span import bounds, overlap
from locate_core.labels.vocabulary import BT20
from locate_core.motion.formats.options import ReadOptions
from locate_core.project import class_edits, clip_edits, span_edits
from locate_core.project.project import Project
from locate_core.project.records import UNNAMED, State
from locate_core.workflows.add import add_media, find_media
from locate_core.workflows.learn import Snapshot
from locate_core.workflows.review import ends_for

CMU_TAKES = 50
DIGITS, TYPED = 9, 4  # the classes that have a key; and for any other, three letters and Enter


class Desk:
    """What the window does for each key, through the workflows that it calls."""

    def __init__(self, project):
        self.project, self._snapshot = project, None

    def open(self, clip_id):
        self.clip_id = clip_id

    def _update(self):
        self._snapshot = Snapshot(self.project, earlier=self._snapshot)
        if self.clip_id in self._snapshot.stale_clips(self.project):
            self._snapshot.update(self.project, [self.clip_id]).store(self.project)

    def shown(self):
        self._update()
        return [p for p in self.project.proposals(self.clip_id) if p.confident]

    def reject(self, proposals):
        span_edits.remove(self.project, proposals)

    def accept_all(self):
        span_edits.accept(self.project, self.shown())

    def drag(self, item, edge, time_s):
        ends = (time_s, item.end_s) if edge == 0 else (item.start_s, time_s)
        return self._label(span_edits.retime(self.project, {item: ends}))

    def press(self, position, name, time_s):
        self._update()
        self._offers = ends_for(self.project, self._snapshot, self.clip_id, name, time_s)
        return self._label(span_edits.add(self.project, self.clip_id, name, *self._offers[0]))

    def press_again(self, position, label):
        self._offers.append(self._offers.pop(0))
        return self._label(span_edits.retime(self.project, {label: self._offers[0]})) or label

    def finish(self):
        clip_edits.set_state(self.project, [self.clip_id], State.DONE)

    def _label(self, edit):
        return next(
            (s for s in self.project.labels(self.clip_id) if s.id in edit.ids("labels")), None
        )


def is_right(start_s, end_s, span):
    return overlap(np.array([start_s, end_s]), bounds([span])[0]) >= 0.5


def mending_edge(item, span):
    """The one end that would make it right, if there is one."""
    mended = (span.start_s, item.end_s), (item.start_s, span.end_s)
    return next((edge for edge in (0, 1) if is_right(*mended[edge], span)), None)


def review(desk, missing, names):
    """Steps 1 and 2. Gives their cost, and takes what they label out of `missing`."""
    cost = 0
    while shown := [p for p in desk.shown() if p.class_id != UNNAMED.id]:
        left, wrong = list(missing), []
        for proposal in sorted(shown, key=lambda p: -p.score):
            own = (span for span in left if span.label == names[proposal.class_id])
            if span := next(
                (s for s in own if is_right(proposal.start_s, proposal.end_s, s)), None
            ):
                left.remove(span)
            else:
                wrong.append(proposal)
        mendable = [
            (proposal, span, edge)
            for proposal in wrong
            for span in left
            if span.label == names[proposal.class_id]
            and overlap(*bounds([proposal, span])) > 0
            and (edge := mending_edge(proposal, span)) is not None
        ]
        if mendable:
            proposal, span, edge = mendable[0]
            desk.drag(proposal, edge, (span.start_s, span.end_s)[edge])
            missing.remove(span)
            cost += 1
        elif wrong:
            desk.reject(wrong)
            cost += len(wrong) + 1
        else:
            desk.accept_all()
            missing[:] = left
            cost += 1
    return cost


def label_by_key(desk, span, position):
    """Step 3, and its cost."""
    label = desk.press(position, span.label, (span.start_s + span.end_s) / 2)
    cost = 2 if position < DIGITS else 2 + TYPED
    for _ in range(2 if position < DIGITS else 0):
        if not is_right(label.start_s, label.end_s, span) and mending_edge(label, span) is None:
            label, cost = desk.press_again(position, label), cost + 1
    if not is_right(label.start_s, label.end_s, span):
        edge = mending_edge(label, span)
        either = (1, 0) if span.start_s >= label.end_s else (0, 1)
        for moved in either if edge is None else [edge]:
            label, cost = (
                desk.drag(label, moved, (span.start_s, span.end_s)[moved]) or label,
                cost + 1,
            )
    return cost


def annotate(desk, truth):
    """Gives the cost of labelling the clips of `truth`, and that of drawing their labels."""
    names = {action.id: action.name for action in desk.project.classes()}
    order, spent, drawn = list(names.values()), 0, 0
    for clip in desk.project.clips():
        desk.open(clip.id)
        missing = sorted(truth[clip.key].spans, key=lambda span: span.start_s)
        drawn += sum(2 + (1 if order.index(span.label) < DIGITS else TYPED) for span in missing)
        spent += review(desk, missing, names)
        while missing:
            span = missing.pop(0)
            spent += label_by_key(desk, span, order.index(span.label))
            spent += review(desk, missing, names)
        desk.finish()
        print(f"{clip.key}: {spent} of {drawn} so far", flush=True)
    return spent, drawn


def lay_out(name, folder):
    """A set's takes as files. Gives its classes and its labels."""
    if name != "cmu":
        labels = unpack(name, folder)
        return labels.classes, labels.clips
    clips = read_labels(DATA / "cmu" / "bt20.json").subset("validation")
    takes = {key: motion for key, motion in cmu_takes("validation") if key in clips}
    folder.mkdir()
    for key in np.random.default_rng(0).choice(list(takes), CMU_TAKES, replace=False):
        np.savez(folder / f"{key}.npz", joints=takes[key].joints, fps=30.0)
    return list(BT20), clips


def set_up(folder, name, count):
    """A project with the set's classes and takes, and no labels. Gives the true ones."""
    classes, truth = lay_out(name, folder / "takes")
    with Project(folder / "effort.locate", create=True) as project:
        if name != "cmu":
            for action in project.classes():
                class_edits.remove(project, action.id)
            for each in classes:
                class_edits.add(project, each)
        add_media(project, find_media([folder / "takes"])[:count], ReadOptions())
    return folder / "effort.locate", truth


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("name", choices=["cmu", "utkinect", "pku_pairs"])
    parser.add_argument("--clips", type=int)
    parser.add_argument("--window", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path, truth = set_up(Path(folder), args.name, args.clips)
        if args.window:
            from benchmarks.effort_window import window_desk as desk_for
        else:
            desk_for = project_desk
        with desk_for(path) as desk:
            spent, drawn = annotate(desk, truth)
    print(f"{drawn} to draw everything, {spent} with proposals: {spent / drawn:.0%}")


@contextmanager
def project_desk(path):
    with Project(path) as project:
        yield Desk(project)


if __name__ == "__main__":
    main()
