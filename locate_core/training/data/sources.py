"""Making a data set from a label file and a folder of motion, or from a project."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from locate_core.errors import InputError, blame
from locate_core.features.body import FPS
from locate_core.labels.pairing import candidates
from locate_core.labels.span import ClipLabels, LabelSet
from locate_core.motion.formats import read_motion
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.library import find_takes
from locate_core.motion.motion import Motion
from locate_core.motion.signature import recordings, signature
from locate_core.project.project import Project
from locate_core.project.records import Person
from locate_core.project.training_set import reviewed_labels, settle_subsets, settled_subsets
from locate_core.text import counted
from locate_core.training.data.dataset import Dataset, TrainingTake, hold_out

ShowProgress: TypeAlias = Callable[[Sequence[Any]], Iterable[Any]]  # shows progress through a list
_Files: TypeAlias = Sequence[tuple[Path, ReadOptions]]


def from_folder(
    folder: Path, labels: LabelSet, options: ReadOptions, track: ShowProgress = iter
) -> Dataset:
    """Pair the training and validation clips with the files below `folder`. Others stay unread."""
    paths = _paths_below(folder)
    clips = labels.subset("training") | labels.subset("validation")
    found = candidates(clips, {key: path.absolute().as_posix() for key, path in paths.items()})
    files = {clip: [(paths[key], options) for key in keys] for clip, keys in found.items()}
    with blame(folder):
        data = _load(labels, files, {}, track)
    # A label file does not say which of a take's two people acts.
    takes = [replace(take, of_both=bool(take.motion.partner)) for take in data.training]
    return replace(data, training=takes)


def from_project(project: Project, track: ShowProgress = iter, *, settle: bool = True) -> Dataset:
    """People's work, and never a proposal. To `settle` keeps each clip in its subset for good."""
    labels = reviewed_labels(project)
    files = {
        key: [(clip.path, clip.options_for(person))]
        for key, (clip, person) in project.keyed_subjects().items()
        if key in labels.clips and isinstance(person, Person)
    }
    with blame(project.path):
        if not any(clip.spans for clip in labels.clips.values()):
            raise InputError("has no labels to train on yet")
        data = _load(labels, files, settled_subsets(project), track)
    if settle:
        subsets = {take.key: "training" for take in data.training}
        settle_subsets(project, subsets | {take.key: "validation" for take in data.validation})
    names = {action.id: action.name for action in project.classes()}
    return replace(
        data, renamed={old: names[new] for old, new in project.class_ids().items() if new}
    )


def with_unlabelled(
    data: Dataset, folder: Path, options: ReadOptions, track: ShowProgress = iter
) -> Dataset:
    """Add the takes below `folder`, less any recording that `data` has under whatever name."""
    files = track(list(_paths_below(folder).items()))
    known = [*data.training, *data.validation]
    takes = known + [TrainingTake(key, _at_rate(read_motion(path, options))) for key, path in files]
    firsts = recordings([signature(take.motion) for take in takes])
    new = [take for index, take in enumerate(takes) if firsts[index] == index >= len(known)]
    return replace(
        data,
        training=[*data.training, *new],
        notes=[*data.notes, f"Added {counted(len(new), 'unlabelled take')}"],
    )


def _paths_below(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise InputError("not a folder of motion files", folder)
    return {file.key: file.path for file in find_takes([folder])}


def _load(
    labels: LabelSet, files: Mapping[str, _Files], settled: Mapping[str, str], track: ShowProgress
) -> Dataset:
    takes: dict[str, list[TrainingTake]] = {"training": [], "validation": []}
    unmatched = {}
    for key in track(list(files)):
        try:
            takes[labels.clips[key].subset].append(_take(key, labels.clips[key], files[key]))
        except InputError as error:
            unmatched[key] = str(error)

    training = takes["training"]
    validation = [take for take in takes["validation"] if take.labelled]
    notes = [
        *labels.notes,
        f"Matched {len(files) - len(unmatched):,} of {counted(len(files), 'take')}",
    ]
    if not any(take.spans for take in training):
        first = next((f"; {key}: {cause}" for key, cause in unmatched.items()), "")
        raise InputError(f"no take here has a label in the training subset{first}")
    if not any(take.spans for take in validation):
        training, validation = hold_out(training, settled)
        notes.append(
            f"Held out {counted(len(validation), 'take')} for validation"
            if validation
            else "Too few takes to hold any out, so all are trained on and there is no score"
        )
    if not any(take.labelled_s for take in training):
        raise InputError(
            "no take is labelled in full, so nothing shows where an action is absent; mark a clip done"
        )
    used = {span.label for take in training for span in take.spans}
    classes = [name for name in labels.classes if name in used]
    return Dataset(classes, training, validation, unmatched, notes, labels.terms)


def _take(key: str, clip: ClipLabels, files: _Files) -> TrainingTake:
    if not files:
        raise InputError("no motion file has this name")
    motions = {path: _at_rate(read_motion(path, options)) for path, options in files}
    fitting = [path for path, motion in motions.items() if clip.fits(motion.duration_s)]
    if not fitting:
        path, motion = next(iter(motions.items()))
        stated_s = max([clip.duration_s or 0, *(span.start_s for span in clip.spans)])
        raise InputError(
            f"lasts {motion.duration_s:.2f} s, but its labels are for {stated_s:.2f} s", path
        )
    if len(fitting) > 1:
        raise InputError(f"several files fit: {', '.join(map(str, fitting[:3]))}")
    labels = (clip.spans, clip.labelled_s, clip.rejected)
    return TrainingTake(key, motions[fitting[0]], *labels, fitting[0], reviewed=clip.reviewed)


def _at_rate(motion: Motion) -> Motion:
    return motion.cut(fps=FPS)
