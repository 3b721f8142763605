"""Label files. A format is one module here and one line in `FORMATS`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from locate_core.errors import InputError, blame
from locate_core.files import write_text
from locate_core.labels.formats import activitynet, babel, table
from locate_core.labels.formats.documents import load_json
from locate_core.labels.span import LabelSet


@dataclass(frozen=True)
class Format:
    title: str
    suffix: str
    dumps: Callable[[LabelSet], str]


FORMATS = {
    "activitynet": Format("ActivityNet JSON", ".json", activitynet.dumps),
    "babel": Format("BABEL JSON", ".json", babel.dumps),
    "csv": Format("CSV", ".csv", table.dumps),
}


def read_labels(path: Path) -> LabelSet:
    """ActivityNet or BABEL JSON, told apart by content."""
    with blame(path):
        document = load_json(path)
        return babel.parse(document) if babel.recognises(document) else activitynet.parse(document)


def write_labels(path: Path, labels: LabelSet, format_name: str | None = None) -> None:
    """In the named format, or else the first that has the path's ending."""
    by_ending = (name for name, known in FORMATS.items() if known.suffix == path.suffix.lower())
    name = (format_name or next(by_ending, "")).lower()
    if name not in FORMATS:
        cause = f"no format is called {name!r}" if name else "its ending does not tell the format"
        raise InputError(f"{cause}; choose from {', '.join(FORMATS)}", path)
    write_text(path, FORMATS[name].dumps(labels))
