"""Label files. A format is one module here, a line in `FORMATS` and a line in `_read_file`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from locate_core.errors import InputError, blame
from locate_core.files import file_each, walk, write_text
from locate_core.labels.formats import activitynet, babel, elan, locate, pkummd, table
from locate_core.labels.formats.documents import load_json
from locate_core.labels.span import ClipLabels, LabelSet
from locate_core.motion.formats import may_be_motion
from locate_core.outputs import Outputs

SUFFIXES = (".json", ".csv", ".tsv", ".txt", elan.SUFFIX)


@dataclass(frozen=True)
class Format:
    title: str
    suffix: str
    write: Callable[[Path, LabelSet], Path]  # gives the file or folder that it wrote
    holds: tuple[str, ...] = ()  # of: subsets, terms, empty clips
    many: bool = True  # whether one file can hold several clips

    def files(self, path: Path, labels: LabelSet) -> list[Path]:
        """What writing `labels` to `path` makes."""
        return [path] if self.many else [*file_each(path, self.suffix, [*labels.clips])[1].values()]


def _whole(dumps: Callable[[LabelSet], str]) -> Callable[[Path, LabelSet], Path]:
    def write(path: Path, labels: LabelSet) -> Path:
        write_text(path, dumps(labels))
        return path

    return write


FORMATS = {
    "activitynet": Format(
        "ActivityNet JSON", ".json", _whole(activitynet.dumps), ("subsets", "terms", "empty clips")
    ),
    "babel": Format("BABEL JSON", ".json", _whole(babel.dumps), ("empty clips",)),
    "csv": Format("CSV", ".csv", _whole(table.dumps)),
    "elan": Format("ELAN", elan.SUFFIX, elan.write, ("empty clips",), many=False),
}


def read_labels(path: Path) -> LabelSet:
    """People's labels in seconds, to train on or to score against."""
    labels = read_any(path)
    if labels.model:
        raise InputError(
            "holds a model's results, not labels; import it into a project to make it so", path
        )
    if "percent" in (units := {clip.unit for clip in labels.clips.values()}):
        raise InputError(
            "gives times in percent of each take; put BABEL's train.json and val.json beside it",
            path,
        )
    if "frames" in units:
        raise InputError(
            "gives times in frames; import it into a project, which knows the rates", path
        )
    return labels


def read_any(path: Path) -> LabelSet:
    """A file, or a folder of files that hold a clip each. It may be results, or not in seconds."""
    with blame(path):
        try:
            return _read_folder(path) if path.is_dir() else _read_file(path)
        except MemoryError as error:
            raise InputError("is too large for this machine's memory") from error


def _read_file(path: Path) -> LabelSet:
    start = beginning(path)
    if not start:
        raise InputError("is empty")
    if path.suffix.lower() == elan.SUFFIX or start.startswith("<"):
        return elan.read(path)
    if path.suffix.lower() == ".json" or start.startswith("{"):
        document = load_json(path)
        if babel.recognises(document):
            return babel.parse(document)
        if locate.recognises(document):
            return locate.parse(document, path.parent)
        if activitynet.recognises_results(document):
            return activitynet.parse_results(document, path.name)
        return activitynet.parse(document)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"not a label file that can be read: use {', '.join(SUFFIXES)}")
    if path.suffix.lower() == ".txt" and pkummd.recognises(start) and not table.recognises(start):
        return pkummd.read(path)
    return table.read(path)


def beginning(path: Path) -> str:
    """Enough of a file to tell its format by."""
    if path.stat() and not path.is_file():
        raise InputError("not a file")
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(4096).lstrip()


def _read_folder(folder: Path) -> LabelSet:
    files = [path for _, paths in walk(folder) for path in paths]
    wanted = [path for path in files if path.suffix.lower() == elan.SUFFIX] or [
        path
        for path in files
        if path.suffix.lower() == ".txt"
        and not may_be_motion(path)
        and pkummd.recognises(beginning(path))
    ]
    if not wanted:
        raise InputError("holds no ELAN or PKU-MMD label files")
    clips: dict[str, ClipLabels] = {}
    parts, notes = [], []
    for path in wanted:
        try:
            parts.append(read_any(path))
        except InputError as error:
            notes.append(f"Left out {error}")
            continue
        notes += parts[-1].notes
        for key, clip in parts[-1].clips.items():
            clips[f"{key} ({path.relative_to(folder)})" if key in clips else key] = (
                replace(clip, source=clip.source or key) if key in clips else clip
            )
    if not parts:
        raise InputError(f"holds no label file that can be read. {notes[0]}")
    classes = dict.fromkeys(name for part in parts for name in part.classes)
    return LabelSet(list(classes), clips, notes, parts[0].terms)


def write_labels(
    path: Path, labels: LabelSet, format_name: str | None = None, *, overwrite: bool = False
) -> Path:
    """In the named format, or else the first that has the path's ending."""
    suffixes = {name: known.suffix for name, known in FORMATS.items()}
    chosen = FORMATS[choose_format(path, format_name, suffixes)]
    with Outputs("export", overwrite=overwrite) as outputs:
        outputs.claim(*chosen.files(path, labels))
        return chosen.write(path, labels)


def choose_format(path: Path, name: str | None, suffixes: Mapping[str, str]) -> str:
    by_ending = (known for known, suffix in suffixes.items() if suffix == path.suffix.lower())
    name = (name or next(by_ending, "")).lower()
    if name not in suffixes:
        cause = f"no format is called {name!r}" if name else "its ending does not tell the format"
        raise InputError(f"{cause}; choose from {', '.join(suffixes)}", path)
    return name
