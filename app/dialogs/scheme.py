"""Editing the coding scheme. Each change is made at once, and is an undo step."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count, zip_longest
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QDialog, QInputDialog, QMenu, QTabWidget, QWidget

from app.dialogs.file_chooser import FileChooser, Mode
from app.state.session import Session
from app.widgets.basic import button, column, row, text_label
from app.widgets.sheet import Column, Sheet
from locate_core.errors import InputError
from locate_core.files import refuse_inputs
from locate_core.labels.scheme import READY_MADE, AttributeSpec, TierKind, parse_classes, with_key
from locate_core.project import class_edits, scheme_edits, scheme_files
from locate_core.project.records import ActionClass, Attribute, Tier

_EVERY_CLASS = "every class"
_PASTE = "One class on each line, as “wave (w): a raised hand moves”, or a table with a header row:"


class SchemeDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, ask: FileChooser) -> None:
        super().__init__(parent)
        self._session, self._annotations, self._ask = session, session.annotations, ask
        self.setWindowTitle("Coding scheme")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(880, 520)
        self.classes, self.tiers = self._class_sheet(), self._tier_sheet()
        self.attributes = self._attribute_sheet()
        self.actors = Sheet[str](
            Column("Name", str, partial(self._edit, scheme_edits.rename_actor))
        )
        self.tabs = QTabWidget()
        self._page(
            "Classes", self.classes, lambda c: self._edit(class_edits.remove, c.id),
            "A key that the window uses is the class's only in live coding.",
            {"Add": self._add_class, "Paste a list…": self._paste},
        )  # fmt: skip
        self._page(
            "Tiers", self.tiers, lambda tier: self._edit(scheme_edits.remove_tier, tier.id),
            "Each has a lane. On an exclusive tier, an actor has one label at a time.",
            {
                "Add": partial(self._add_tier, "classes"),
                "Add a text tier": partial(self._add_tier, "text"),
                "Move up": self._raise_tier,
            },
        )  # fmt: skip
        self._page(
            "Attributes", self.attributes, lambda a: self._edit(scheme_edits.remove_attribute, a.id),
            "Give choices and their keys as “left (q), right (e)”. With none, it takes any text.",
            {"Add": self._add_attribute},
        )  # fmt: skip
        self._page(
            "Actors", self.actors, partial(self._edit, scheme_edits.remove_actor),
            "A name holds in every clip. Shift+P chooses whom you code.",
            {"Add": self._add_actor},
        )  # fmt: skip
        self.start = button("Start from", lambda: None)
        self.start.setMenu(menu := QMenu(self))
        for name, scheme in READY_MADE.items():
            menu.addAction(name, partial(self._edit, scheme_edits.adopt, scheme, instead=True))
        menu.addAction("A file or another project…", session.guarded(self._load))
        self.locked = QCheckBox("Locked")
        self.locked.setToolTip("No edit, import or model changes the classes, tiers or attributes")
        self.locked.clicked.connect(lambda on: self._edit(scheme_edits.set_locked, on))
        self.fault = text_label(style="warning")
        save, close = button("Save as…", session.guarded(self._save)), button("Close", self.accept)
        column(self, self.tabs, row(self.start, save, self.locked, self.fault, close), margin=10)
        for each in self.findChildren(type(close)):
            each.setAutoDefault(False)
        session.edited.connect(self._fill_soon)
        session.failed.connect(self._show_fault)
        self._fill()

    def _page(
        self,
        title: str,
        sheet: Sheet[Any],
        remove: Callable[[Any], object],
        hint: str,
        actions: dict[str, Callable[[], object]],
    ) -> None:
        buttons = [button(text, self._session.guarded(act)) for text, act in actions.items()]
        buttons.append(button("Remove", lambda: sheet.current and remove(sheet.current)))
        column(page := QWidget(), sheet, row(*buttons, text_label(hint, "hint")), margin=6)
        self.tabs.addTab(page, title)

    def _class_sheet(self) -> Sheet[ActionClass]:
        tiers = self._annotations.tier_names

        def set_tier(action: ActionClass, name: str) -> None:
            tier_id = next(t.id for t in self._annotations.tiers.values() if t.name == name)
            self._edit(class_edits.set_tier, action.id, tier_id)

        return Sheet[ActionClass](
            Column("Name", lambda c: c.name, self._by_id(class_edits.rename), width=150),
            Column("Key", lambda c: c.key, self._by_id(class_edits.set_key), width=44),
            Column("Tier", lambda c: self._annotations.tiers[c.tier_id].name, set_tier, tiers),
            Column("Group", lambda c: c.group, self._by_id(class_edits.set_group)),
            Column("Point", lambda c: c.is_point, self._by_id(class_edits.set_point), width=50),
            Column("Definition", lambda c: c.description, self._by_id(class_edits.describe)),
        )

    def _tier_sheet(self) -> Sheet[Tier]:
        return Sheet[Tier](
            Column(
                "Name", lambda tier: tier.name, self._by_id(scheme_edits.rename_tier), width=240
            ),
            Column("Holds", lambda tier: tier.kind),
            Column("Exclusive", lambda t: t.exclusive, self._by_id(scheme_edits.set_exclusive)),
        )

    def _attribute_sheet(self) -> Sheet[Attribute]:
        def owner(a: Attribute) -> str:
            return self._annotations.classes[a.class_id].name if a.class_id else ""

        def change(a: Attribute, **values: Any) -> None:
            spec = replace(AttributeSpec(a.name, a.choices, a.keys, owner(a)), **values)
            self._edit(scheme_edits.set_attribute, spec, a.id)

        def listed(a: Attribute) -> str:
            pairs = zip_longest(a.choices, a.keys[: len(a.choices)])
            return ", ".join(f"{choice} ({key})" if key else choice for choice, key in pairs)

        def set_choices(a: Attribute, text: str) -> None:
            keyed = dict(with_key(part) for part in text.split(",") if part.strip())
            change(a, choices=tuple(keyed), keys=tuple(keyed.values()))

        return Sheet[Attribute](
            Column("Name", lambda a: a.name, lambda a, name: change(a, name=name), width=150),
            Column(
                "Of",
                lambda a: owner(a) or _EVERY_CLASS,
                lambda a, name: change(a, class_name="" if name == _EVERY_CLASS else name),
                lambda: [_EVERY_CLASS, *(c.name for c in self._annotations.classes.values())],
                width=150,
            ),
            Column("Choices", listed, set_choices),
        )

    def _by_id(self, change: Callable[..., Any]) -> Callable[[Any, Any], None]:
        return lambda record, value: self._edit(change, record.id, value)

    def _edit(self, change: Callable[..., Any], *arguments: Any, **options: Any) -> None:
        self.fault.clear()
        self._session.edit(change, *arguments, **options)

    def _show_fault(self, error: InputError) -> None:
        self.fault.setText(error.cause)
        self._fill_soon()

    def _fill_soon(self) -> None:
        """Not under the signal of the cell that was changed."""
        QTimer.singleShot(0, self, self._fill)

    def _fill(self) -> None:
        annotations, project = self._annotations, self._session.project
        self.classes.fill(list(annotations.classes.values()))
        self.tiers.fill(list(annotations.tiers.values())[1:])
        self.attributes.fill(annotations.attributes)
        self.actors.fill(project.actor_names())
        self.locked.setChecked(project.database.is_locked())

    def _add(self, sheet: Sheet[Any], stem: str, add: Callable[[str], None]) -> None:
        """Add a row under a stand-in name, and start editing that."""

        def names() -> list[str]:
            return [getattr(record, "name", record) for record in sheet.records]

        name = next(name for n in count(1) if (name := f"{stem} {n}") not in names())
        add(name)
        self._fill()
        if name in names():
            sheet.setCurrentCell(names().index(name), 0)
            QTimer.singleShot(0, self, lambda: sheet.edit(sheet.currentIndex()))

    def _add_class(self) -> None:
        self._add(self.classes, "class", partial(self._edit, class_edits.add))

    def _add_tier(self, kind: TierKind) -> None:
        self._add(self.tiers, "Tier", lambda name: self._edit(scheme_edits.add_tier, name, kind))

    def _add_attribute(self) -> None:
        add = partial(self._edit, scheme_edits.set_attribute)
        self._add(self.attributes, "attribute", lambda name: add(AttributeSpec(name)))

    def _add_actor(self) -> None:
        self._add(self.actors, "Name", partial(self._edit, scheme_edits.add_actor))

    def _raise_tier(self) -> None:
        ids, place = [tier.id for tier in self.tiers.records], self.tiers.currentRow()
        if place > 0:
            ids.insert(place - 1, ids.pop(place))
            self._edit(scheme_edits.reorder_tiers, ids)
            self.tiers.setCurrentCell(place - 1, 0)

    def _paste(self) -> None:
        text, given = QInputDialog.getMultiLineText(self, "Paste a list", _PASTE)
        if given:
            self._edit(scheme_edits.adopt, parse_classes(text))

    def _load(self) -> None:
        kinds = "Schemes, projects and lists (*.json *.locate *.boris *.csv *.tsv *.txt)"
        for path in self._ask.paths("Start from", Mode.ExistingFile, kinds):
            self._edit(scheme_edits.adopt, scheme_files.load(path), instead=True)

    def _save(self) -> None:
        for path in self._ask.to_save("Save the scheme", "Coding scheme", "json"):
            refuse_inputs(path, self._session.project.files())
            scheme_files.save(self._session.project, path)
