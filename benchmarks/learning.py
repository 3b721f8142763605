"""How long the open clip's proposals take to follow an edit, in projects with many labels.

python -m benchmarks.learning

The takes are CMU's, 100 classes are drawn at random, and every take with labels is done.
"""

import itertools
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.data import cmu_takes
from locate_core.motion.formats.options import ReadOptions
from locate_core.project import clip_edits, span_edits
from locate_core.project.project import Project
from locate_core.project.records import Moment, State
from locate_core.workflows.add import add_media, find_media
from locate_core.workflows.learn import Snapshot

TAKES, CLASSES = 300, 100


def main():
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name, Project(f"{name}/p.locate", create=True) as project:
        for key, motion in itertools.islice(cmu_takes("training"), TAKES):
            np.savez(Path(name) / f"{key}.npz", joints=motion.joints, fps=motion.fps)
        add_media(project, find_media([Path(name)]), ReadOptions())
        *clips, opened = sorted(project.clips(), key=lambda clip: clip.duration_s)
        for total, each in ((1_000, 10), (10_000, 90)):
            for number in range(CLASSES):
                moments = []
                for clip in random.choice(clips, each):
                    start_s = random.uniform(0, clip.duration_s)
                    moments.append(Moment(clip.id, start_s, start_s + random.uniform(1, 3)))
                span_edits.label_moments(project, moments, f"class {number}")
            clip_edits.set_state(project, [clip.id for clip in clips], State.DONE, pending=[])
            began = time.process_time()
            snapshot = Snapshot(project)
            snapshot.wanted(project)
            learnt = time.process_time()
            snapshot.update(project, [opened.id]).store(project)
            print(
                f"{total:,} labels: {learnt - began:.2f} s of CPU to learn, and "
                f"{time.process_time() - learnt:.2f} s for a clip of {opened.duration_s:.0f} s"
            )


if __name__ == "__main__":
    main()
