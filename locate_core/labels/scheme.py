"""A coding scheme apart from any project: tiers, classes, attributes and actors, all by name."""

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from locate_core.errors import InputError
from locate_core.labels.vocabulary import BT20

TierKind: TypeAlias = Literal["classes", "text"]
MAIN_TIER = "Actions"  # holds every class that has no tier of its own


@dataclass(frozen=True)
class TierSpec:
    name: str
    kind: TierKind = "classes"
    exclusive: bool = False  # whether an actor has one label at a time on it
    parent: str = ""
    elan: Mapping[str, str] = field(default_factory=dict)  # what ELAN needs to have it back


@dataclass(frozen=True)
class ClassSpec:
    name: str
    definition: str = ""
    tier: str = ""
    group: str = ""
    key: str = ""
    is_point: bool = False
    colour: str = ""


@dataclass(frozen=True)
class AttributeSpec:
    name: str
    choices: tuple[str, ...] = ()  # with none, it takes any text
    keys: tuple[str, ...] = ()  # of the first choices
    class_name: str = ""  # with none, labels of every class have it


@dataclass(frozen=True)
class Scheme:
    tiers: tuple[TierSpec, ...] = ()
    classes: tuple[ClassSpec, ...] = ()
    attributes: tuple[AttributeSpec, ...] = ()
    actors: tuple[str, ...] = ()
    locked: bool = False

    def __or__(self, other: "Scheme") -> "Scheme":
        return Scheme(
            self.tiers + other.tiers,
            self.classes + other.classes,
            self.attributes + other.attributes,
            self.actors + other.actors,
        )


_COLUMNS = {
    "name": "name|class|label|action|behaviou?r( code)?|code",
    "definition": "definition|description",
    "tier": "tier",
    "group": "group|(behaviou?ral )?category",
    "key": "key|shortcut",
    "type": "(behaviou?r )?type|point",
}
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")
_KEYED = re.compile(r"(.*?)\s*\((\S)\)")


def with_key(text: str) -> tuple[str, str]:
    """The name and the key in "left (l)"."""
    found = _KEYED.fullmatch(text.strip())
    return (found[1], found[2].lower()) if found else (text.strip(), "")


def parse_classes(text: str) -> Scheme:
    """A pasted list, with `name (key): definition` on each line, or a table with a header row."""
    lines = [line for line in text.removeprefix("\ufeff").splitlines() if line.strip()]
    if len(lines) == 1 and ":" not in lines[0]:
        lines = re.split("[,;\t]", lines[0])
    try:
        classes = _tabled(lines) or [_listed(line) for line in lines]
    except csv.Error as error:
        raise InputError(f"This is not a list of classes: {error}") from error
    if not (named := tuple(spec for spec in classes if spec.name)):
        raise InputError("Give one class on each line")
    tiers = dict.fromkeys(spec.tier for spec in named if spec.tier)
    return Scheme(tuple(map(TierSpec, tiers)), named)


def _listed(line: str) -> ClassSpec:
    head, *rest = re.split(r"\t|:\s", _BULLET.sub("", line.strip()), maxsplit=1)
    name, key = with_key(head)
    return ClassSpec(name, " ".join("".join(rest).split()), key=key)


def _tabled(lines: list[str]) -> list[ClassSpec]:
    for delimiter in "\t,;":
        rows = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter)
        places = {
            column: place
            for place, cell in enumerate(next(rows, []))
            for column, names in _COLUMNS.items()
            if re.fullmatch(names, cell.strip().lower())
        }
        if "name" in places and len(places) > 1:
            return [
                _from_cells({c: row[at].strip() for c, at in places.items() if at < len(row)})
                for row in rows
            ]
    return []


def _from_cells(cells: dict[str, str]) -> ClassSpec:
    name, definition, tier, group, key, kind = (cells.get(column, "") for column in _COLUMNS)
    is_point = kind.lower().startswith(("point", "yes", "true"))
    return ClassSpec(name, definition, tier, group, key.lower(), is_point)


def _on_tier(tier: str, *lines: str, is_point: bool = False) -> tuple[ClassSpec, ...]:
    specs = map(_listed, lines)
    return tuple(ClassSpec(s.name, s.definition, tier, key=s.key, is_point=is_point) for s in specs)


READY_MADE = {
    "Empty": Scheme(),
    "Everyday actions": Scheme(classes=tuple(map(ClassSpec, BT20))),
    "Posture and gesture": Scheme(
        (
            TierSpec("Posture", exclusive=True),
            TierSpec("Gesture"),
            TierSpec("Speech", "text"),
        ),
        _on_tier(
            "Posture",
            "stand (1): Upright on the feet, without travelling",
            "walk (2): Travelling, with a foot always on the ground",
            "sit (3): The weight is on the buttocks",
            "lie (4): The trunk rests on a surface",
        )
        + _on_tier(
            "Gesture",
            "point (5): An arm or a finger is aimed at something",
            "wave (6): A raised hand moves from side to side",
            "reach (7): A hand moves out towards something",
        )
        + _on_tier("Gesture", "nod (8): The head dips and rises once", is_point=True),
        tuple(
            AttributeSpec("side", ("left", "right", "both"), ("q", "e", "u"), name)
            for name in ("point", "wave", "reach")
        ),
    ),
    "Gait events": Scheme(
        (TierSpec("Gait", exclusive=True), TierSpec("Contacts")),
        _on_tier(
            "Gait",
            "stand (1): Upright on the feet, without travelling",
            "walk (2): Travelling, with a foot always on the ground",
            "turn (3): The pelvis changes its heading",
        )
        + _on_tier(
            "Contacts",
            "foot strike (4): The first frame on which the foot touches the ground",
            "foot off (5): The first frame on which the foot is clear of the ground",
            is_point=True,
        ),
        tuple(
            AttributeSpec("side", ("left", "right"), ("q", "e"), name)
            for name in ("foot strike", "foot off")
        ),
    ),
}
