"""The `train`, `benchmark`, `adapt` and `resume` commands."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from locate_core.cli.console import ConsoleFeedback, is_first_process, say
from locate_core.cli.options import (
    Device,
    DryRun,
    Minutes,
    OverrideFps,
    Overwrite,
    RunFolder,
    SourceFps,
    Up,
    WeightsFolder,
)
from locate_core.cli.reading import Mappings, Person, for_paths, read_options
from locate_core.metrics.tables import headline
from locate_core.training.runs import Run
from locate_core.workflows import adapt as adapting
from locate_core.workflows import train as training
from locate_core.workflows.requests import (
    ActorPart,
    AdaptRequest,
    Request,
    TrainRequest,
    stored_request,
)

Preset = Annotated[str, Option(help="default or paper.")]
Start = Annotated[
    str | None, Option("--from", help="Fine-tune 'default', 'open' or an earlier run.")
]
Changes = Annotated[list[str] | None, Option("--set", help="A setting, as in model.refine=false.")]
Baseline = Annotated[str | None, Option("--compare", help="Score this model on the same takes.")]


def train(
    out: RunFolder,
    motions: Annotated[Path | None, Option(help="The folder of motion files.")] = None,
    labels: Annotated[Path | None, Option(help="Their labels, in a format that imports.")] = None,
    project: Annotated[
        Path | None, Option(help="Train on a project, in place of those two.")
    ] = None,
    unlabelled: Annotated[Path | None, Option(help="More takes, for teachers to label.")] = None,
    terms: Annotated[
        list[str] | None, Option(help="A credit or licence for the model's card.")
    ] = None,
    preset: Preset = "default",
    start: Start = None,
    forget: Annotated[
        bool, Option("--forget", help="With --from, keep only these classes.")
    ] = False,
    minutes: Minutes = None,
    changes: Changes = None,
    baseline: Baseline = None,
    dry_run: DryRun = False,
    device: Device = None,
    source_fps: SourceFps = None,
    up: Up = None,
    person: Person = 0,
    mappings: Mappings = None,
    override_fps: OverrideFps = False,
    overwrite: Overwrite = False,
) -> None:
    """Train LocATe and score it on the validation takes. Run it again to resume."""
    request = TrainRequest(
        project=project,
        motions=motions,
        labels=labels,
        unlabelled=unlabelled,
        options=for_paths(read_options(source_fps, up, person, mappings), [], override_fps),
        terms=tuple(terms or ()),
        preset=preset,
        start=start,
        keep_classes=not forget,
        minutes=minutes,
        settings=tuple(changes or ()),
        baseline=baseline,
        device=device,
    )
    _run(request, Run(out, overwrite=overwrite), dry_run)


def benchmark(
    name: Annotated[str, Argument(help="bt20, bt60, pku-cross-subject or pku-cross-view.")],
    motions: Annotated[Path, Option(help="The folder that holds AMASS, or PKU-MMD's skeletons.")],
    labels: Annotated[
        Path, Option(help="The one that holds BABEL, or PKU-MMD's labels and splits.")
    ],
    out: RunFolder,
    preset: Preset = "default",
    start: Start = None,
    minutes: Minutes = None,
    changes: Changes = None,
    baseline: Baseline = None,
    dry_run: DryRun = False,
    device: Device = None,
    overwrite: Overwrite = False,
) -> None:
    """Build one of the paper's benchmarks from the folders as downloaded, then train and score."""
    request = TrainRequest(
        benchmark=name,
        motions=motions,
        labels=labels,
        preset=preset,
        start=start,
        keep_classes=False,
        minutes=minutes,
        settings=tuple(changes or ()),
        baseline=baseline,
        device=device,
    )
    _run(request, Run(out, overwrite=overwrite), dry_run)


def adapt(
    project: Annotated[Path, Option(help="A project with videos.")],
    out: RunFolder,
    part: Annotated[
        ActorPart, Option(help="AC-HPL's predictor, in one pass with no labels, or its label head.")
    ] = "predictor",
    preset: Preset = "default",
    minutes: Minutes = None,
    weights: WeightsFolder = None,
    dry_run: DryRun = False,
    device: Device = None,
    overwrite: Overwrite = False,
) -> None:
    """Train AC-HPL on a project's videos. Run it again to resume."""
    request = AdaptRequest(
        project=project, part=part, preset=preset, minutes=minutes, weights=weights, device=device
    )
    _run(request, Run(out, overwrite=overwrite), dry_run)


def resume(out: RunFolder, device: Device = None) -> None:
    """Go on with an interrupted run, whether a command, the window or Python started it."""
    run = Run(out)
    request = stored_request(run)
    _run(request.model_copy(update={"device": device or request.device}), run, dry_run=False)


def _run(request: Request, run: Run, dry_run: bool) -> None:
    if dry_run:
        run.check_free()
        echo(json.dumps(_describe(request)))
    elif isinstance(request, AdaptRequest):
        with ConsoleFeedback() as feedback:
            outcome = adapting.adapt(request, run, feedback)
        say(f"{outcome} The result is {run.weights}")
    else:
        with ConsoleFeedback() as feedback:
            score = training.train(request, run, feedback)
        say(f"The model is in {run.folder}")
        if score and is_first_process():
            echo(headline(score))


def _describe(request: Request) -> dict[str, object]:
    if isinstance(request, AdaptRequest):
        return adapting.describe(request)
    with ConsoleFeedback() as feedback:
        return training.describe(request, feedback)
