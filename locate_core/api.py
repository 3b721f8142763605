"""The Python API. Only proposing, indexing and training load torch."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TypeAlias
from warnings import warn

from locate_core import files
from locate_core.errors import InputError as InputError
from locate_core.labels import formats
from locate_core.labels.span import ClipLabels as ClipLabels
from locate_core.labels.span import LabelSet as LabelSet
from locate_core.labels.span import Span as Span
from locate_core.locate.card import DEFAULT_MODEL
from locate_core.locate.text_model import text_model
from locate_core.metrics.detection import Evaluation as Evaluation
from locate_core.metrics.detection import evaluate as evaluate
from locate_core.motion.export import Cut as Cut
from locate_core.motion.export import ExportOptions as ExportOptions
from locate_core.motion.export import export_cuts
from locate_core.motion.formats import read_motion
from locate_core.motion.formats.options import ReadOptions as ReadOptions
from locate_core.motion.motion import Motion as Motion
from locate_core.motion.rigs.mapping import RigMapping as RigMapping
from locate_core.project import clip_edits
from locate_core.project.project import Project as Project
from locate_core.search.library import Library as Library
from locate_core.search.query import Answer as Answer
from locate_core.search.query import Filters as Filters
from locate_core.search.query import Hit as Hit
from locate_core.training.runs import Progress
from locate_core.training.runs import Run as Run
from locate_core.workflows import train as training
from locate_core.workflows.add import find_media
from locate_core.workflows.feedback import Feedback
from locate_core.workflows.learn import wanted_by
from locate_core.workflows.requests import TrainRequest
from locate_core.workflows.search import open_library

AnyPath: TypeAlias = str | PathLike[str]

SAMPLE = files.SAMPLE


def load(path: AnyPath, options: ReadOptions | None = None) -> Motion:
    """Read a take in any motion format. It warns if its rig, units or up axis look wrong."""
    motion = read_motion(Path(path), options)
    for doubt in motion.doubts:
        warn(f"{path}: {doubt}", stacklevel=2)
    return motion


def convert(
    source: AnyPath | Sequence[Cut],
    out: AnyPath,
    options: ExportOptions | None = None,
    read: ReadOptions | None = None,
    *,
    overwrite: bool = False,
) -> None:
    """Write a take in the format that `out` ends in, or `Cut`s as the clips of one FBX or GLB.

    Without `overwrite`, it replaces no file but an earlier export.
    """
    if isinstance(source, str | PathLike):
        source = [Cut(Path(source), options or ExportOptions(), read or ReadOptions())]
    elif options or read:
        raise TypeError("each Cut has its own options")
    for cut, motion in zip(
        source, export_cuts(source, Path(out), overwrite=overwrite), strict=True
    ):
        for doubt in motion.doubts:
            warn(f"{cut.source}: {doubt}", stacklevel=2)


def propose(
    take: Motion | AnyPath,
    *,
    model: AnyPath | None = None,
    project: AnyPath | None = None,
    min_score: float | None = None,
    device: str | None = None,
) -> list[Span]:
    """A take's spans, best first: those that the window shows, or all from `min_score` up.

    With a `project`, they are of its classes, by its model and what its labels so far teach.
    """
    return propose_all([take], model=model, project=project, min_score=min_score, device=device)[0]


def propose_all(
    takes: Iterable[Motion | AnyPath],
    *,
    model: AnyPath | None = None,
    project: AnyPath | None = None,
    min_score: float | None = None,
    device: str | None = None,
) -> list[list[Span]]:
    """`propose` for each take. It is quicker than a loop, as takes share batches."""
    if isinstance(takes, str | PathLike):
        raise TypeError("give a list of takes, or call propose() for one")

    from locate_core.locate.proposer import Proposer

    motions = (take if isinstance(take, Motion) else load(take) for take in takes)
    if project:
        with Project(Path(project), read_only=True) as opened:
            wanted = wanted_by(opened, str(model) if model else None)
        analysed = wanted.analyser(device).analyse_motions(motions, wanted.floor(min_score))
        return [wanted.of_take(take, min_score) for take in analysed]
    model = model or DEFAULT_MODEL
    proposer = Proposer.load(model if isinstance(model, str) else Path(model), device)
    return proposer.propose(motions, min_score)


def index(
    project: AnyPath, *paths: AnyPath, model: str | None = None, device: str | None = None
) -> Library:
    """A project's takes, ready to `search`. Those that are new or changed are indexed first.

    The files and folders in `paths` are added, to a new project if need be. `model` is the
    project's search model from now on. A file that cannot be read is named on stderr.
    """
    for path in map(Path, paths):
        if not path.exists():
            raise InputError("no such file or folder", path)
    if model:
        text_model(model)  # A misspelt name must not leave a new project behind.
    takes = find_media([Path(path) for path in paths]) if paths else []
    with Project(Path(project), create=bool(takes)) as opened:
        if takes:
            clip_edits.add(opened, takes)
        return open_library(opened, model, device, _Printed())


def read_labels(path: AnyPath) -> LabelSet:
    """People's labels, from a project, a label file, or a folder of ELAN or PKU-MMD files."""
    return training.labels_in(Path(path))


def write_labels(
    path: AnyPath,
    labels: LabelSet | Mapping[str, Sequence[Span]],
    format: str | None = None,
    *,
    overwrite: bool = False,
) -> Path:
    """Write activitynet, babel, csv or elan; by default, the first with the path's ending.

    Gives the file, or the folder if the format holds one clip to a file. Without `overwrite`, it
    replaces no file but an earlier export.
    """
    if not isinstance(labels, LabelSet):
        classes = sorted({span.label for spans in labels.values() for span in spans})
        labels = LabelSet(classes, {key: ClipLabels(spans) for key, spans in labels.items()})
    return formats.write_labels(Path(path), labels, format, overwrite=overwrite)


def train(
    out: AnyPath,
    *,
    motions: AnyPath | None = None,
    labels: LabelSet | AnyPath | None = None,
    project: AnyPath | None = None,
    start: AnyPath | None = None,
    preset: str = "default",
    settings: Sequence[str] = (),
    minutes: float | None = None,
    options: ReadOptions | None = None,
    device: str | None = None,
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> Run:
    """Train LocATe into the folder `out`, on `motions` and their `labels` or on a `project`.

    `start` is a model to fine-tune, and `settings` are as in "schedule.steps=500". Call it again
    to resume a run that was interrupted.
    """
    request = TrainRequest(
        project=Path(project) if project else None,
        motions=Path(motions) if motions else None,
        labels=labels if labels is None or isinstance(labels, LabelSet) else Path(labels),
        options=(options or ReadOptions()).for_many_files(),
        start=str(start) if start else None,
        preset=preset,
        settings=tuple(settings),
        minutes=minutes,
        device=device,
    )
    run = Run(Path(out))
    training.train(request, run, _Warned(), on_progress)
    return run


class _Warned(Feedback):
    def warn(self, text: str) -> None:
        warn(text, stacklevel=4)


class _Printed(Feedback):
    def warn(self, text: str) -> None:
        print(text, file=sys.stderr)
