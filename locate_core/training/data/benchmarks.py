"""The labels of the paper's benchmarks, from the folders as they are downloaded."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from locate_core.errors import InputError
from locate_core.labels.formats import babel, pkummd, read_labels
from locate_core.labels.formats.documents import SpanCollector
from locate_core.labels.span import ClipLabels, LabelSet
from locate_core.labels.vocabulary import BT20
from locate_core.motion.formats import may_be_motion

# Classes 0 to 59 of BABEL's action_label_2_idx.json, in its order.
_BT60 = (
    "walk; stand; hand movements; turn; interact with/use object; arm movements; t pose; step; "
    "backwards movement; raising body part; look; touch object; leg movements; forward movement; "
    "circular movement; stretch; jump; touching body part; sit; place something; "
    "take/pick something up; run; bend; throw; foot movements; a pose; stand up; "
    "lowering body part; sideways movement; move up/down incline; action with ball; kick; gesture; "
    "head movements; jog; grasp object; waist movements; lift something; knee movement; wave; "
    "move something; swing body part; catch; dance; lean; greet; poses; touching face; "
    "sports move; exercise/training; clean something; punch; squat; scratch; hop; play sport; "
    "stumble; crossing limbs; perform; martial art"
)
BT60 = {name: (name,) for name in _BT60.split("; ")}


def read_babel(classes: Mapping[str, Sequence[str]], folder: Path) -> LabelSet:
    """`classes` gives the categories of BABEL that each class gathers."""
    by_category = {_plain(category): name for name, group in classes.items() for category in group}
    clips: dict[str, ClipLabels] = {}
    notes: list[str] = []
    for subset, name in (("training", "train.json"), ("validation", "val.json")):
        labels = read_labels(_only(folder, name))
        notes += labels.notes
        for key, clip in labels.clips.items():
            spans = (
                replace(s, label=label)
                for s in clip.spans
                if (label := by_category.get(_plain(s.label)))
            )
            clips[key] = replace(clip, spans=list(dict.fromkeys(spans)), subset=subset)
    return LabelSet(list(classes), clips, notes, [babel.TERMS])


def read_pkummd(split: str, folder: Path) -> LabelSet:
    """`folder` holds, at any depth, the label files and the lists of the splits."""
    subsets = pkummd.read_split(_only(folder, f"{split}.txt"))
    named = (path for path in _files(folder, ".txt") if path.stem.upper() in subsets)
    files = {path.stem.upper(): path for path in named if not may_be_motion(path)}
    if not files:
        raise InputError("holds no PKU-MMD label file, such as 0002-L.txt", folder)
    collector = SpanCollector()
    clips = {
        take: ClipLabels(pkummd.read_spans(path, collector), subset=subsets[take])
        for take, path in files.items()
    }
    missing = ", ".join(take for take in subsets if take not in files)
    notes = [f"The split lists these, but they have no label file: {missing}"] if missing else []
    return LabelSet(pkummd.CLASSES, clips, notes + collector.notes(), [pkummd.TERMS])


BENCHMARKS: dict[str, Callable[[Path], LabelSet]] = {
    "bt20": partial(read_babel, BT20),
    "bt60": partial(read_babel, BT60),
    "pku-cross-subject": partial(read_pkummd, "cross-subject"),
    "pku-cross-view": partial(read_pkummd, "cross-view"),
}


def read_benchmark(name: str, folder: Path) -> LabelSet:
    if name.lower() not in BENCHMARKS:
        raise InputError(f"there is no benchmark {name!r}; choose from {', '.join(BENCHMARKS)}")
    if not folder.is_dir():
        raise InputError("not a folder", folder)
    return BENCHMARKS[name.lower()](folder)


def _plain(category: str) -> str:
    """BABEL's releases differ in their spaces and plurals."""
    return re.sub(r"s\b|\W", "", category.casefold())


def _files(folder: Path, ending: str) -> Iterator[Path]:
    return (path for path in sorted(folder.rglob("*")) if path.suffix.lower() == ending)


def _only(folder: Path, name: str) -> Path:
    found = [path for path in _files(folder, Path(name).suffix) if path.name.lower() == name]
    if len(found) != 1:
        raise InputError(f"holds {'more than one' if found else 'no'} {name}", folder)
    return found[0]
