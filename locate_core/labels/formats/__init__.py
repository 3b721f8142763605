"""Label files. A format is one module here, a line in `FORMATS` and a line in `_read_file`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from pathlib import Path

from locate_core.errors import InputError, blame
from locate_core.files import file_each, walk, write_text
from locate_core.labels.formats import (
    activitynet,
    babel,
    boris,
    elan,
    elan_writer,
    label_studio,
    locate,
    pkummd,
    table,
    via,
)
from locate_core.labels.formats.documents import load_json, unzipped
from locate_core.labels.formats.roles import Roles
from locate_core.labels.scheme import Scheme
from locate_core.labels.span import ClipLabels, LabelSet
from locate_core.motion.formats import may_be_motion
from locate_core.outputs import Outputs

SUFFIXES = (".json", ".csv", ".tsv", ".txt", elan.SUFFIX, boris.SUFFIX)


@dataclass(frozen=True)
class Format:
    title: str
    suffix: str
    write: Callable[[Path, LabelSet], Path]  # gives the file or folder that it wrote
    holds: tuple[str, ...] = ()  # of: subsets, terms, empty clips, details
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
    "csv": Format("CSV", ".csv", _whole(table.dumps), ("details",)),
    "elan": Format("ELAN", elan.SUFFIX, elan_writer.write, ("empty clips", "details"), many=False),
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


def read_any(path: Path, read_as: Mapping[str, str] | None = None) -> LabelSet:
    """A file, or a folder or zip of files. It may be results, or not in seconds.

    `read_as` gives tiers or columns other roles than `LabelSet.readings` reports.
    """
    roles = Roles(read_as)
    with blame(path), unzipped(path) as source:
        try:
            labels = _read_folder(source, roles) if source.is_dir() else _read_file(source, roles)
        except MemoryError as error:
            raise InputError("is too large for this machine's memory") from error
        roles.check_all_used()
    return labels


def _read_file(path: Path, roles: Roles) -> LabelSet:
    start, suffix = beginning(path), path.suffix.lower()
    if not start:
        raise InputError("is empty")
    if suffix == elan.SUFFIX or start.startswith("<"):
        return elan.read(path, roles)
    if suffix in (".json", boris.SUFFIX) or start.startswith("{"):
        document = load_json(path)
        for module in (babel, boris, via, label_studio):
            if module.recognises(document):
                parsed: LabelSet = module.parse(document)
                return parsed
        if locate.recognises(document):
            return locate.parse(document, path.parent)
        if activitynet.recognises_results(document):
            return activitynet.parse_results(document, path.name)
        return activitynet.parse(document)
    if suffix not in SUFFIXES:
        raise InputError(f"not a label file that can be read: use {', '.join(SUFFIXES)}")
    if suffix == ".txt" and pkummd.recognises(start) and not table.recognises(start):
        return pkummd.read(path)
    return table.read(path, roles)


def beginning(path: Path) -> str:
    """Enough of a file to tell its format by."""
    if path.stat() and not path.is_file():
        raise InputError("not a file")
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(4096).lstrip()


def _read_folder(folder: Path, roles: Roles) -> LabelSet:
    wanted = [path for _, paths in walk(folder) for path in paths if _may_be_labels(path)]
    if not wanted:
        raise InputError("holds no label files")
    clips: dict[str, ClipLabels] = {}
    parts, notes = [], []
    for path in wanted:
        try:
            with blame(path.relative_to(folder)):
                parts.append(_read_file(path, roles))
        except InputError as error:
            notes.append(f"Left out {error}")
            continue
        notes += [f"{path.name}: {note}" for note in parts[-1].notes]
        for key, clip in parts[-1].clips.items():
            clips[f"{key} ({path.relative_to(folder)})" if key in clips else key] = (
                replace(clip, source=clip.source or key) if key in clips else clip
            )
    if not parts:
        raise InputError(f"holds no label file that can be read. {notes[0]}")
    if len({bool(part.model) for part in parts}) > 1:
        raise InputError("holds both people's labels and a model's results; import them apart")
    return LabelSet(
        list(dict.fromkeys(name for part in parts for name in part.classes)),
        clips,
        notes,
        list(dict.fromkeys(text for part in parts for text in part.terms)),
        parts[0].model,
        reduce(or_, (part.scheme for part in parts), Scheme()),
        roles.readings(),
    )


def _may_be_labels(path: Path) -> bool:
    """Text files are also motion, and notes."""
    if path.suffix.lower() != ".txt":
        return path.suffix.lower() in SUFFIXES
    start = "" if may_be_motion(path) else beginning(path)
    return bool(start) and (pkummd.recognises(start) or table.recognises(start))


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
