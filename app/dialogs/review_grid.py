"""Reviewing across the whole library: a page of moments, all playing, confirmed in one step."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QHBoxLayout, QWidget

from app.controllers.decks import COLUMNS, ROWS, Deck, GroupDeck, HitDeck, LabelDeck, ProposalDeck
from app.panels.labels.classes import ask_class
from app.panels.search.tiles import tile_for
from app.state.media import clip_as_read_for
from app.state.session import Session
from app.widgets.basic import button, column, combo, having, row, text_label
from app.widgets.playing_grid import PlayingGrid
from app.widgets.thumbnails import Tile
from locate_core.motion.library import Kind
from locate_core.project import class_edits
from locate_core.project.project import Project
from locate_core.project.records import ActionClass, Item, Moment, Proposal
from locate_core.project.store.names import tidy

_KINDS = {"Proposals, best first": ProposalDeck, "Labels, most doubtful first": LabelDeck}


class ReviewGrid(QDialog):
    def __init__(self, parent: QWidget, session: Session, title: str, deck: Deck) -> None:
        super().__init__(parent)
        self._session, self._number, self._loads = session, 0, 0
        self.items: Sequence[Item] = ()
        self.loading = False
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(parent.width() - 30, parent.height() - 40)
        self.grid, self._hint = PlayingGrid(COLUMNS, ROWS, strikes=True), text_label(style="hint")
        self._confirm = button("", self.confirm, "check-all")
        back, skip = button("Back", partial(self.turn, -1)), button("Skip", partial(self.turn, 1))
        self._bar = row(self._hint, back, skip, self._confirm)
        column(self, self._bar, self.grid, margin=8).setStretchFactor(self.grid, 1)
        self.grid.doubleClicked.connect(self._open)
        acts: dict[str, Callable[[], object]] = {
            "Return; Enter": self.confirm,
            "PgDown": partial(self.turn, 1),
            "PgUp": partial(self.turn, -1),
            "Ctrl+Z": self._undo,
        }
        for keys, act in acts.items():
            shortcut = QShortcut(self)
            shortcut.setKeys(QKeySequence.listFromString(keys))
            shortcut.setAutoRepeat(False)
            shortcut.activated.connect(session.guarded(act))
        self.show_deck(deck)
        self.grid.setFocus()

    def show_deck(self, deck: Deck) -> None:
        self._deck, self._number = deck, 0
        self._confirmed: list[
            tuple[int, int]
        ] = []  # pages, and the undo history's place after each
        self._confirm.setText(f"{deck.verb} (Enter)")
        self.turn(0)

    def turn(self, pages: int) -> None:
        self._number = max(0, self._number + (pages if self.items else min(pages, 0)))
        self._loads += 1
        self._show(0, ([], []))
        self._session.jobs.run_in_thread(
            partial(_load, self._deck, self._number), partial(self._show, self._loads), owner=self
        )

    def _show(self, load: int, page: tuple[Sequence[Item], Sequence[Tile]]) -> None:
        """Load 0 empties the grid, so that Enter cannot confirm a page twice."""
        if load in (0, self._loads):
            self.items, self.loading = page[0], not load
            self.grid.set_tiles(page[1])
            self._confirm.setEnabled(bool(self.items))
            idle = "Looking…" if self.loading else "Nothing more to review here."
            self._hint.setText(
                f"Page {self._number + 1}. {self._deck.hint}" if self.items else idle
            )

    def confirm(self) -> None:
        struck = [self.items[number] for number in self.grid.rows()]
        kept = [item for item in self.items if item not in struck]

        def act(name: str = "") -> None:
            history = self._session.history
            before, pages = history.index(), self._deck.confirm(kept, struck, name)
            if history.index() != before:
                self._confirmed.append((self._number, history.index()))
            self.turn(pages)

        if self._deck.asks_class and kept:
            ask_class(self, self._session, act)
        elif self.items and not self._deck.asks_class:
            act()

    def _undo(self) -> None:
        """Take back the last page, unless other work has come since."""
        if self._confirmed and self._confirmed[-1][1] == self._session.history.index():
            self._session.history.undo()
            self._number, _ = self._confirmed.pop()
            self.turn(0)

    def _open(self, index: QModelIndex) -> None:
        self._session.play(_moment(self.items[index.row()]))
        self.accept()


class ClassReviewGrid(ReviewGrid):
    def __init__(self, parent: QWidget, session: Session, action: ActionClass) -> None:
        super().__init__(parent, session, "Review by class", ProposalDeck(session, action))
        self._actions = list(session.annotations.classes.values())
        self.classes = combo({each.name: each.id for each in self._actions})
        self.classes.setCurrentIndex(self._actions.index(action))
        self.kinds = combo(dict.fromkeys(_KINDS))
        layout = self._bar.layout()
        assert isinstance(layout, QHBoxLayout)
        for place, chooser in enumerate((self.classes, self.kinds)):
            layout.insertWidget(
                place, having(chooser, focusPolicy=Qt.FocusPolicy.NoFocus, minimumWidth=200)
            )
            chooser.currentIndexChanged.connect(self._choose)
        for keys, step in (("]", 1), ("[", -1)):
            QShortcut(QKeySequence(keys), self).activated.connect(partial(self._step, step))
        self.classes.setToolTip("] and [ go to the next class and the one before")

    def _step(self, step: int) -> None:
        self.classes.setCurrentIndex((self.classes.currentIndex() + step) % self.classes.count())

    def _choose(self) -> None:
        action = self._actions[self.classes.currentIndex()]
        self.show_deck(_KINDS[self.kinds.currentText()](self._session, action))


def review_class(parent: QWidget, session: Session) -> None:
    _with_class(parent, session, lambda action: ClassReviewGrid(parent, session, action).open())


def review_hits(parent: QWidget, session: Session, moments: Sequence[Moment]) -> None:
    def show(action: ActionClass) -> None:
        ReviewGrid(
            parent, session, f"Hits as {action.name}", HitDeck(session, action, moments)
        ).open()

    _with_class(parent, session, show)


def discover(parent: QWidget, session: Session) -> None:
    ReviewGrid(parent, session, "Discover", GroupDeck(session)).open()


def _with_class(parent: QWidget, session: Session, then: Callable[[ActionClass], object]) -> None:
    def find(name: str) -> ActionClass | None:
        actions = session.annotations.classes.values()
        return next((a for a in actions if a.name.casefold() == tidy(name).casefold()), None)

    def chosen(name: str) -> None:
        if not find(name):
            session.edit(class_edits.add, name)
        if action := find(name):
            then(action)

    ask_class(parent, session, lambda name: session.guarded(partial(chosen, name))())


def _load(deck: Deck, number: int, project: Project) -> tuple[list[Item], list[Tile]]:
    items, tiles = [], []
    for item in deck.page(project, number):
        clip = clip_as_read_for(project, _moment(item))
        if clip and clip.kind == Kind.MOTION:
            tile = tile_for(clip, _moment(item), None)
            if isinstance(item, Proposal):
                tile = replace(tile, detail=f"{tile.detail} · {item.score:.0%}")
            items.append(item)
            tiles.append(tile)
    return items, tiles


def _moment(item: Item) -> Moment:
    return Moment(item.clip_id, item.start_s, item.end_s, subject_id=item.subject_id)
