"""How long each action takes in the window, and the longest that it holds the window's thread.

xvfb-run -a -s "-screen 0 1366x768x24" python -m benchmarks.window
"""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from app.jobs.threads import ThreadRunner
from app.start import open_window
from app.widgets.theme import apply_theme
from benchmarks.data import cmu_takes, unpack_cmu
from locate_core.labels.span import Span
from locate_core.locate.text_model import text_model
from locate_core.motion.library import find_takes
from locate_core.project import class_edits, clip_edits, span_edits
from locate_core.project.project import Project
from locate_core.project.records import Moment, ProposalSet
from locate_core.scan import scan
from locate_core.search.store import entries, serials, store_entries

SIZES = {"usual": (2_000, 1_000, 50), "ten times": (20_000, 10_000, 500)}  # clips, spans, classes


def build(folder, clips, spans, classes):
    """One long take with the spans, and the CMU validation takes over and over for the rest."""
    path = folder / "work.locate"
    unpack_cmu(folder / "takes", "validation")
    joints = np.concatenate([motion.joints for _, motion in cmu_takes("validation")])
    np.savez(folder / "long.npz", joints=joints[: 10 * spans], fps=30.0)
    subprocess.run(
        [sys.executable, "-m", "locate_core", "add", path, folder / "long.npz", folder / "takes"],
        check=True,
    )
    with Project(path) as project:
        long, *known = project.clips()
        indexed = list(entries(project, serials(project, model := text_model("default"))).values())[
            1:
        ]
        scans = [scan(c.path, c.options)[0] for c in known]
        (folder / "copies").mkdir()
        for number in range(clips - len(known) - 1):
            (folder / "copies" / f"{number:05}.npz").hardlink_to(known[number % len(known)].path)
        ids = clip_edits.add(project, find_takes([folder / "copies"]))
        read = {clip_id: scans[n % len(known)] for n, clip_id in enumerate(ids)}
        project.store_scans(read)
        project.store_proposals(ProposalSet(model.identity, dict.fromkeys(ids, ())))
        copied = {clip_id: [indexed[n % len(known)]] for n, clip_id in enumerate(ids)}
        store_entries(project, model.identity, read, copied)
        for number in range(classes):
            class_edits.add(project, f"class {number}")
            moments = [
                Moment(long.id, n / 3, n / 3 + 0.3) for n in range(number, spans // 2, classes)
            ]
            span_edits.label_moments(project, moments, f"class {number}")
        guesses = [Span("walk", n / 3, n / 3 + 0.3, 0.9) for n in range(spans // 2, spans)]
        project.store_proposals(ProposalSet(model.identity, {long.id: guesses}))
    return path


def timed(window, act):
    """Milliseconds until all is quiet again, and those of the longest hold."""
    began = time.perf_counter()
    act()
    holds, threads = [time.perf_counter() - began], window.findChildren(ThreadRunner)
    while len(holds) < 4 or any(thread.busy for thread in threads):
        turn, cpu = time.perf_counter(), time.thread_time()
        QApplication.processEvents()
        holds.append(time.perf_counter() - turn)
        if time.thread_time() - cpu < 0.001:
            time.sleep(0.001)
    return 1000 * (time.perf_counter() - began), 1000 * max(holds)


def steps(workspace, folder):
    run, session = (lambda name: workspace.commands[name].trigger), workspace.session

    def search():
        workspace.bring_up(workspace.search)
        workspace.search.searcher.ask("run then jump")

    def finish():
        run("finish")()
        if question := QApplication.activeModalWidget():
            question.defaultButton().click()

    return {
        "scrub": lambda: workspace.playback.seek(workspace.playback.clock.frames // 2),
        "zoom": run("zoom_in"),
        "next proposal": lambda: (run("next_proposal")(), workspace.playback.set_playing(False)),
        "accept": run("accept"),
        "reject": run("remove"),
        "add a label": lambda: workspace.spans.add("walk", 1, 2),
        "relabel": run("class_2"),
        "undo": run("undo"),
        "accept all": run("accept_all"),
        "undo that": run("undo"),
        "rename a class": lambda: session.edit(class_edits.rename, 1, "stroll"),
        "filter the library": lambda: workspace.library.filter.setText("1"),
        "clear the filter": workspace.library.filter.clear,
        "next clip": run("next_clip"),
        "done, open the next": finish,
        "back to the long take": lambda: session.open_clip(session.project.clip(1)),
        "first search": search,
        "another search": lambda: workspace.search.searcher.ask("kick"),
        "export": lambda: workspace.exchange.export(folder / "labels.csv", None),
        "preview an import": lambda: workspace.exchange.preview(folder / "labels.csv"),
    }


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


def main():
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
    apply_theme(QApplication([]))
    for name, size in SIZES.items():
        with TemporaryDirectory() as folder:
            window = open_window([build(Path(folder), *size)], Path(folder))
            workspace = window.workspace
            print(f"{name}: {size[0]:,} clips, {size[1]:,} spans, {size[2]} classes")
            for title, act in {"open": window.show, **steps(workspace, Path(folder))}.items():
                print("  {}: {:.0f} ms, held {:.0f}".format(title, *timed(window, act)))
            if name == "usual":
                used = []
                for _ in range(1000):
                    workspace.library.step(1)
                    while not workspace.session.media:
                        QApplication.processEvents()
                        time.sleep(0.001)
                    used.append(resident_mb())
                print(
                    f"  memory after 100 clip switches {used[99]:.0f} MB, after 1,000 {used[-1]:.0f} MB"
                )
            window.close()


if __name__ == "__main__":
    main()
