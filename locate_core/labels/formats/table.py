"""CSV, as this product writes it and as spreadsheets, BORIS and ELAN give it."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

from locate_core.errors import InputError
from locate_core.labels.annotation import Annotation
from locate_core.labels.formats import boris, columns, events, numerals, via
from locate_core.labels.formats.columns import ATTRIBUTE_PREFIX, OWN, ROLES, TIME_ROLES, Column
from locate_core.labels.formats.documents import SpanCollector, load_bytes, subset_named
from locate_core.labels.formats.roles import TIER_ROLES, Roles, tier_role
from locate_core.labels.scheme import ClassSpec, Scheme
from locate_core.labels.span import ClipLabels, LabelSet, Unit

MAX_ROWS = 2_000_000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
_ROWS_ABOVE_HEADER, _MAX_COLUMNS = 200, 1000
_TIME_SHAPES = {
    "hh:mm:ss.ms": r"\d+:\d\d:\d\d\.\d+",
    "hh:mm:ss:ff": r"\d+:\d\d:\d\d[:;]\d+",
    "ss.msec": r"\d+\.\d+",
    "msec": r"\d+",
}


class _Header(NamedTuple):
    cells: list[str]
    delimiter: str
    line: int  # 0 if the table has none of its own


def dumps(labels: LabelSet) -> str:
    """Text has a column of its own, and no label."""
    rows = [(key, a) for key, clip in labels.clips.items() for a in _telling(clip.everything())]
    names = sorted({name for _, a in rows for name in a.attributes})
    has_text = any(a.is_text for _, a in rows)
    text = io.StringIO()
    text.write("\ufeff")  # Without this mark, Excel reads UTF-8 as the local code page.
    writer = csv.writer(text)
    titles = (ATTRIBUTE_PREFIX + n if n.casefold() in (*OWN, "text") else n for n in names)
    writer.writerow([*OWN, *map(as_text, titles), *(["text"] if has_text else [])])
    for key, a in rows:
        label, said = ("", a.value) if a.is_text else (a.value, "")
        rest = [a.author, a.actor, a.tier, a.note, *(a.attributes.get(name, "") for name in names)]
        times = f"{a.start_s:.6f}", f"{a.end_s:.6f}"
        rest += [said] if has_text else []
        writer.writerow([as_text(key), as_text(label), *times, *map(as_text, rest)])
    return text.getvalue()


def _telling(annotations: Sequence[Annotation]) -> list[Annotation]:
    """Less ELAN's empty segments whose times another row gives."""
    given = {(a.start_s, a.end_s) for a in annotations if a.value}
    return [
        a
        for a in annotations
        if a.value or a.note or a.attributes or (a.start_s, a.end_s) not in given
    ]


def recognises(start: str) -> bool:
    return via.recognises_table(start) or bool(_header(start, Roles()))


def read(path: Path, roles: Roles) -> LabelSet:
    """A table with no column of clips is of the clip that has the file's name."""
    text = load_bytes(path).decode("utf-8-sig")
    if max(text.count("\n"), text.count("\r")) > MAX_ROWS:
        raise InputError(f"has more than the limit of {MAX_ROWS:,} rows")
    if via.recognises_table(text[:4096]):
        return via.parse_table(text)
    if not (header := _header(text, roles)):
        raise InputError("has no header row that names the columns label, start and end")
    lines = islice(io.StringIO(text, newline=""), header.line, None)
    rows = [
        (line, list(map(_from_text, cells)))
        for line, cells in _rows(lines, header.delimiter, header.line)
        if cells != header.cells  # Files that were joined repeat it.
    ]
    table = _Table(_columns(header.cells, rows, roles), rows, path.stem)
    clips = table.clips()
    if not header.line:
        clips = _with_text_tiers(clips, roles)
    if table.collector.odd and not any(clip.annotations for clip in clips.values()):
        raise InputError(table.collector.odd[0])
    scheme = Scheme(classes=tuple(ClassSpec(n, group=g) for n, g in table.groups.items()))
    return LabelSet.of(clips, table.notes(), scheme=scheme, readings=roles.readings())


