"""A seeded random walk through the real window, over mocap and video.

To walk further, or on other seeds: `WALK_SEEDS=1,2,3 WALK_STEPS=1000 pytest THIS_FILE`.
"""

import os
import random
import shutil

import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QApplication, QInputDialog, QMessageBox

from app.dialogs.importing import ImportDialog
from locate_core.labels.scheme import READY_MADE
from locate_core.labels.span import Span
from locate_core.labels.tracks import Track
from locate_core.project import backups, label_edits, scheme_edits
from locate_core.project.project import Project
from locate_core.project.records import ProposalSet
from locate_core.scan import scan
from tests.app.driver import PLAIN
from tests.project.studio import duet
from tests.synthetic import acted, save_take
from tests.video.clips import write_clip

SEEDS = [int(seed) for seed in os.environ.get("WALK_SEEDS", "0").split(",")]
STEPS = int(os.environ.get("WALK_STEPS", "400"))
SHIFT = Qt.KeyboardModifier.ShiftModifier
KEYS = """Tab Tab Shift+Tab Return Return Shift+Return Del Del Up Down Down Esc Ctrl+A I I O R 1 2 3
    [ ] Alt+Left Alt+Right S S M M K A X P Ctrl+Right Ctrl+Left Left Right Shift+Left Shift+Right
    Shift+Right Home End Space L + - 0 ; ' ! Ctrl+Return PgUp PgDown PgDown Ctrl+Z Ctrl+Z
    Ctrl+Shift+Z F5 Ctrl+C Ctrl+V Ctrl+V Ctrl+K Ctrl+K Shift+P V Q E 4 6 8""".split()  # noqa: SIM905
COMMANDS = ["remove the class", "merge the class", "remove from the project", "marked done"]


@pytest.fixture
def projects(cli, sample, tmp_path):
    """Two projects, in which the same ids stand for different clips."""
    media = tmp_path / "media"
    save_take(media / "take.npz", acted(0)[0])
    shutil.copy(sample, media / "sample.npz")
    videos = [write_clip(media / f"video{n}.mp4", 100) for n in range(2)]
    takes = [duet(media / "duet.bvh"), *sorted(media.glob("*.npz"))]
    paths = [tmp_path / "one.locate", tmp_path / "other.locate"]
    for path, files in zip(paths, (takes + videos, videos + takes), strict=True):
        cli("add", path, *files)
        with Project(path) as project:
            clip = next(clip for clip in project.clips() if clip.key == "video0")
            tubes = [
                Track.from_boxes(dict.fromkeys(range(x, 90), (x, 10, x + 30, 80)), 0.99).thinned()
                for x in (5, 40, 70)
            ]
            project.store_tubes(clip.id, scan(clip.path, clip.options)[0], "test", tubes)
            spans = [
                Span("walk", 0.4, 2, 0.8),
                Span("run", 1, 3, 0.3),
                Span("unnamed", 3, 3.6, 0.5),
            ]
            pair = next(clip for clip in project.clips() if clip.key == "duet")
            subjects = [*project.people(pair.id), *project.tubes(clip.id)[:2]]
            proposed = {subject.id: spans for subject in subjects}
            project.store_proposals(ProposalSet(pair.model, proposed))
            if path == paths[0]:
                scheme_edits.adopt(project, READY_MADE["Posture and gesture"])
                scheme_edits.add_actor(project, "Mia")
                for each in project.clips():
                    label_edits.add_text(project, each.id, project.tiers()[-1].id, "Hello", (1, 2))
        backups.back_up(path)
    return paths


def work_in(path):
    """All that people have done in a project, read through a connection of its own."""
    with Project(path) as project:
        clips = project.clips()
        return {
            "classes": project.classes(),
            "scheme": project.scheme(),
            "clips": [(clip.id, clip.key, clip.state, clip.note) for clip in clips],
            "labels": [project.labels(clip.id) for clip in clips],
            "actors": [project.actors(clip.id) for clip in clips],
            "reviews": project.reviews(),
        }


def assert_screen_equals_disk(user):
    workspace, session = user.workspace, user.session
    layout, listed = workspace.timeline.view.lanes.layout, workspace.classes.list
    with Project(session.project.path) as project:
        names = [listed.item(row).text() for row in range(listed.count())]
        assert names == [action.name for action in project.classes()]
        assert list(workspace.library.clips.clips.values()) == project.clips()
        if not session.media:
            assert not layout.items
            return
        clip_id = session.clip.id
        assert session.clip == project.clip(clip_id)
        shown = filter(session.annotations.confidence.shows, project.proposals(clip_id))
        assert set(layout.items) == {*project.labels(clip_id), *shown}
        assert set(session.selection.spans) <= set(layout.items)
        lanes = {lane.subject for lane in layout.lanes}
        assert lanes == set(project.subjects(clip_id))
        assert session.selection.subject in lanes
        assert set(session.selection.tracks) <= lanes


