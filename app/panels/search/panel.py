"""The search panel: a query or a collection, and its moments."""

from collections.abc import Mapping

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QAction, QDropEvent
from PySide6.QtWidgets import QInputDialog, QLineEdit, QWidget

from app.controllers.proposals import ProposalScheduler
from app.panels.search.dragging import DragOut
from app.panels.search.filters import FilterForm
from app.panels.search.searcher import Searcher
from app.panels.search.tiles import tile_for, told_apart
from app.state.media import clip_as_read_for
from app.state.session import Session
from app.widgets.basic import column, combo, text_label, toolbar
from app.widgets.fields import TypingGuard
from app.widgets.picker import Choice, pick
from app.widgets.theme import icon
from app.widgets.thumbnails import Thumbnails
from locate_core.errors import InputError
from locate_core.project import collection_edits, span_edits
from locate_core.project.records import Moment
from locate_core.project.store.edit import Edit
from locate_core.search.query import Answer, Filters
from locate_core.text import counted

_BUTTONS = (
    "good",
    "bad",
    "more_like",
    None,
    "hit_grid",
    "compare",
    None,
    "collect",
    "label_hits",
    "export_moments",
)
_MENU = ("favourite", "tag", "uncollect", "rename_collection", "remove_collection")
_HINT = (
    "Try “kick”, “run then jump”, “turn 180” or “a person sits down slowly”. For more like "
    "something, select a span and press Ctrl+L, or drop a take on the box."
)


class _QueryField(QLineEdit):
    """A file that is dropped here is the example, and does not join the project."""

    dropped = Signal(str)

    def dropEvent(self, event: QDropEvent) -> None:
        files = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        if not files:
            super().dropEvent(event)
            return
        event.setDropAction(Qt.DropAction.CopyAction)  # A move would have the source delete it.
        event.accept()
        self.setText(files[0])
        self.dropped.emit(files[0])