def _with_text_tiers(clips: dict[str, ClipLabels], roles: Roles) -> dict[str, ClipLabels]:
    """ELAN's export does not say which of its tiers hold text."""
    values = defaultdict(list)
    for clip in clips.values():
        for a in clip.annotations:
            values[a.tier].append(a.value)
    read_as = {t: roles.choose(t, tier_role(t, own), TIER_ROLES) for t, own in values.items()}
    return {
        key: clip.holding(
            [
                replace(a, is_text=read_as[a.tier] == "text")
                for a in clip.annotations
                if read_as[a.tier] != "ignore"
            ]
        )
        for key, clip in clips.items()
    }


def _columns(header: list[str], rows: list[tuple[int, list[str]]], roles: Roles) -> list[Column]:
    found = []
    for place, column in enumerate(columns.as_chosen(columns.guess(header), roles)):
        role = column.role
        if role == "tier of classes":
            values = [cells[place] for _, cells in rows if place < len(cells)]
            role = f"tier of {tier_role(column.name, values)}"
        if column.name:
            role = roles.choose(column.name, role, ROLES)
        found.append(replace(column, role=role))
    return found


class _Table:
    def __init__(self, named: list[Column], rows: list[tuple[int, list[str]]], name: str) -> None:
        self._columns, self._rows, self._name = named, rows, name
        self._places = {column.role: place for place, column in enumerate(named)}
        self._times = [role for role in TIME_ROLES if role in self._places][:2]
        cells = [self._cell(row, role) for _, row in rows for role in self._times]
        self._mixed_marks = numerals.mixes_decimal_marks(cells)
        self._unit: Unit = "frames" if self._unit_of(self._times[0]) == "frames" else "seconds"
        timecodes = Counter(filter(None, map(numerals.timecode_unit, cells)))
        if 2 * timecodes.total() > sum(map(bool, cells)):
            self._unit = timecodes.most_common(1)[0][0]
        self.collector = SpanCollector()
        self._pairs = any(self._cell(row, "status").lower() in ("start", "stop") for _, row in rows)
        self.groups: dict[str, str] = {}  # by class

    def clips(self) -> dict[str, ClipLabels]:
        logs: dict[tuple[str, str], list[tuple[Annotation, str]]] = defaultdict(list)
        subsets: dict[str, str] = {}
        for line, row in self._rows:
            key = self._cell(row, "clip") if "clip" in self._places else self._name
            try:
                found = self._events(line, row, key)
            except InputError as error:
                self.collector.leave_out(f"line {line}", error.cause)
                continue
            if found:
                logs[self._cell(row, "observation"), key] += found
                subsets[key] = subsets.get(key) or self._cell(row, "subset")
        parts, played = [], defaultdict[str, list[str]](list)
        for (observation, key), log in logs.items():
            own = self.collector.annotations(key, events.paired(log, self.collector))
            clip = ClipLabels.of(own, subset=subset_named(subsets[key]), unit=self._unit)
            # BORIS's times run on through all of an observation's recordings.
            if columns.are_boris(self._columns):
                clip = replace(clip, after=tuple(played[observation]))
                played[observation].append(key)
            parts.append((observation, key, clip))
        if "observation" in self._places:
            return boris.by_recording([(name, replace(c, source=key)) for name, key, c in parts])
        return {key: clip for _, key, clip in parts}

    def notes(self) -> list[str]:
        notes = self.collector.notes()
        if self._unit == "frames" and "end" in self._times:
            notes.append(
                "Frames were counted from 0, and a span's end frame is not in it; last_frame would be"
            )
        if "timecode" in self._unit:
            notes.append("Timecode was counted from 00:00:00:00, at each clip's own frame rate")
        return notes

    def _cell(self, row: list[str], role: str) -> str:
        place = self._places.get(role, len(row))
        return row[place] if place < len(row) else ""

    def _unit_of(self, role: str) -> str:
        return self._columns[self._places[role]].unit

    def _events(self, line: int, row: list[str], key: str) -> list[tuple[Annotation, str]]:
        """A row's annotations, each with its status. A row of units or totals has none."""
        if len(row) > len(self._columns):
            raise InputError(
                "it has more cells than the header; put quotes round a cell that holds the separator"
            )
        given = [(column, cell) for column, cell in zip(self._columns, row, strict=False) if cell]
        said = self._values(row, given)
        if not said:
            timed = any(c.isdigit() for role in self._times for c in self._cell(row, role))
            if not timed or key.lower().rstrip("s:") in ("total", "sum"):
                return []
            raise InputError("its label is empty")
        if not key:
            raise InputError("its clip is empty")
        status, actor = self._cell(row, "status").lower(), self._cell(row, "actor")
        start, end = self._row_times(row, status)
        if group := self._cell(row, "group"):
            self.groups[said[0][0]] = group
        attributes: dict[str, str] = {}
        for column, cell in given:
            if column.role == "attribute" and column.name.lower().startswith("modifier"):
                names = [] if column.name.lower() == "modifiers" else [column.name]
                attributes |= boris.modifier_values(names, cell)
            elif column.role == "attribute":
                attributes[_from_text(column.name).removeprefix(ATTRIBUTE_PREFIX)] = cell
        first = Annotation(
            "",
            start,
            end,
            actor="" if actor == boris.NOBODY else actor,
            note="\n".join(cell for column, cell in given if column.role == "note"),
            attributes=attributes,
            author=self._cell(row, "author"),
            line=line,
        )
        if self._times != ["time"]:
            status = ""
        elif self._pairs and status not in ("start", "stop", "point"):
            raise InputError("its status is not START, STOP or POINT")
        return [
            (replace(first, value=v, is_text=text, tier=tier), status) for v, text, tier in said
        ]

    def _values(
        self, row: list[str], given: list[tuple[Column, str]]
    ) -> list[tuple[str, bool, str]]:
        """Each value, whether it is text, and its tier."""
        label, text, tier = (self._cell(row, role) for role in ("label", "text", "tier"))
        values = [(label, False, tier)] if label else []
        if text or (tier and not label and "text" in self._places):
            values.append((text, True, "Text" if label or not tier else tier))
        return values + [
            (cell, column.role == "tier of text", column.name)
            for column, cell in given
            if column.role.startswith("tier of ")
        ]

    def _row_times(self, row: list[str], status: str) -> tuple[float, float]:
        start, role = self._time(row, self._times[0]), self._times[-1]
        if role == "time" or status == "point":
            return start, start
        return start, self._time(row, role) + {"end": 0, "last": 1, "duration": start}[role]

    def _time(self, row: list[str], role: str) -> float:
        if not (cell := self._cell(row, role)):
            raise InputError(f"its {role} is empty")
        if "timecode" in self._unit:
            return numerals.parse_timecode(cell)
        return numerals.parse_time(cell, self._unit_of(role), self._mixed_marks)


