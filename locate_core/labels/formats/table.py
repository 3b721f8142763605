"""CSV, with a row for each span, as this product writes it and as spreadsheets give it back."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from locate_core.errors import InputError
from locate_core.labels.formats.documents import RawSpan, SpanCollector, load_bytes, subset_named
from locate_core.labels.formats.numerals import mixes_decimal_marks, parse_time
from locate_core.labels.span import ClipLabels, LabelSet, Unit

MAX_ROWS = 2_000_000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
_ROWS_ABOVE_HEADER = 50
# Each column's names, best first.
_TEXTS = {
    "clip": ("clip", "take", "video", "file", "filename", "filepath", "path", "sequence", "media"),
    "label": ("label", "action", "class", "category", "annotation", "activity", "behavior", "behaviour"),
    "author": ("author", "annotator"),
    "subset": ("subset", "split"),
}  # fmt: skip
_TIMES = {
    "start": "start|begin|onset|from|first",
    "end": "end|stop|offset|to|finish",
    "last": "last",  # a frame that the span includes
    "duration": "duration|length",
}
_UNITS = {
    "s": "|s|secs?|seconds?|(?:hh)?(?:mm)?ss(?:ms|msec)?",
    "ms": "ms|msec|milliseconds?",
    "frames": "frames?",
}

_Columns = dict[str, tuple[int, str]]  # each one's place and, for a time, its unit


def dumps(labels: LabelSet) -> str:
    text = io.StringIO()
    text.write("\ufeff")  # Without this mark, Excel reads UTF-8 as the local code page.
    writer = csv.writer(text)
    writer.writerow(["clip", "label", "start", "end", "author"])
    writer.writerows(
        [as_text(key), as_text(s.label), f"{s.start_s:.6f}", f"{s.end_s:.6f}", as_text(s.author)]
        for key, clip in labels.clips.items()
        for s in clip.spans
    )
    return text.getvalue()


def recognises(start: str) -> bool:
    return bool(_header(io.StringIO(start, newline="")))


def read(path: Path) -> LabelSet:
    """A table with no column of clips is of the clip that has the file's name."""
    text = load_bytes(path).decode("utf-8-sig")
    if max(text.count("\n"), text.count("\r")) > MAX_ROWS:
        raise InputError(f"has more than the limit of {MAX_ROWS:,} rows")
    columns, rows = _table(text)
    times = [name for name in _TIMES if name in columns]
    mixed_marks = mixes_decimal_marks(cells[name] for _, cells in rows for name in times)
    raw, subsets = defaultdict(list), dict[str, str | None]()
    for line, cells in rows:
        key = cells.get("clip", path.stem)
        try:
            if not key or not cells["label"]:
                raise InputError(f"its {'label' if key else 'clip'} is empty")
            start, end = (parse_time(cells[name], columns[name][1], mixed_marks) for name in times)
        except InputError as error:
            raise InputError(f"line {line}: {error}") from error
        end += {"end": 0, "last": 1, "duration": start}[times[1]]
        raw[key].append(RawSpan(cells["label"], start, end, 1.0, cells.get("author", ""), line))
        subsets[key] = subsets.get(key) or cells.get("subset")
    unit: Unit = "frames" if columns["start"][1] == "frames" else "seconds"
    collector = SpanCollector()
    clips = {
        key: ClipLabels(collector.spans(key, spans), subset=subset_named(subsets[key]), unit=unit)
        for key, spans in raw.items()
    }
    classes = dict.fromkeys(span.label for clip in clips.values() for span in clip.spans)
    notes = collector.notes()
    if unit == "frames" and "end" in columns:
        notes.append(
            "Frames were counted from 0, and a span's end frame is not in it; last_frame would be"
        )
    return LabelSet(list(classes), clips, notes)


def _table(text: str) -> tuple[_Columns, list[tuple[int, dict[str, str]]]]:
    """The columns that matter, and each row's line and cells."""
    lines = io.StringIO(text, newline="")
    found = _header(lines)
    if not found:
        raise InputError("has no header row that names the columns label, start and end")
    header, columns, delimiter, skipped = found
    rows = (
        (number, _cells(number, row, columns, len(header)))
        for number, row in _rows(lines, delimiter, skipped)
        if row != header  # Files that were joined repeat it.
    )
    return columns, [row for row in rows if not _is_decoration(row[1])]


def _header(lines: io.StringIO) -> tuple[list[str], _Columns, str, int] | None:
    """Its cells, their meaning, the separator, and its line, which `lines` is left just past."""
    for number, line in enumerate(islice(lines, _ROWS_ABOVE_HEADER), 1):
        for delimiter in ",;\t|":
            for _, header in _rows([line[:100_000]], delimiter, 0, strict=False):
                if columns := _columns(header):
                    return header, columns, delimiter, number
    return None


def _rows(
    lines: io.StringIO | list[str], delimiter: str, skipped: int, *, strict: bool = True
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


def _is_decoration(cells: dict[str, str]) -> bool:
    """Whether it is a row of units or totals, or a remark: one with no label, and not a span."""
    if cells["label"]:
        return False
    timed = any(character.isdigit() for name in _TIMES for character in cells.get(name, ""))
    return not timed or cells.get("clip", "").lower().rstrip("s:") in ("total", "sum")


def _cells(line: int, row: list[str], columns: _Columns, width: int) -> dict[str, str]:
    if len(row) > width:
        raise InputError(
            f"line {line} has more cells than the header; put quotes round a cell that holds the separator"
        )
    row += [""] * (width - len(row))
    return {name: _from_text(row[place]) for name, (place, _) in columns.items()}


def _columns(header: list[str]) -> _Columns:
    """Empty unless this row is the header."""
    plain = [re.sub(r"[\W_]", "", cell[:100].casefold()) for cell in header[:1000]]
    columns: _Columns = {}
    for name, words in _TEXTS.items():
        spelt = (f"{word}{tail}" for word in words for tail in ("", "name", "id"))
        if found := next((word for word in spelt if word in plain), None):
            columns[name] = plain.index(found), ""
    for unit, spelt_as in _UNITS.items():  # Where a table has seconds and frames, seconds count.
        times = {
            name: (place, unit)
            for name, words in _TIMES.items()
            for place, cell in enumerate(plain)
            if re.fullmatch(f"(?:t|time)?(?:{words})(?:t|time)?(?:in)?(?:{spelt_as})", cell)
            or (unit == "frames" and re.fullmatch(f"frame(?:{words})", cell))
        }
        ends = [name for name in times if name != "start" and (name != "last" or unit == "frames")]
        if "label" in columns and "start" in times and ends:
            columns |= {name: times[name] for name in ("start", ends[0])}
            if twice := [header[at] for at, _ in columns.values() if plain.count(plain[at]) > 1]:
                raise InputError(f"has two columns called {twice[0]!r}")
            return columns
    return {}


def as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell


def _from_text(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA_STARTS) else cell
