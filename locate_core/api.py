"""The Python API. Only proposing, indexing and training load torch."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TypeAlias
from warnings import warn

from locate_core import files
from locate_core.errors import InputError as InputError
from locate_core.files import refuse_inputs
from locate_core.labels import formats
from locate_core.labels.span import ClipLabels as ClipLabels
from locate_core.labels.span import LabelSet as LabelSet
from locate_core.labels.span import Span as Span
from locate_core.locate.card import DEFAULT_MODEL
from locate_core.metrics.detection import Evaluation as Evaluation
from locate_core.metrics.detection import evaluate as evaluate
from locate_core.motion.formats import read_motion
from locate_core.motion.formats.options import ReadOptions as ReadOptions
from locate_core.motion.motion import Motion as Motion
from locate_core.motion.rigs.mapping import RigMapping as RigMapping
from locate_core.project import clip_edits
from locate_core.project.project import SUFFIX
from locate_core.project.project import Project as Project
from locate_core.search.library import Library as Library
from locate_core.search.model import choose_model, search_model
from locate_core.search.query import Answer as Answer
from locate_core.search.query import Filters as Filters
from locate_core.search.query import Hit as Hit
from locate_core.training import sources
from locate_core.training.recipe import recipe_for
from locate_core.training.runs import Progress
from locate_core.training.runs import Run as Run
from locate_core.training.starts import load_start, start_card
from locate_core.workflows.add import find_media
from locate_core.workflows.search import index_missing

AnyPath: TypeAlias = str | PathLike[str]

SAMPLE = files.SAMPLE


def load(path: AnyPath, options: ReadOptions | None = None) -> Motion:
    """Read a take in any motion format. It warns if its rig, units or up axis look wrong."""
    motion = read_motion(Path(path), options)
    _warn(f"{path}: {doubt}" for doubt in motion.doubts)
    return motion


def propose(
    take: Motion | AnyPath,
    *,
    model: AnyPath = DEFAULT_MODEL,
    min_score: float | None = None,
    device: str | None = None,
) -> list[Span]:
    """A take's spans, best first: those that the window shows, or all from `min_score` up."""
    return propose_all([take], model=model, min_score=min_score, device=device)[0]


def propose_all(
    takes: Iterable[Motion | AnyPath],
    *,
    model: AnyPath = DEFAULT_MODEL,
    min_score: float | None = None,
    device: str | None = None,
) -> list[list[Span]]:
    """`propose` for each take. It is quicker than a loop, as takes share batches."""
    if isinstance(takes, str | PathLike):
        raise TypeError("give a list of takes, or call propose() for one")

    from locate_core.locate.proposer import Proposer

    motions = (take if isinstance(take, Motion) else load(take) for take in takes)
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
        search_model(model)  # A misspelt name must not leave a new project behind.
    takes = find_media([Path(path) for path in paths]) if paths else []
    with Project(Path(project), create=bool(takes)) as opened:
        if model:
            choose_model(opened, model)
        if takes:
            clip_edits.add(opened, takes)
        for error in index_missing(opened, device):
            print(error, file=sys.stderr)
        return Library(opened)


def read_labels(path: AnyPath) -> LabelSet:
    """People's labels, from a project, a label file, or a folder of ELAN or PKU-MMD files."""
    if Path(path).suffix.lower() == SUFFIX:
        with Project(Path(path), read_only=True) as project:
            return project.label_set()
    return formats.read_labels(Path(path))


def write_labels(
    path: AnyPath, labels: LabelSet | Mapping[str, Sequence[Span]], format: str | None = None
) -> Path:
    """Write activitynet, babel, csv or elan; by default, the first with the path's ending.

    Gives the file, or the folder if the format holds one clip to a file.
    """
    if not isinstance(labels, LabelSet):
        classes = sorted({span.label for spans in labels.values() for span in spans})
        labels = LabelSet(classes, {key: ClipLabels(spans) for key, spans in labels.items()})
    if not Path(path).is_dir():
        refuse_inputs(Path(path), ())
    return formats.write_labels(Path(path), labels, format)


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
    run, origin = Run(Path(out)), str(start) if start else None
    recipe = recipe_for(preset, settings, start_card(origin) if origin else None)
    if minutes is not None and not 0 < minutes < float("inf"):
        raise InputError("minutes must be more than 0")
    run.check_free()
    if project and not (motions or labels):
        with Project(Path(project)) as opened:
            data = sources.from_project(opened)
    elif motions and labels and not project:
        labels = labels if isinstance(labels, LabelSet) else read_labels(labels)
        data = sources.from_folder(Path(motions), labels, options or ReadOptions())
    else:
        raise InputError("give motions and labels, or else a project")
    _warn([*(f"Left out {key}: {why}" for key, why in data.unmatched.items()), *data.problems()])

    from locate_core.compute import choose_device, joined
    from locate_core.training import teaching
    from locate_core.training.course import Course

    first = load_start(origin, device) if origin else None
    course = Course(data, recipe, choose_device(device), first, seconds=minutes and 60 * minutes)
    with joined(course.device):
        teaching.train(course, run, on_progress)
    return run


def _warn(lines: Iterable[str]) -> None:
    for line in lines:
        warn(line, stacklevel=3)
