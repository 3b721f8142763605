"""The table of actions, as Qt actions that keep themselves up to date."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from app.actions import Action, menus
from app.dialogs.help import key_text
from app.widgets.theme import icon

if TYPE_CHECKING:
    from app.workspace import Workspace


class Commands(dict[str, QAction]):
    """By the actions' names."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._preferences, table = workspace, workspace.preferences, menus()
        self._table = [action for actions in table.values() for action in actions if action]
        super().__init__({action.name: self._build(action) for action in self._table})
        self.by_menu = {
            title: [self[a.name] for a in actions if a] for title, actions in table.items()
        }
        self.menus = [self._menu(title, actions) for title, actions in table.items()]
        workspace.addActions(list(self.values()))
        workspace.coder.keys_changed.connect(self._set_keys)
        self._set_keys()

    def remap(self, name: str, keys: QKeySequence) -> QAction | None:
        """Give an action these keys. Returns the action that loses them, if any."""
        loser = next(
            (other for other in self if other != name and keys in self[other].shortcuts()), None
        )
        if loser:
            kept = [other.toString() for other in self[loser].shortcuts() if other != keys]
            self._preferences.setValue(f"keys/{loser}", " ".join(kept))
        self._preferences.setValue(f"keys/{name}", keys.toString())
        self._set_keys()
        return self[loser] if loser else None

    def reset_keys(self) -> None:
        self._preferences.remove("keys")
        self._set_keys()

    def _set_keys(self) -> None:
        """In live coding the scheme's keys come before the actions', and otherwise after."""
        coder, taken = self._workspace.coder, set[str]()
        claimed = coder.keys if coder.live else set()
        for action in self._table:
            built = self[action.name]
            keys = str(self._preferences.value(f"keys/{action.name}", action.keys))
            own = [text for text in keys.split() if text.lower() not in claimed]
            taken.update(map(str.lower, own))
            built.setShortcuts([QKeySequence(text) for text in own])
            title = action.title.rstrip("…")
            built.setToolTip(f"{title} ({key_text(built)})" if own else title)
        coder.bind(taken)

    def refresh(self) -> None:
        for action in self._table:
            self[action.name].setEnabled(bool(action.when(self._workspace)))
            if action.checked:
                self[action.name].setChecked(bool(action.checked(self._workspace)))
        history = self._workspace.session.history
        self["undo"].setText(f"Undo {history.undoText().lower()}".strip())
        self["redo"].setText(f"Redo {history.redoText().lower()}".strip())

    def _menu(self, title: str, actions: list[Action | None]) -> QMenu:
        menu = QMenu(title, self._workspace)
        for action in actions:
            if not action:
                menu.addSeparator()
            elif not action.name.startswith("class_"):  # The Labels panel shows those keys.
                menu.addAction(self[action.name])
        return menu

    def _build(self, action: Action) -> QAction:
        built = QAction(
            action.title, self._workspace, checkable=bool(action.checked), iconText=action.short
        )
        built.setData(action.title)  # Undo and Redo change their text.
        if action.icon:
            built.setIcon(icon(action.icon))
        built.triggered.connect(partial(self._run, action))
        return built

    def _run(self, action: Action, _checked: bool = False) -> None:
        workspace = self._workspace
        workspace.session.drag_interrupted.emit(not action.cancels_drag)
        if action.when(workspace):  # The drag's edit may have changed that.
            workspace.session.guarded(partial(action.run, workspace))()
        self.refresh()
