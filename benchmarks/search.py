"""How well search finds things: on CMU's validation takes, and on three sets that teach nothing.

python -m benchmarks.search [default] [open] [baselines]
"""

import json
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from benchmarks.data import DATA, cmu_index, cmu_takes, labelled_set
from benchmarks.search_baselines import by_pose
from locate_core.body.skeleton import MIRRORED, PARENTS
from locate_core.labels.formats import read_labels
from locate_core.locate.proposer import Proposer
from locate_core.locate.text_model import text_model
from locate_core.motion.library import TakeFile
from locate_core.motion.motion import Motion
from locate_core.motion.signature import recordings, signature
from locate_core.project import clip_edits, span_edits
from locate_core.project.project import Project
from locate_core.project.records import Moment
from locate_core.scan import Scan
from locate_core.search.library import Library
from locate_core.search.query import Filters
from locate_core.search.store import Entry, store_entries

ABSENT = [
    *(
        "jump",
        "run",
        "kick",
        "cartwheel",
        "backflip",
        "crawl",
        "lie down",
        "roll",
        "swim",
        "ballet",
    ),
    *("salsa", "jumping jacks", "climb a ladder", "handstand", "skip", "lunge", "yoga", "dribble"),
    *("run then jump", "walk while kicking"),
]


def store(project, motions, model="default"):
    """Index takes that are given in memory, under names that say nothing. Gives their clips' ids."""
    numbers = range(len(project.clips()), len(project.clips()) + len(motions))
    files = [TakeFile(str(n), project.path.parent / f"{n}.npz") for n in numbers]
    ids, encoder = clip_edits.add(project, files), Proposer.load(model, "cpu")
    analysed = zip(ids, encoder.analyse(motions.values(), 1), motions.values(), strict=True)
    entries = {key: [Entry(take.encoding, signature(motion))] for key, take, motion in analysed}
    store_entries(project, encoder.name, dict.fromkeys(ids, Scan("")), entries)
    return ids


class Bench:
    """A project of takes that are given in memory. Search never sees their names."""

    def __init__(self, motions, model, folder):
        self.project, self.model = Project(Path(folder) / "bench.locate", create=True), model
        self.ids = dict(zip(motions, store(self.project, motions, model.name), strict=True))
        self.keys = {clip_id: key for key, clip_id in self.ids.items()}
        self.library = Library(self.project, model=model)

    def hits(self, query, among, top=10, **marks):
        """The best moment of each take, as the protocols ask."""
        filters = Filters(clip_ids=[self.ids[k] for k in among], one_per_take=True, copies=True)
        hits = self.library.search(query, top, filters, **marks).hits
        return [replace(hit, clip=self.keys[hit.clip_id]) for hit in hits]

    def moment(self, key, span):
        duration_s = self.library.index.durations_s[self.ids[key] - 1]
        return Moment(self.ids[key], span.start_s, min(span.end_s, duration_s))

    def like(self, key, span, among):
        return middles(self.hits(self.moment(key, span), among, 5))


def middles(hits):
    return [(hit.clip, (hit.start_s + hit.end_s) / 2) for hit in hits]


def right(found, name, clips):
    spans = clips[found[0]].spans
    return any(s.label == name and s.start_s <= found[1] < s.end_s for s in spans)


def precision(found, name, clips, top):
    """A list that is short counts its missing hits as wrong."""
    return sum(right(one, name, clips) for one in found[:top]) / top


def by_example(search, clips):
    spans = [
        (k, s) for k, clip in clips.items() for s in clip.spans if 1 <= s.end_s - s.start_s <= 6
    ]
    counts, scores = Counter(span.label for _, span in spans), defaultdict(list)
    for key, span in spans:
        if counts[span.label] >= 10:
            among = [k for k in clips if cmu_index()[k]["group"] != cmu_index()[key]["group"]]
            scores[span.label].append(precision(search(key, span, among), span.label, clips, 5))
    return {name: np.mean(values) for name, values in scores.items()}


def common_classes(clips, fewest):
    counts = Counter(span.label for clip in clips.values() for span in clip.spans)
    return [name for name, count in counts.most_common() if count >= fewest]


def by_word(bench, clips, names):
    return {name: precision(middles(bench.hits(name, clips)), name, clips, 10) for name in names}


def with_marks(bench, clips):
    """Examples whose first five hits are marked by the labels. Lists are judged on the other takes."""

    def search(key, span, among, marked):
        hits = bench.hits(bench.moment(key, span), among, 5)
        good = [hit for hit in hits if right(*middles([hit]), span.label, clips)]
        marks = {"good": good, "bad": [hit for hit in hits if hit not in good]} if marked else {}
        rest = set(among) - {hit.clip for hit in hits}
        return middles(bench.hits(bench.moment(key, span), rest, 5, **marks))

    return [by_example(partial(search, marked=marked), clips) for marked in (False, True)]


def by_sentence(bench, motions):
    """Every validation caption: is its take, or a copy of it, among the first 1 and 10 takes?"""
    captions = json.loads((DATA / "cmu" / "captions.json").read_text())
    among, ranks, weak = [key for key in motions if key in captions], [], []
    for key in among:
        for caption in captions[key]:
            hits = bench.hits(caption["text"], among)
            same = [hit.clip in (key, *cmu_index()[key]["duplicates"]) for hit in hits]
            ranks.append([any(same[:1]), any(same)])
            weak.append(all(hit.weak for hit in hits))
    first, ten = np.mean(ranks, axis=0)
    print(f"  sentences: R@1 {first:.3f}, R@10 {ten:.3f}, only weak hits {np.mean(weak):.3f}")


