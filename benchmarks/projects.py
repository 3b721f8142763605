"""Each edit, undo, import and export, in a project of the usual size and one ten times that.

    python -m benchmarks.projects

The media is not needed: clips are given the facts that reading them would give. Figures are
milliseconds of CPU time, so the wait for the disk, about the same for every edit, is left out.
"""

import shutil
import tempfile
import time
from pathlib import Path

import numpy as np

from locate_core.labels.formats import FORMATS
from locate_core.labels.span import Span
from locate_core.labels.tracks import Track
from locate_core.motion.library import Kind, TakeFile
from locate_core.project import (
    author_agreement,
    backups,
    class_edits,
    clip_edits,
    collection_edits,
    review_progress,
    span_edits,
    track_edits,
)
from locate_core.project.exchange import exporting, importing
from locate_core.project.project import Project
from locate_core.project.records import Moment, ProposalSet, State
from locate_core.project.store.edit import Edit
from locate_core.scan import Scan

CLIPS, SPANS, CLASSES, TUBES = 2000, 1000, 50, 20  # SPANS are in one long clip; others have five
LONG, VIDEO = 1, 2


def measure(folder, scale):
    costs = {}

    def timed(title, work, *arguments, undo=True):
        start = time.process_time()
        result = work(*arguments)
        costs[title] = 1000 * (time.process_time() - start)
        if undo and isinstance(result, Edit):
            timed(f"{title}: undo", project.database.replay, result.inverse())
        return result

    def scan(clip_id, count):
        return Scan("", 30 * max(count, 10), 30.0, content=f"1:{clip_id}")

    def proposals(clip_id, count):
        return [Span(f"class {(n + clip_id) % classes}", n, n + 0.5, 0.6) for n in range(count)]

    def store(counts):
        project.store_scans({n: scan(n, count) for n, count in counts.items()})
        project.store_proposals(ProposalSet("m", made))

    def opening():
        with Project(project.path) as fresh:
            return fresh.clips()

    def bring(path):
        return importing.apply(project, importing.preview(project, path))

    classes = CLASSES * scale
    project = Project(folder / "p.locate", create=True)
    takes = [
        TakeFile(f"{n}", folder / f"{n}.npz", Kind.VIDEO if n == VIDEO else Kind.MOTION)
        for n in range(1, CLIPS * scale + 1)
    ]
    ids = timed("add the clips", clip_edits.add, project, takes)
    counts = {n: SPANS * scale if n == LONG else 5 for n in ids if n != VIDEO}
    made = {n: proposals(n, count) for n, count in counts.items()}
    timed("store their proposals", store, counts)
    empty = shutil.copy(project.path, folder / "empty.locate")
    moments = [Moment(n, start, start + 0.8) for n in ids[2:] for start in (6, 8)]
    timed("label two moments in each clip", span_edits.label_moments, project, moments, "walk")
    span_edits.label_moments(project, moments, "walk")
    timed("open", lambda: Project(project.path).close())
    timed("open, and list the clips", opening)
    project.clips()
    timed("list the clips again", project.clips)

    proposals = timed("read the long clip's proposals", project.proposals, LONG)
    timed("accept one", span_edits.accept, project, proposals[:1])
    timed("reject all", span_edits.remove, project, proposals)
    timed("accept all", span_edits.accept, project, proposals)
    span_edits.accept(project, proposals)
    timed("read them again, all ruled on", project.proposals, LONG)
    labels = timed("read its labels", project.labels, LONG)
    one, first, second = labels[:1], labels[0].class_id, labels[1].class_id
    for title, *call in (
        ("add a label", span_edits.add, LONG, "class 7", 0, 1),
        ("retime one", span_edits.retime, {labels[0]: (0, 2)}),
        ("split one", span_edits.split, one, 0.25),
        ("merge two", span_edits.merge, labels[:2]),
        ("delete one", span_edits.remove, one),
        ("relabel all", span_edits.relabel, labels, "walk"),
        ("delete all", span_edits.remove, labels),
        ("rename a class", class_edits.rename, first, "other"),
        ("merge classes", class_edits.merge, first, second),
        ("reorder classes", class_edits.reorder, [c.id for c in project.classes()][::-1]),
        ("mark a clip done", clip_edits.set_state, [LONG], State.DONE),
        ("write a note", clip_edits.set_note, LONG, "note"),
        ("remove a clip", clip_edits.remove, ids[-1:]),
        ("collect 100 moments", collection_edits.create, "best", moments[:100]),
    ):
        timed(title, call[0], project, *call[1:])

    frames = 300 * scale
    video = Scan(
        "", frames, 30.0, content="1:v", size=(640, 480), edges_s=np.arange(frames + 1) / 30
    )
    sway = {f: 20 * np.sin(f / 20) for f in range(300)}
    tubes = [
        Track.from_boxes(
            {
                f + n // TUBES * 300: (n % TUBES * 30 + x, 0, n % TUBES * 30 + x + 25, 99)
                for f, x in sway.items()
            }
        )
        for n in range(TUBES * scale)
    ]
    timed("store a video's tubes", project.store_tubes, VIDEO, video, "t", tubes)
    timed(
        "name all its tubes", track_edits.label, project, project.tubes(VIDEO), "walk", undo=False
    )
    timed("read its tubes, all ruled on", project.tubes, VIDEO)
    actor = timed("read its actors", project.actors, VIDEO)[0]
    moved = [actor.track.with_box(5, (1, 1, 9, 9))]
    timed("move a box", track_edits.replace, project, VIDEO, [actor], moved)

    timed("dashboard", review_progress.dashboard, project)
    timed("teaching values", review_progress.review_priorities, project)
    timed("back up", backups.back_up, project.path)
    written = [
        timed(
            f"export {name}", exporting.export, project, folder / f"{name}{known.suffix}", name
        ).path
        for name, known in FORMATS.items()
    ]
    full, project = project, Project(empty)
    project.author = "another"
    for name, path in zip(FORMATS, written, strict=True):
        timed(f"import {name}", bring, path)
    span_edits.label_moments(project, moments[::2], "walk")
    timed("merge a project", bring, full.path, undo=False)
    timed("agreement", author_agreement.compare, project, project.author, full.author)
    full.close()
    project.close()
    return costs


def main():
    columns = []
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            columns.append(measure(Path(folder), scale))
    print(f"{'ms':40}{'usual':>9}{'ten times':>11}")
    for title, usual in columns[0].items():
        print(f"{title:40}{usual:9.1f}{columns[1][title]:11.1f}")


if __name__ == "__main__":
    main()
