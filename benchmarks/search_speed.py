"""What search costs on one thread: a query on 100 hours, and adding the 10 hours of CMU.

python -m benchmarks.search_speed [query] [add]
"""

import sys
import time
import tracemalloc
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from benchmarks.data import cmu_takes, unpack_cmu
from benchmarks.search import disguised, store
from benchmarks.search_baselines import pose_distances, poses
from locate_core.cli.predicting import predict
from locate_core.cli.projects import add
from locate_core.project.project import Project
from locate_core.project.records import Moment
from locate_core.search import ranking
from locate_core.search.library import Library
from locate_core.search.query import Filters
from locate_core.workflows.search import index_missing

SUBSETS = ("training", "validation", "testing")
WORDS = [
    "a person bends down, picks something up and throws it",
    "kick",
    "run then jump",
    "sit not stand",
    "walk, sit, stand up and run",
]


def timed(work, *arguments, **options):
    began = time.process_time()
    result = work(*arguments, **options)
    return time.process_time() - began, result


def query(folder):
    """Each repeat of CMU is mirrored, turned, retimed and put on other rigs.

    Pose distance is timed on each repeat as it is made, for 100 hours of poses would fill 5.7 GB.
    Making the poses is not counted, as indexing is not.
    """
    takes, random = dict(cmu_takes(*SUBSETS)), np.random.default_rng(0)
    long = [key for key, motion in takes.items() if motion.duration_s > 5][::200]
    project = Project(folder / "big.locate", create=True)
    pose_s, example = 0, poses(takes[long[0]].joints)[30:120]
    for repeat in range(10):
        motions = {f"{repeat}/{k}": disguised(m, random) if repeat else m for k, m in takes.items()}
        store(project, motions)
        frames = np.concatenate([poses(motion.joints_at(30)) for motion in motions.values()])
        pose_s += timed(pose_distances, example, frames, np.square(frames).sum(1))[0]
        if repeat in (0, 9):
            report(project, [list(takes).index(key) + 1 for key in long], pose_s)

    library = Library(project)
    store(project, dict(islice(takes.items(), 200)))
    print(f"  taking in 200 more takes: {1000 * timed(Library, project, library)[0]:.0f} ms")
    tracemalloc.start()
    Library(project).search("run then jump")
    print(f"  loading and a query peak at {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
    tracemalloc.stop()
    project.close()


def report(project, clip_ids, pose_s):
    load_s, library = timed(Library, project)
    first_s, _ = timed(library.search, "wave")
    print(f"{library.index.durations_s.sum() / 3600:.0f} hours, {len(library):,} takes:")
    print(f"  {project.path.stat().st_size / 1e6:.0f} MB on disk, loaded in {load_s:.2f} s")
    print(
        f"  first query: {1000 * first_s:.0f} ms; pose distance, 3 s example: {1000 * pose_s:.0f} ms"
    )
    examples = [Moment(clip_id, 1, 4) for clip_id in clip_ids]
    for title, queries in {"3 s examples": examples, **{text: [text] for text in WORDS}}.items():
        spent = np.median([timed(library.search, one)[0] for one in queries * 5])
        print(f"  {title}: {1000 * spent:.1f} ms, {pose_s / spent:.0f} times as fast")
    spent, _ = timed(library.search, "walk", filters=Filters(min_speed=50))
    print(f"  a filter that nothing passes, so every take is looked at: {1000 * spent:.0f} ms")

    def tops():
        return [set(library.search(one, 10).hits) for one in (*examples, *WORDS)]

    quick, usual = tops(), ranking.SHORTLIST_CELLS
    ranking.SHORTLIST_CELLS = 10**9
    whole, ranking.SHORTLIST_CELLS = tops(), usual
    kept = [
        len({(h.clip, h.start_s) for h in a} & {(h.clip, h.start_s) for h in b}) / len(b)
        for a, b in zip(quick, whole, strict=True)
    ]
    print(f"  the shortlist keeps {np.mean(kept):.2f} of an exhaustive search's top ten")


def adding(folder):
    unpack_cmu(folder / "takes", *SUBSETS)
    predict_s, _ = timed(predict, [folder / "takes"], folder / "spans.json", device="cpu")
    add_s, _ = timed(add, folder / "cmu.locate", [folder / "takes"], device="cpu")
    with Project(folder / "cmu.locate") as project:
        add_s += timed(index_missing, project, "cpu")[0]
    print(f"predict {predict_s:.1f} s, add {add_s:.1f} s: {add_s / predict_s:.2f} times as long")


def main(parts):
    torch.set_num_threads(1)
    for part in parts or ("query", "add"):
        with TemporaryDirectory() as folder, threadpool_limits(1):
            {"query": query, "add": adding}[part](Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