def _header(text: str, roles: Roles) -> _Header | None:
    lines = [line[:100_000] for line in islice(io.StringIO(text, newline=""), _ROWS_ABOVE_HEADER)]
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t|":
            for _, cells in _rows([line], delimiter, 0, strict=False):
                if len(cells) <= _MAX_COLUMNS and columns.is_complete(
                    columns.as_chosen(columns.guess(cells), roles)
                ):
                    return _Header(cells, delimiter, number)
    return next(filter(None, map(_elan_header, lines[:5])), None)


def _elan_header(line: str) -> _Header | None:
    """ELAN's plain text export has none: a tier, a participant, times in each format, and a value."""
    cells = line.rstrip("\r\n").split("\t")
    shapes = [
        next((name for name, shape in _TIME_SHAPES.items() if re.fullmatch(shape, cell)), None)
        for cell in cells[:20]
    ]
    first = next((place for place, shape in enumerate(shapes) if shape), 0)
    times = list(takewhile(bool, shapes[first : len(cells) - 1]))
    formats = list(dict.fromkeys(times))
    if first not in (1, 2) or times not in (formats * 2, formats * 3) or not times:
        return None
    titles = [f"{role} ({shape})" for role in ("start", "end", "duration") for shape in formats]
    names = ["tier", "participant"][:first] + titles[: len(times)] + ["annotation", "file", "path"]
    return _Header(names[: len(cells)], "\t", 0)


def _rows(
    lines: Iterable[str], delimiter: str, skipped: int, *, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield skipped + reader.line_num, cells
    except csv.Error as error:
        raise InputError(
            f"line {skipped + reader.line_num}: a quote on or above it is out of place ({error})"
        ) from error


def as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell


def _from_text(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA_STARTS) else cell