class Walker:
    def __init__(self, user, projects, seed):
        self.user, self.projects, self.random = user, projects, random.Random(seed)
        self.folder, self.log = projects[0].parent, []
        self.typist = QTimer(interval=20, timeout=self.type_text)
        self.typist.start()
        self.begin()

    def type_text(self):
        """A question for a text label blocks until it is answered."""
        if isinstance(box := QApplication.activeModalWidget(), QInputDialog):
            box.setTextValue("Some words")
            box.accept()

    def begin(self):
        self.start, self.errors = work_in(self.user.session.project.path), []
        self.user.session.failed.connect(self.errors.append)

    def step(self):
        moves = {
            self.key: 60,
            self.drag_in_timeline: 14,
            self.click_in_timeline: 8,
            self.drag_in_picture: 10,
            self.click_in_library: 3,
            self.command: 1.5,
            self.import_labels: 1,
            self.back_up: 1,
            self.restore: 1,
            self.switch_project: 0.5,
        }
        [move] = self.random.choices(list(moves), list(moves.values()))
        self.log.append(move.__name__)
        move()
        self.answer()
        self.check()

    def check(self):
        self.user.idle()
        assert not [error for error in self.errors if error.path or "else" in error.cause]
        assert_screen_equals_disk(self.user)

    def answer(self):
        """Whatever picker or question has opened."""
        if QApplication.activePopupWidget():
            self.user.press(*self.random.choice([["Esc"], ["Return"], ["Down", "Return"]]))
        if picker := QApplication.activePopupWidget():  # It had nothing to offer.
            picker.close()
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            assert box.icon() == QMessageBox.Icon.Question, box.text()
            self.random.choice(box.buttons()).click()
        self.user.activate()

    def key(self):
        self.log.append(key := self.random.choice(KEYS))
        self.user.press(key)

    def command(self):
        self.log.append(title := self.random.choice(COMMANDS))
        self.user.run(title)

    def point_in(self, widget):
        return QPoint(self.random.randrange(widget.width()), self.random.randrange(widget.height()))

    def point_in_timeline(self):
        """Mostly on a span, or on one of its edges."""
        items = self.user.workspace.timeline.view.lanes.layout.items
        if not items or self.random.random() < 0.4:
            return self.point_in(self.user.lanes)
        item = self.random.choice(items)
        times = item.start_s, (item.start_s + item.end_s) / 2, item.end_s
        return self.user.on_span(item, self.random.choice(times))

    def drag(self, widget, start):
        """A third of them are interrupted by a key."""
        keys = [self.random.choice(KEYS)] if self.random.random() < 1 / 3 else []
        modifiers = self.random.choice([PLAIN] * 5 + [SHIFT])
        self.log += keys
        self.user.drag(widget, start, self.point_in(widget), modifiers, keys)

    def drag_in_timeline(self):
        self.drag(self.user.lanes, self.point_in_timeline())

    def click_in_timeline(self):
        modifiers = self.random.choice([PLAIN, SHIFT])
        self.user.click(self.user.lanes, self.point_in_timeline(), modifiers)

    def drag_in_picture(self):
        if (view := self.user.workspace.video_view).isVisible():
            self.drag(view, self.point_in(view))

    def click_in_library(self):
        library = self.user.workspace.library
        if library.clips.ids:
            self.user.click_row(library.list, self.random.randrange(len(library.clips.ids)))

    def import_labels(self):
        rows = [
            f"{clip},{self.random.choice(['walk', 'wave'])},{start_s},{start_s + 0.8}"
            for clip in self.random.sample(["take", "duet (person 2)", "video0", "video1"], 2)
            for start_s in self.random.sample(range(3), 2)
        ]
        (path := self.folder / "labels.csv").write_text("\n".join(["clip,label,start,end", *rows]))
        self.user.drop(path)
        dialog = self.user.dialog(ImportDialog)
        dialog.accept() if dialog.go.isEnabled() else dialog.reject()

    def back_up(self):
        self.user.workspace.backups.back_up()

    def restore(self):
        self.user.run("restore")

    def switch_project(self):
        self.undo_and_redo_everything()
        path = self.user.session.project.path
        self.user.open_project(next(other for other in self.projects if other != path))
        self.begin()

    def undo_and_redo_everything(self):
        if self.user.workspace.coder.live:  # Its running states would become labels on the way.
            self.user.press("Ctrl+K")
        history, path = self.user.session.history, self.user.session.project.path
        end, steps = work_in(path), history.index()
        self.user.press(*["Ctrl+Z"] * steps)
        self.check()
        assert work_in(path) == self.start
        self.user.press(*["Ctrl+Shift+Z"] * steps)
        self.check()
        assert work_in(path) == end


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_walk_raises_nothing_shows_the_disk_and_can_be_undone(studio, projects, seed):
    walker = Walker(studio(projects[0]).loaded(), projects, seed)
    try:
        for step in range(STEPS):
            walker.step()
            if step == STEPS // 2:
                walker.switch_project()
        walker.undo_and_redo_everything()
    finally:
        walker.typist.stop()
        print("The last moves:", *walker.log[-40:])
