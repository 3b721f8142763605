"""Naming many actors, or whole scenes, at once."""

from collections import Counter
from functools import partial

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QSpinBox, QWidget

from app.jobs import video_tasks as tasks
from app.jobs.runner import close_runners
from app.panels.labels.classes import ask_class
from app.state.session import Session
from app.widgets.basic import button, column, combo, fill_table, having, row, table, text_label
from app.widgets.thumbnails import FRAME_S, SIZE, Thumbnails, Tile
from locate_core.errors import InputError
from locate_core.project import span_edits, track_edits
from locate_core.project.records import Moment
from locate_core.training.runs import Run
from locate_core.video import Picture, open_video
from locate_core.workflows.actor_examples import ActorExample, actor_examples

_SHOWN_S = 2


class NamingDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self.setWindowTitle("Name actions")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(900, 520)
        self.groups: list[
            tuple[str, list[ActorExample]]
        ] = []  # each with its suggested name, or ""
        self.scenes = combo({"Actors": False, "Whole scenes": True})
        self.scenes.setMinimumContentsLength(12)
        self.count = having(QSpinBox(), minimum=1, maximum=500, value=5, suffix=" groups")
        self.group = button("Group", lambda: self._find(suggesting=False), "shape-outline")
        self.suggest = button("Suggest labels", lambda: self._find(suggesting=True), "auto-fix")
        self.list, self.grid = table("Group", "Size"), Thumbnails()
        self.list.setFixedWidth(220)
        self.list.currentItemChanged.connect(self._show_group)
        self.grid.doubleClicked.connect(self._open)
        self.name = button("Name…", self._ask_name, "tag-outline")
        self.agree = button("Accept", self._agree, "check")
        self.hint = text_label(
            "Group the videos' actors by what they do, then name a group at once.", "hint"
        )
        middle = row(self.list, self.grid)
        top = row(self.scenes, self.count, self.group, None, self.suggest)
        column(
            self, top, middle, row(self.hint, self.agree, self.name), margin=10
        ).setStretchFactor(middle, 1)
        self.finished.connect(lambda: close_runners(self))
        self._show_group()

    def _find(self, *, suggesting: bool) -> None:
        session, scenes = self._session, bool(self.scenes.currentData())

        def start(found: list[ActorExample]) -> None:
            if not found:
                raise InputError("There is nothing to name yet. Open some videos and press Propose")
            saved = session.models.actor_run("scene-head" if scenes else "actor-head")
            task = (
                partial(
                    tasks.suggest,
                    found,
                    saved and Run(saved).weights,
                    session.preferences.weights_folder,
                )
                if suggesting
                else partial(
                    tasks.group, found, self.count.value(), session.preferences.weights_folder
                )
            )
            self.hint.setText("Looking at the actions…")
            session.jobs.run_in_process(
                "Looking at the actions", task, partial(self._grouped, found), self
            )

        session.jobs.run_in_thread(partial(actor_examples, scenes=scenes), start, self)

    def _grouped(self, found: list[ActorExample], groups: list[tuple[str, list[int]]]) -> None:
        self.groups = [(name, [found[index] for index in members]) for name, members in groups]
        self._list(0)

    def _list(self, place: int) -> None:
        self.groups = [group for group in self.groups if group[1]]

        def title(number: int, name: str, members: list[ActorExample]) -> str:
            named = Counter(subject.label for subject in members if subject.label).most_common(1)
            return (
                f"{name}?"
                if name
                else f"Group {number}" + "".join(f": {n} {label}" for label, n in named)
            )

        fill_table(
            self.list,
            [(title(number, *group), len(group[1])) for number, group in enumerate(self.groups, 1)],
        )
        self.list.setCurrentIndex(self.list.model().index(min(place, len(self.groups) - 1), 0))
        self.hint.setText(
            "Select some to name only those. Labels that are there stay."
            if self.groups
            else "Nothing is left to name."
        )
        self._show_group()

    def _current(self) -> tuple[str, list[ActorExample]]:
        return self.groups[self.list.currentIndex().row()] if self.groups else ("", [])

    def _show_group(self) -> None:
        name, members = self._current()
        tiles = [
            Tile(
                (s.clip.path, s.item and s.item.track.keyframes),
                s.clip.key,
                s.label,
                partial(_pictures, s),
            )
            for s in members
        ]
        self.grid.set_tiles(tiles)
        self.name.setEnabled(bool(members))
        self.agree.setVisible(bool(name))

    def _ask_name(self) -> None:
        ask_class(self, self._session, self.give_name)

    def _agree(self) -> None:
        self.give_name(self._current()[0])

    def give_name(self, name: str) -> None:
        session, members = self._session, self._current()[1]
        named = [members[row] for row in self.grid.rows()] or list(members)
        changed = named if self.grid.rows() and named[0].item else [s for s in named if not s.label]
        if items := [subject.item for subject in changed if subject.item]:
            edit = session.edit(track_edits.label, items, name)
        else:
            clips = (session.project.clip(subject.clip.id) for subject in changed)
            edit = session.edit(
                span_edits.label_moments,
                [Moment(c.id, 0, c.duration_s) for c in clips if c and c.duration_s],
                name,
            )
        if edit:
            members[:] = [subject for subject in members if subject not in named]
            self._list(self.list.currentIndex().row())

    def _open(self) -> None:
        for place in self.grid.rows()[:1]:
            self._session.reveal(
                self._current()[1][place].clip.id, lambda: self._session.playback.set_playing(True)
            )


def _pictures(subject: ActorExample, moving: bool) -> list[Picture]:
    """The middle of the longest time that the actor is seen, cropped round them."""
    with open_video(subject.clip.path, subject.clip.options.fps) as video:
        track = subject.item.track if subject.item else None
        first, stop = max(
            track.runs(video.frames) if track else [],
            key=lambda r: r[1] - r[0],
            default=(0, video.frames),
        )
        middle, reach = (first + stop) // 2, round(video.fps * _SHOWN_S / 2) * moving
        frames = range(
            max(first, middle - reach),
            min(stop, middle + reach + 1),
            max(1, round(video.fps * FRAME_S)),
        )
        box = np.reshape(
            (track and track.box_at(middle)) or (0, 0, video.width, video.height), (2, 2)
        )
        half = np.multiply(SIZE, 0.6 * np.max((box[1] - box[0]) / SIZE))
        corners = np.clip([box.mean(0) - half, box.mean(0) + half], 0, (video.width, video.height))
        crops = [
            Image.fromarray(picture).crop(corners.ravel().tolist())
            for picture in video.pictures_at(frames)
        ]
    for crop in crops:
        crop.thumbnail(SIZE)
    return [np.asarray(crop) for crop in crops]
