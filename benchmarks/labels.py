"""The longest that the table and the timeline hold the window, with 100,000 labels on 50 tiers.

xvfb-run -a -s "-screen 0 1366x768x24" python -m benchmarks.labels

Every label is in the one open clip, an hour long. Times are CPU time of the window's thread.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from app.jobs.threads import ThreadRunner
from app.panels.table.panel import LabelTable
from app.start import open_window
from app.widgets.theme import apply_theme
from locate_core.labels.scheme import ClassSpec, Scheme, TierSpec
from locate_core.motion.library import find_takes
from locate_core.project import clip_edits, scheme_edits
from locate_core.project.project import Project
from tests.video.claps import FPS
from tests.video.clips import write_clip

LABELS, TIERS, SECONDS = 100_000, 50, 3600


def build(folder):
    video = write_clip(folder / "hour.mkv", times_s=np.arange(0, SECONDS, 10), size=(64, 48))
    tiers = tuple(TierSpec(f"Tier {n}", exclusive=True) for n in range(TIERS))
    classes = tuple(ClassSpec(f"class {n}", tier=f"Tier {n % TIERS}") for n in range(4 * TIERS))
    with Project(folder / "study.locate", create=True) as project:
        clip_edits.add(project, find_takes([video], videos=True))
        scheme_edits.adopt(project, Scheme(tiers, classes), instead=True)
        ids, step_s = [action.id for action in project.classes()], SECONDS * TIERS / LABELS
        starts_s = np.arange(LABELS) // TIERS * step_s + np.arange(LABELS) % TIERS / FPS / 10
        with project.database.transaction():
            project.database.insert_many(
                """INSERT INTO labels (clip_id, subject_id, class_id, start_s, end_s, author, version)
                VALUES (1, 1, ?, ?, ?, ?, ?)""",
                (
                    (ids[n % len(ids)], start_s, start_s + 0.8 * step_s, project.author, n)
                    for n, start_s in enumerate(starts_s.tolist())
                ),
            )
    return project.path


def held_ms(window, act):
    """The longest turn of the event loop, until the threads and the table's timer are at rest."""
    turns_s, calm_since = [], time.monotonic()
    step = act
    while time.monotonic() < calm_since + 0.3:
        before_s = time.thread_time()
        step()
        turns_s.append(time.thread_time() - before_s)
        step = QApplication.processEvents
        time.sleep(0.005)
        if turns_s[-1] > 0.005 or any(r.busy for r in window.findChildren(ThreadRunner)):
            calm_since = time.monotonic()
    return 1000 * max(turns_s)


def steps(workspace):
    view = workspace.timeline.view

    def run(name):
        return workspace.commands[name].trigger

    def table():
        return workspace.findChild(LabelTable)

    return {
        "scrub": lambda: workspace.playback.seek_time(SECONDS / 2),
        "scroll the lanes": lambda: view.scroll.setValue(400),
        "zoom to 5 minutes": lambda: view.show_range(1700, 2000),
        "zoom to 1 minute": lambda: view.show_range(1780, 1840),
        "next label": run("next_label"),
        "relabel": run("class_2"),
        "delete": run("remove"),
        "undo": run("undo"),
        "add a label": lambda: workspace.spans.add("class 7", 1800, 1810),
        "show the whole clip": run("zoom_fit"),
        "open the table": run("all_labels"),
        "sort": lambda: table().view.sortByColumn(3, Qt.SortOrder.DescendingOrder),
        "go to the last row": lambda: table().view.scrollToBottom(),
        "select all rows": lambda: table().view.selectAll(),
        "filter": lambda: table().filter.setText("class 17"),
    }


def main():
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    apply_theme(QApplication([]))
    with TemporaryDirectory() as folder:
        window = open_window([build(Path(folder))], Path(folder))
        workspace = window.workspace
        held_ms(window, window.show)
        assert len(workspace.session.annotations.labels) == LABELS

        def reopen():
            workspace.session.open_clip(workspace.session.clip)

        for title, act in {"open the clip": reopen, **steps(workspace)}.items():
            print(f"{title}: {held_ms(window, act):.0f} ms", flush=True)
        window.close()


if __name__ == "__main__":
    main()
