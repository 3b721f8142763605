"""What a table's columns mean, by their names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from locate_core.errors import InputError
from locate_core.labels.formats.roles import Roles

OWN = ("clip", "label", "start", "end", "author", "actor", "tier", "note")  # as an export has them
ATTRIBUTE_PREFIX = "attribute: "  # of an attribute whose name is another column's
# Each column's names, most specific first.
_TEXTS = {
    "clip": ("clip", "take", "video", "videofile", "mediafile", "mediafilepath", "file", "filepath",
             "path", "sequence", "media"),
    "label": ("label", "action", "class", "behavior", "behaviour", "activity", "annotation",
              "gesture", "event", "code", "category"),
    "author": ("author", "annotator", "coder", "rater", "observer"),
    "actor": ("actor", "subject", "participant", "person", "performer"),
    "tier": ("tier",),
    "group": ("behavioralcategory",),
    "note": ("note", "notes", "comment", "comments", "commentstart", "remark", "remarks"),
    "text": ("text",),
    "subset": ("subset", "split"),
    "status": ("status", "behaviortype"),
    "observation": ("observation",),
}  # fmt: skip
_TIMES = {
    "start": "start|begin|onset|from|first",
    "end": "end|stop|offset|to|finish",
    "last": "last",  # a frame that the span includes
    "duration": "duration|length",
}
_UNITS = {
    "s": "|s|secs?|seconds?|(?:hh)?(?:mm)?ss(?:ms|msec|ff)?|timecode|tc",
    "ms": "ms|msec|milliseconds?",
    "frames": "frames?",
}
# What other tools add to each row, which says nothing of the label.
_BOOKKEEPING = re.compile(
    r"|id|index|no|row|fps(frames?)?|source|description|score|confidence|unnamed\d+"
    r"|total(length|duration).*|observation.*|media.*|image.*|file(name|path)?|timeoffsets?"
)
TIME_ROLES = (*_TIMES, "time")
ROLES = (*_TEXTS, *TIME_ROLES, "attribute", "tier of classes", "tier of text", "ignore")


@dataclass(frozen=True)
class Column:
    name: str
    role: str
    unit: str = "s"  # of a time


def guess(header: Sequence[str]) -> list[Column]:
    """The columns of any row that may be a header."""
    plain = [re.sub(r"[\W_]", "", cell[:100].casefold()) for cell in header]
    roles: dict[int, str] = {}
    for role, words in _TEXTS.items():
        spelt = (f"{word}{tail}" for word in words for tail in ("", "name", "id"))
        if found := next((word for word in spelt if word in plain), None):
            roles[plain.index(found)] = role
    times = {place: timed for place, cell in enumerate(plain) if (timed := _time(cell))}
    roles |= _best_times(times)
    if "time" not in roles.values():  # Only in a log of events is a status a start or a stop.
        roles = {place: role for place, role in roles.items() if plain[place] != "status"}
    twice = [header[at] for at in roles if plain.count(plain[at]) > 1]
    if twice and {"label", "start"} <= set(roles.values()):
        raise InputError(f"has two columns called {twice[0]!r}")
    own = tuple(plain[: len(OWN)]) == OWN
    # ELAN's text export has a column for each tier.
    elan = any(re.match(r"begin time - ", cell.casefold()) for cell in header)
    columns = []
    for place, (name, word) in enumerate(zip(header, plain, strict=True)):
        role = roles.get(place, "")
        if own and place >= len(OWN) and name != "text":
            role = "attribute" if name else "ignore"
        elif not role and (place in times or _BOOKKEEPING.fullmatch(word)):
            role = "ignore"
        elif elan and role not in (*TIME_ROLES, "clip"):
            role = "tier of classes"
        elif word == "commentstop":
            role = "note"
        columns.append(Column(name, role or "attribute", times.get(place, ("", "s"))[1]))
    return columns


def _time(cell: str) -> tuple[str, str] | None:
    """The role and unit of a column of times."""
    for unit, spelt in _UNITS.items():
        for role, words in _TIMES.items():
            if re.fullmatch(f"(?:t|time)?(?:{words})(?:t|time)?(?:in)?(?:{spelt})", cell) or (
                unit == "frames" and re.fullmatch(f"frame(?:{words})", cell)
            ):
                return (role, unit) if role != "last" or unit == "frames" else None
        if re.fullmatch(f"time(?:stamp)?(?:in)?(?:{spelt})", cell):
            return "time", unit
    return None


def _best_times(times: dict[int, tuple[str, str]]) -> dict[int, str]:
    """Where a table has seconds and frames, seconds count. A lone time column is the last resort."""
    places = {found: place for place, found in reversed(times.items())}
    for unit in _UNITS:
        end = next((role for role in list(_TIMES)[1:] if (role, unit) in places), None)
        start = places.get(("start", unit), places.get(("time", unit)))
        if end and start is not None:
            return {start: "start", places[end, unit]: end}
    return next(({places["time", u]: "time"} for u in _UNITS if ("time", u) in places), {})


def as_chosen(columns: Sequence[Column], roles: Roles) -> list[Column]:
    """A role that only one column can have goes to the one that the user chose for it."""
    taken = {roles.chosen(column.name) for column in columns} & {*_TEXTS, *TIME_ROLES} - {"note"}
    if taken & set(TIME_ROLES[1:]):
        taken |= set(TIME_ROLES[1:])
    return [
        Column(c.name, roles.chosen(c.name) or ("ignore" if c.role in taken else c.role), c.unit)
        for c in columns
    ]


def are_boris(columns: Sequence[Column]) -> bool:
    return any(re.match("total (length|duration)", column.name.casefold()) for column in columns)


def is_complete(columns: Sequence[Column]) -> bool:
    roles = {column.role for column in columns}
    timed = "time" in roles or ("start" in roles and roles & {"end", "last", "duration"})
    return bool(timed and roles & {"label", "tier of classes", "tier of text"})
