"""Training LocATe. Only training itself loads torch."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from locate_core.errors import InputError
from locate_core.labels.formats import read_labels
from locate_core.labels.span import LabelSet
from locate_core.locate.card import read_card
from locate_core.locate.choice import check_allowed
from locate_core.metrics.detection import Evaluation
from locate_core.project.project import SUFFIX, Project
from locate_core.training.data import sources
from locate_core.training.data.benchmarks import read_benchmark
from locate_core.training.data.dataset import Dataset
from locate_core.training.recipe import Recipe, recipe_for
from locate_core.training.runs import Progress, Run
from locate_core.workflows.feedback import SILENT, Feedback
from locate_core.workflows.requests import TrainRequest


def train(
    request: TrainRequest,
    run: Run,
    feedback: Feedback = SILENT,
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> Evaluation | None:
    """Train into the run's folder, or resume there. Gives the score on held-out takes, if any."""
    recipe = _recipe(request)
    run.check_free()
    data = _dataset(request, feedback, settle=True)
    for note in data.notes:
        feedback.note(note)
    for key, cause in data.unmatched.items():
        feedback.warn(f"Left out {key}: {cause}")
    for problem in data.problems():
        feedback.warn(problem)

    from locate_core.compute import choose_device, joined
    from locate_core.locate.proposer import Proposer
    from locate_core.training import pipeline
    from locate_core.training.job import TrainingJob

    def listen(progress: Progress) -> None:
        feedback.progress("Training", progress.done)
        on_progress(progress)

    device = choose_device(request.device)
    start = Proposer.load(request.start, request.device) if request.start else None
    baseline = Proposer.load(request.baseline, request.device) if request.baseline else None
    recipe = recipe.for_pairs() if data.has_pairs else recipe
    job = TrainingJob(data, recipe, device, start, request.keep_classes, request.seconds)
    with joined(device):
        return pipeline.train(job, run, listen, baseline, request.as_json())


def describe(request: TrainRequest, feedback: Feedback = SILENT) -> dict[str, Any]:
    """A summary of the data that `train` would use. It checks the settings, and changes nothing."""
    _recipe(request)
    return _dataset(request, feedback, settle=False).summary()


def labels_in(path: Path) -> LabelSet:
    """People's labels, from a project, a label file, or a folder of label files."""
    if path.suffix.lower() == SUFFIX:
        with Project(path, read_only=True) as project:
            return project.label_set()
    return read_labels(path)


def _recipe(request: TrainRequest) -> Recipe:
    start = read_card(request.start) if request.start else None
    return recipe_for(request.preset, request.settings, start)


def _dataset(request: TrainRequest, feedback: Feedback, *, settle: bool) -> Dataset:
    motions, labels, options = request.motions, request.labels, request.options
    if request.project and not (motions or labels):
        with Project(request.project) as project:
            for model in filter(None, (request.start, request.baseline)):
                check_allowed(project, model)
            data = sources.from_project(project, feedback.track, settle=settle)
    elif motions and labels and not request.project:
        if isinstance(labels, Path):
            labels = (
                read_benchmark(request.benchmark, labels)
                if request.benchmark
                else labels_in(labels)
            )
        data = sources.from_folder(motions, labels, options, feedback.track)
    else:
        raise InputError("give motions and labels, or else a project")
    if request.unlabelled:
        data = sources.with_unlabelled(data, request.unlabelled, options, feedback.track)
    return replace(data, terms=[*data.terms, *request.terms])
