"""The library panel, which is also the review queue."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QItemSelectionModel, QModelIndex, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QInputDialog, QLineEdit, QListView, QWidget

from app.controllers.proposals import ProposalScheduler
from app.dialogs.messages import choose
from app.panels.library.model import ClipList
from app.panels.library.rows import ClipRow
from app.state.session import Session
from app.widgets.basic import column, combo, having, row, text_label, toolbar
from app.widgets.fields import TypingGuard
from locate_core.project import clip_edits, span_edits
from locate_core.project.records import UNNAMED, Clip, Proposal, State
from locate_core.project.review_progress import review_priorities
from locate_core.text import counted

_MENU = (
    "done",
    "flag",
    "note",
    "favourite",
    "tag",
    "propose",
    "frame_rate",
    "up_axis",
    "map_rig",
    "relink",
    "remove_clips",
)
_SETTLE_MS = 600


class Library(QWidget):
    def __init__(
        self, session: Session, scheduler: ProposalScheduler, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self._session = session
        self.clips = clips = ClipList(session)
        self.filter = QLineEdit(
            placeholderText="Filter by name, note or tag", clearButtonEnabled=True
        )
        TypingGuard(self.filter)
        self.which, self.order = combo(clips.filters), combo(clips.orders)
        self.order.setToolTip(
            "Ctrl+Enter follows this order. As added, it picks what teaches the model most."
        )
        for signal in (self.filter.textChanged, self.which.activated, self.order.activated):
            signal.connect(self.arrange)
        self.list = having(QListView(), uniformItemSizes=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        self.list.setLayoutMode(QListView.LayoutMode.Batched)
        self.list.setBatchSize(2000)
        self.list.setModel(clips)
        self.list.setItemDelegate(ClipRow(clips, self))
        self.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.list.addActions([actions[name] for name in _MENU])
        self.list.pressed.connect(self._pressed)
        self.count = text_label(style="hint", wrap=False)
        bar = toolbar([actions["open_files"], actions["open_folder"]])
        bar.addWidget(self.filter)
        footer = row(self.count, None, toolbar([actions["dashboard"]]), margin=2)
        column(self, bar, row(self.which, self.order, margin=4), self.list, footer)

        self._following: Clip | None = None
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle.timeout.connect(
            lambda: session.jobs.run_in_thread(review_priorities, self._plan)
        )
        session.clip_changed.connect(self._highlight)
        for signal in (session.clip_changed, clips.modelReset, scheduler.indexed):
            signal.connect(lambda: self._settle.isActive() or self._settle.start())
        clips.modelReset.connect(self._highlight)
        clips.modelReset.connect(self._show_count)
        clips.touched.connect(self._show_count)
        clips.touched.connect(self.list.viewport().update)
        self._show_count()

    def arrange(self) -> None:
        self.clips.arrange(self.filter.text(), self.which.currentText(), self.order.currentText())

    def selected(self) -> list[Clip]:
        chosen = self.list.selectionModel().selection()
        ranges = map(chosen.at, range(chosen.count()))  # quick, however many rows they hold
        rows = sorted(row for part in ranges for row in range(part.top(), part.bottom() + 1))
        return [self.clips.clip(row) for row in rows] or [
            clip for clip in [self._session.clip] if clip
        ]

    def step(self, direction: int) -> None:
        row = self._row()
        row = 0 if row is None else row + direction
        if 0 <= row < len(self.clips.ids):
            self._session.open_clip(self.clips.clip(row))

    def finish_clip(self) -> None:
        """Mark the clip done and open the next. If proposals are unreviewed, it asks first."""
        clip, annotations = self._session.clip, self._session.annotations
        pending, labelled = annotations.proposals, {a.subject_id for a in annotations.labels}
        # Among labels, an unnamed movement that is left casts no doubt on any class.
        if clip and any(p.class_id != UNNAMED.id or p.subject_id not in labelled for p in pending):
            self._session.playback.set_playing(False)
            text = (
                f"{counted(len(pending), 'proposal')} still to review in this clip.\n\n"
                "Rejected, they teach the model that they are wrong. "
                "Left as they are, they teach it nothing."
            )
            answers = {
                "Leave them": partial(self._finish, clip, left=pending),
                "Reject them": partial(self._finish, clip, rejected=pending),
            }
            choose(self, "Finish the clip?", text, answers)
        elif clip:
            self._finish(clip, left=pending)

    def _finish(
        self, clip: Clip, left: Sequence[Proposal] = (), rejected: Sequence[Proposal] = ()
    ) -> None:
        session = self._session
        with session.history.grouped("Mark done"):
            ruled = not rejected or session.edit(span_edits.remove, rejected)
            finished = ruled and session.edit(clip_edits.set_done, clip.id, True, left)
        if finished:
            self._open_next()

    def _open_next(self) -> None:
        session = self._session
        waiting = self._waiting()
        planned = (clip for clip in waiting if self._following and clip.id == self._following.id)
        if following := next(planned, None) or self._best_of(waiting):
            session.open_clip(following)
        else:
            session.noticed.emit("Every clip here is done or flagged. Ctrl+E exports the labels")

    def toggle_state(self, state: State) -> None:
        clips = self.selected()
        already = all(clip.state == state for clip in clips)
        self._session.edit(
            clip_edits.set_state, [clip.id for clip in clips], State.NEW if already else state
        )

    def write_note(self) -> None:
        if clip := self._session.clip:
            note, given = QInputDialog.getMultiLineText(
                self, "Note", "Note on this clip:", clip.note
            )
            if given:
                self._session.edit(clip_edits.set_note, clip.id, note.strip())

    def remove_selected(self) -> None:
        clips, row = self.selected(), self._row() or 0
        gone = {clip.id for clip in clips}
        left = [clip_id for clip_id in self.clips.ids if clip_id not in gone]
        if self._session.edit(clip_edits.remove, list(gone)):
            removed = counted(len(clips), "clip")
            self._session.noticed.emit(
                f"Removed {removed} from the project, not the disk. Ctrl+Z undoes it"
            )
            if not self._session.clip and left:
                self._session.open_clip(self.clips.clips[left[min(row, len(left) - 1)]])

    def _waiting(self) -> list[Clip]:
        """The rows that are still to do, from the open one on and round again."""
        row = self._row() or 0
        ids = self.clips.ids
        open_id = self._session.clip and self._session.clip.id
        clips = (
            self.clips.clips[clip_id] for clip_id in ids[row:] + ids[:row] if clip_id != open_id
        )
        return [
            clip for clip in clips if clip.state in (State.NEW, State.IN_REVIEW) and not clip.error
        ]

    def _best_of(self, waiting: list[Clip]) -> Clip | None:
        if self.order.currentText() in ("As added", "Most to teach"):
            return max(waiting, key=lambda clip: self.clips.worth.get(clip.id, 0), default=None)
        return next(iter(waiting), None)

    def _plan(self, worth: dict[int, float]) -> None:
        """Choose the clip that Ctrl+Enter will open, and have it loaded by then."""
        self.clips.worth = worth
        self._following = self._best_of(self._waiting())
        if self._following:
            self._session.loader.prefetch(self._following)

    def _row(self) -> int | None:
        clip, ids = self._session.clip, self.clips.ids
        return ids.index(clip.id) if clip and clip.id in ids else None

    def _pressed(self, index: QModelIndex) -> None:
        if len(self.selected()) == 1 and index.row() != self._row():
            self._session.open_clip(self.selected()[0])

    def _highlight(self) -> None:
        if (row := self._row()) is not None:
            flag = QItemSelectionModel.SelectionFlag.ClearAndSelect
            self.list.selectionModel().setCurrentIndex(self.clips.index(row), flag)
        else:
            self.list.clearSelection()

    def _show_count(self) -> None:
        clips = self.clips.clips.values()
        states = Counter("unreadable" if clip.error else clip.state for clip in clips)
        parts = [f"{states[State.DONE]:,} of {len(clips):,} done"]
        parts += [
            f"{states[name]:,} {name}" for name in (State.FLAGGED, "unreadable") if states[name]
        ]
        if not self.clips.ids:
            parts = ["No clip passes the filter." if clips else "Drop files or folders here."]
        self.count.setText(" " + " · ".join(parts))
