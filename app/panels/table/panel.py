"""Sorting, filtering, playing and editing the labels of every clip."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QInputDialog, QLineEdit, QMenu, QTableView, QWidget

from app.panels.labels.classes import ask_class
from app.panels.table.model import TITLES, LabelModel
from app.state.session import Session
from app.widgets.basic import button, column, combo, having, row, text_label
from app.widgets.docks import close_temporary
from app.widgets.fields import TypingGuard
from app.widgets.picker import Choice, pick
from locate_core.arrays import Ints
from locate_core.errors import InputError
from locate_core.project import label_edits, label_table, span_edits
from locate_core.project.project import Project
from locate_core.project.store.edit import Edit
from locate_core.text import counted

_SETTLE_MS = 120
_POINT_LEAD_S = 0.5  # how much is played on either side of a point event
_WIDTHS = {"Clip": 150, "Label": 200, "Start": 80, "End": 80, "Duration": 80, "Note": 220}


class LabelTable(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.model = LabelModel(session.project, self)
        self.view = self._table()
        self.filter, self.old, self.new = (
            QLineEdit(placeholderText=text) for text in ("Filter", "Find", "Replace with")
        )
        for field in (self.filter, self.old, self.new):
            TypingGuard(field)
        self.within = combo({"Anywhere": None} | {name: name for name in label_table.TEXT_COLUMNS})
        self.within.setMinimumContentsLength(9)
        self.this_clip = having(QCheckBox("This clip"), focusPolicy=Qt.FocusPolicy.NoFocus)
        self.count = text_label(style="hint", wrap=False)
        self.change = button("Change selected", lambda: None)
        self.change.setMenu(self._menu())
        self.replace = button("Replace", self._replace)
        self.replace.setToolTip("In the selected rows, or else in all that are shown")
        close = button("Close", lambda: close_temporary(self))
        finding = (self.filter, self.within, self.this_clip, self.count)
        changing = (self.change, self.old, self.new, self.replace, close)
        column(self, row(*finding, None, *changing, margin=4), self.view)
        self._request = 0
        self._due = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._due.timeout.connect(self._search)
        for signal in (
            self.filter.textChanged,
            self.within.activated,
            self.this_clip.toggled,
            self.view.horizontalHeader().sortIndicatorChanged,
            session.edited,
            session.library_changed,
        ):
            signal.connect(self._search_soon)
        self._search()

    def _table(self) -> QTableView:
        view = having(QTableView(), model=self.model, wordWrap=False, showGrid=False)
        view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(22)
        header = having(view.horizontalHeader(), sortIndicatorShown=True, stretchLastSection=True)
        # To highlight a title, Qt would go through every selected row.
        header.setHighlightSections(False)
        header.setSelectionModel(type(view.selectionModel())(self.model, header))
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        for place, title in enumerate(TITLES):
            view.setColumnWidth(place, _WIDTHS.get(title, 120))
        view.clicked.connect(self._play)
        return view

    def _menu(self) -> QMenu:
        menu = QMenu(self)
        acts: dict[str, Callable[[], object]] = {
            "Select all": self.view.selectAll,
            "Class…": lambda: ask_class(self, self._session, self._setter(span_edits.relabel)),
            "Tier…": self._ask_tier,
            "Actor…": partial(self._ask_text, "Actor", label_edits.set_actor),
            "Attribute…": self._ask_attribute,
            "Note…": partial(self._ask_text, "Note", label_edits.set_note),
            "Delete": lambda: self._setter(span_edits.remove)(),
        }
        for title, act in acts.items():
            menu.addAction(title, self._session.guarded(act))
        return menu

    def _search_soon(self) -> None:
        self._due.start()

    def _search(self) -> None:
        header, clip = self.view.horizontalHeader(), self._session.clip
        query = label_table.Query(
            self.filter.text(),
            self.within.currentData(),
            clip.id if clip and self.this_clip.isChecked() else None,
            TITLES[header.sortIndicatorSection()],
            header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )
        self._request = request = self._request + 1

        def find(project: Project) -> Ints | None:
            return label_table.find(project, query) if request == self._request else None

        self._session.jobs.run_in_thread(find, self._found, self)

    def _found(self, ids: Ints | None) -> None:
        if ids is not None:
            self.model.set_ids(ids)
            self.view.viewport().update()
            self.count.setText(counted(len(ids), "label"))

    def _selected(self) -> list[int]:
        selection = self.view.selectionModel().selection()
        ranges = map(selection.at, range(selection.count()))
        parts = [self.model.ids[each.top() : each.bottom() + 1] for each in ranges]
        return np.unique(np.concatenate(parts)).tolist() if parts else []

    def _play(self, index: QModelIndex) -> None:
        session, ids = self._session, self._selected()
        for label in session.project.labels_with_ids(ids) if len(ids) == 1 else ():
            lead_s = _POINT_LEAD_S if label.is_point else 0
            session.reveal(label.clip_id, partial(self._loop, label.id, lead_s))

    def _loop(self, label_id: int, lead_s: float) -> None:
        self._session.selection.select_labels([label_id])
        if extent_s := self._session.selection.extent_s():
            self._session.playback.play_loop((extent_s[0] - lead_s, extent_s[1] + lead_s))

    def _setter(
        self, change: Callable[..., Edit], ids: list[int] | None = None
    ) -> Callable[..., None]:
        """A function that makes the change to the selected labels, with the values it is given."""
        if not (wanted := ids or self._selected()):
            raise InputError("Select some rows first")

        def apply(*values: Any) -> None:
            self._session.jobs.run_with_progress(
                "Changing labels",
                lambda project, _: change(project, project.labels_with_ids(wanted), *values),
                self._session.record,
            )

        return apply

    def _ask_text(self, title: str, change: Callable[..., Edit], *first: str) -> None:
        apply = self._setter(change)
        text, given = QInputDialog.getText(self, title, f"{title}:")
        if given:
            apply(*first, text)

    def _ask_tier(self) -> None:
        tiers = [Choice(tier.name, tier.id) for tier in self._session.annotations.tiers.values()]
        pick(self, "Move to the tier…", tiers, self._setter(label_edits.set_tier))

    def _ask_attribute(self) -> None:
        apply = self._setter(label_edits.set_attribute)
        values = {
            f"{a.name}: {value or '…'}": (a.name, value)
            for a in self._session.annotations.attributes
            for value in (*a.choices, "")
        }

        def chosen(pair: tuple[str, str]) -> None:
            if pair[1]:
                apply(*pair)
            else:
                self._ask_text("Value", label_edits.set_attribute, pair[0])

        pick(self, "Type a value", [Choice(*item) for item in values.items()], chosen)

    def _replace(self) -> None:
        if ids := self._selected() or self.model.ids.tolist():
            self._setter(label_edits.replace_text, ids)(self.old.text(), self.new.text())