def on_clips(name, model):
    """Cut clips of another sensor, by example among other performers, and by their classes' names."""
    labels, motions = labelled_set(name)
    entries = json.loads((DATA / name / "labels.json").read_text())["database"]
    classes = {key: clip.spans[0].label for key, clip in labels.clips.items()}
    with TemporaryDirectory() as folder, (bench := Bench(motions, model, folder)).project:
        scores = defaultdict(list)
        for key, clip in labels.clips.items():
            others = [k for k in motions if entries[k]["subject"] != entries[key]["subject"]]
            hits = bench.hits(bench.moment(key, clip.spans[0]), others, 5)
            scores[classes[key]].append(sum(classes[h.clip] == classes[key] for h in hits) / 5)
        show(f"{name} by example, precision@5", {n: np.mean(s) for n, s in scores.items()})
        named = {
            n: [classes[h.clip] for h in bench.hits(n, motions, 5)].count(n) / 5 for n in scores
        }
        show(f"{name} by name, precision@5", named)


def disguised(motion, random):
    """Mirrored, turned, a fifth faster or slower, and on a rig with other proportions."""
    joints = motion.joints[:, MIRRORED] * np.float32([-1, 1, 1])
    bones = (joints - joints[:, PARENTS]) * random.uniform(0.8, 1.2, (22, 1)).astype("f4")
    for joint in range(1, 22):
        joints[:, joint] = joints[:, PARENTS[joint]] + bones[:, joint]
    return Motion(joints[..., ::-1] * np.float32([1, 1, -1]), 30 * random.choice([0.8, 1.2]))


def in_disguise(motions, model):
    """How often two seconds of a disguised take find that moment of the original, in the top five."""
    random = np.random.default_rng(0)
    long = [key for key, motion in motions.items() if motion.duration_s > 4][::4]
    copies = {f"{key} copy": disguised(motions[key], random) for key in long}
    with TemporaryDirectory() as folder, (bench := Bench(motions | copies, model, folder)).project:
        found = []
        for key, (name, copy) in zip(long, copies.items(), strict=True):
            start_s = random.uniform(0, copy.duration_s - 2)
            hits = bench.hits(Moment(bench.ids[name], start_s, start_s + 2), motions, 5)
            middle_s = (start_s + 1) * copy.fps / 30
            found.append(any(h.clip == key and h.start_s <= middle_s < h.end_s for h in hits))
    return np.mean(found)


def on_kinect(model):
    """UTKinect's classes under made-up names, labelled in three takes and sought in the others'.

    And, before that, how many of the actions that nobody there performs get no convincing hit.
    """
    labels, motions = labelled_set("utkinect")
    names = {
        name: f"class {letter}" for name, letter in zip(labels.classes, "bcdefghjkl", strict=True)
    }
    with TemporaryDirectory() as folder, (bench := Bench(motions, model, folder)).project:
        empty = [t for t in ABSENT if all(hit.weak for hit in bench.library.search(t).hits)]
        print(f"  absent actions with only weak hits: {len(empty)} of {len(ABSENT)}")
        for key, clip in list(labels.subset("training").items())[::2][:3]:
            for s in clip.spans:
                span_edits.add(bench.project, bench.ids[key], names[s.label], s.start_s, s.end_s)
        bench.library = Library(bench.project, bench.library, model)
        clips = labels.subset("validation")
        found = {n: precision(middles(bench.hits(names[n], clips)), n, clips, 10) for n in names}
        show("own classes, precision@10", found)


def same_recordings():
    keys, signatures = zip(
        *((key, signature(motion)) for key, motion in cmu_takes("training", "validation")),
        strict=True,
    )
    groups = defaultdict(list)
    for key, first in zip(keys, recordings(signatures), strict=True):
        groups[first].append(key)
    found = {(a, b) for group in groups.values() for a in group for b in group if a < b}
    listed = {(a, b) for a in keys for b in cmu_index()[a]["duplicates"] if a < b}
    print(
        f"copies: {len(found & listed)} of {len(listed)} listed pairs, {len(found - listed)} others"
    )


def show(title, scores):
    each = ", ".join(f"{name} {score:.2f}" for name, score in scores.items())
    print(f"  {title}: {np.mean(list(scores.values())):.3f}  ({each})", flush=True)


def main(names):
    torch.set_num_threads(1)
    motions = dict(cmu_takes("validation"))
    clips = read_labels(DATA / "cmu" / "bt20.json").subset("validation")
    for model in (text_model(name) for name in names if name != "baselines"):
        print(model.identity)
        with TemporaryDirectory() as folder, (bench := Bench(motions, model, folder)).project:
            by_sentence(bench, motions)
            show("by example, precision@5", by_example(bench.like, clips))
            show("by class word, precision@10", by_word(bench, clips, common_classes(clips, 20)))
            before, after = with_marks(bench, clips)
            show("further hits, unmarked", before)
            show("further hits, after five marks", after)
        print(f"  in disguise, in the top five: {in_disguise(motions, model):.3f}")
        on_clips("gestures", model)
        on_clips("hdm05", model)
        on_kinect(model)
    if "baselines" in names:
        print("baselines")
        show("pose distance", by_example(by_pose({key: motions[key] for key in clips}), clips))
        same_recordings()


if __name__ == "__main__":
    main(sys.argv[1:] or ["default", "open", "baselines"])