class Search(QWidget):
    def __init__(
        self, session: Session, scheduler: ProposalScheduler, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self._session, self._queue = session, scheduler.takes
        self.searcher = Searcher(session, scheduler)
        self.moments: list[Moment] = []  # as shown, and so as trimmed
        self._answer = Answer([], "")
        self._trims: dict[Moment, Moment] = {}
        self._playing = -1

        self.field = _QueryField(placeholderText="Search the takes", clearButtonEnabled=True)
        self.field.dropped.connect(self.searcher.ask)
        TypingGuard(self.field, lambda: self.searcher.ask(self.field.text().strip()))
        self.form, self.reading, self.grid = FilterForm(), text_label(style="hint"), Thumbnails()
        self.form.hide()
        self.reading.setMargin(4)
        self.collections = combo({})
        top, bottom = toolbar([]), toolbar(actions[name] if name else None for name in _BUTTONS)
        top.addWidget(self.field)
        self.filtering = top.addAction(icon("filter-outline"), "Filters")
        self.filtering.setCheckable(True)
        self.filtering.toggled.connect(self._filter)
        column(
            self, top, self.form, self.reading, self.grid, self.collections, bottom
        ).setStretchFactor(self.grid, 1)
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.grid.addActions([actions[name] for name in (*_BUTTONS, *_MENU) if name])

        self.drag_out = DragOut(self.grid, session, self.chosen, self.words)
        self.form.changed.connect(self._filter)
        self.searcher.answered.connect(self._answered)
        self.grid.pressed.connect(self._pressed)
        self.collections.activated.connect(self._show)
        session.selection.moment_trimmed.connect(self._trimmed)
        session.edited.connect(self._edited)
        scheduler.indexed.connect(self._indexed)
        self._answered(self._answer)

    @property
    def collection_id(self) -> int | None:
        return self.collections.currentData()

    def chosen(self) -> list[Moment]:
        """The selected moments or, if none is, all of them but the weak hits."""
        hits = () if self.collection_id else self._answer.hits
        sure = [moment for moment, hit in zip(self.moments, hits, strict=False) if not hit.weak]
        return [self.moments[row] for row in self.grid.rows()] or sure or self.moments

    def words(self) -> str:
        """What the moments on show are known by: the sentence searched for, or their collection."""
        named = (c.name for c in self._session.project.collections() if c.id == self.collection_id)
        query = self.searcher.query
        return next(named, query if isinstance(query, str) else "")

    def wanted(self) -> list[Moment]:
        """What to export or collect: the selection in the timeline, if there is one."""
        session, extent = self._session, self._session.selection.extent_s()
        if session.selection.spans and session.clip and session.take and extent:
            return [
                Moment(session.clip.id, *extent, subject_id=session.selection.spans[-1].subject_id)
            ]
        if not self.moments:
            raise InputError("Search for something, or select a span, first")
        return self.chosen()

    def step(self, direction: int) -> None:
        if self.moments:
            self.open((max(self._playing, -(direction > 0)) + direction) % len(self.moments))

    def open(self, row: int) -> None:
        self.grid.choose(row)
        self._play(row)

    def more_like(self) -> None:
        """The marked stretch, or else the selection, or else the moment that is playing."""
        session, mark_s = self._session, self._session.selection.mark_s
        marked = mark_s is not None and sorted((mark_s, session.playback.frame_end_s))
        subject = session.selection.subject
        if not (subject and session.take and (extent := marked or session.selection.extent_s())):
            raise InputError("Select a span, or press I and move to the end of a stretch, first")
        self.field.clear()
        session.selection.set_mark(None)
        self.searcher.ask(Moment(subject.clip_id, extent[0], extent[1], subject_id=subject.id))

    def judge(self, *, good: bool) -> None:
        if self.collection_id or not self.grid.rows():
            raise InputError("Click a hit first")
        self.searcher.mark([_plain(self._answer.hits[row]) for row in self.grid.rows()], good=good)

    def label(self, name: str) -> None:
        moments = [m for m in self.chosen() if self.searcher.marks.get(_plain(m), True)]
        if self._session.edit(span_edits.label_moments, moments, name):
            self._session.noticed.emit(f"Labelled {counted(len(moments), 'moment')} as {name}")

    def collect(self) -> None:
        moments, session = self.wanted(), self._session

        def chosen(which: int | str) -> None:
            if isinstance(which, str):
                session.edit(collection_edits.create, which, moments)
            else:
                session.edit(collection_edits.add_moments, which, moments)

        choices: list[Choice[int | str]] = [
            Choice(c.name, c.id, aside=str(c.count)) for c in session.project.collections()
        ]
        prompt = f"Add {counted(len(moments), 'moment')} to a collection: pick one, or type a name"
        pick(self, prompt, choices, chosen, lambda name: Choice(name, name, icon("plus"), "new"))

    def uncollect(self) -> None:
        self._session.edit(
            collection_edits.remove_moments, [self.moments[row].id for row in self.grid.rows()]
        )

    def rename_collection(self) -> None:
        name, given = QInputDialog.getText(self, "Rename collection", "Name:")
        if given and self.collection_id:
            self._session.edit(collection_edits.rename, self.collection_id, name)

    def remove_collection(self) -> None:
        if self.collection_id:
            self._session.edit(collection_edits.remove, self.collection_id)

    def _filter(self) -> None:
        """Filters apply only while they can be seen."""
        self.form.setVisible(self.filtering.isChecked())
        try:
            self.searcher.filters = self.form.filters() if self.filtering.isChecked() else Filters()
        except InputError as error:
            self.reading.setText(error.cause)
        else:
            self.searcher.ask_again()

    def _indexed(self) -> None:
        """Hits that arrive late must not move the ones that the user is looking through."""
        if (
            self.searcher.query
            and not self.collection_id
            and not self.grid.rows()
            and not self._queue.remaining
        ):
            self.searcher.ask_again()

    def _answered(self, answer: Answer) -> None:
        self._answer = answer
        self._list_collections(None)
        self._show()

    def _edited(self, edit: Edit) -> None:
        if edit.tables() & {"collections", "moments"}:
            self._list_collections(self.collection_id)
            if self.collection_id or self.moments != self._hits():
                self._show(keep=len(edit.changes) == 1 and edit.title == "Trim moment")

    def _list_collections(self, chosen: int | None) -> None:
        self.collections.clear()
        self.collections.addItem("Hits", None)
        for collection in self._session.project.collections():
            self.collections.addItem(f"{collection.name} ({collection.count})", collection.id)
        self.collections.setCurrentIndex(max(0, self.collections.findData(chosen)))
        self.collections.setVisible(self.collections.count() > 1)

    def _hits(self) -> list[Moment]:
        return [self._trims.get(_plain(hit), hit) for hit in self._answer.hits]

    def _show(self, *_: object, keep: bool = False) -> None:
        project, answer = self._session.project, self._answer
        self.moments = project.moments(self.collection_id) if self.collection_id else self._hits()
        clips = [clip_as_read_for(project, moment) for moment in self.moments]
        if not all(clips):
            self.searcher.ask_again()
            return
        marks = [
            self.searcher.marks.get(_plain(m))
            for m in (self.moments if self.collection_id else answer.hits)
        ]
        shown = zip(clips, self.moments, marks, strict=True)
        self.grid.set_tiles(told_apart([tile_for(c, m, good) for c, m, good in shown if c]))
        self._playing = self._playing if keep else -1
        self.grid.choose(self._playing)
        self.reading.setText(self._caption())

    def _caption(self) -> str:
        if self.collection_id:
            return counted(len(self.moments), "moment")
        if not self.searcher.query:
            return _HINT
        reading, waiting = self._answer.reading, self._queue.remaining
        parts = [
            reading and f"Read as: {reading}.",
            self._answer.note,
            f"{counted(waiting, 'take')} still to index." if waiting else "",
        ]
        return " ".join(filter(None, parts))

    def _pressed(self, index: QModelIndex) -> None:
        if self.grid.rows() == [index.row()]:
            self._play(index.row())

    def _play(self, row: int) -> None:
        session, moment, self._playing = self._session, self.moments[row], row

        def loop() -> None:
            if subject := session.annotations.subjects.get(moment.subject_id):
                session.selection.select_subject(subject)
            session.selection.set_moment(moment)
            session.playback.play_loop((moment.start_s, moment.end_s))

        session.reveal(moment.clip_id, loop)

    def _trimmed(self, moment: Moment) -> None:
        if moment.id:
            self._session.edit(collection_edits.retime, moment.id, moment.start_s, moment.end_s)
        elif self._playing >= 0 and not self.collection_id:
            self._trims[_plain(self._answer.hits[self._playing])] = moment
            self._show(keep=True)


def _plain(moment: Moment) -> Moment:
    """Without its score, which changes as marks refine the list."""
    return Moment(moment.clip_id, moment.start_s, moment.end_s, subject_id=moment.subject_id)
