"""The `adapt` command."""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option, echo

from locate_core.achpl.config import preset_named
from locate_core.achpl.weights import Weights
from locate_core.cli.console import progress_bar, say
from locate_core.cli.options import Device, DryRun, Minutes, RunFolder, WeightsFolder
from locate_core.errors import InputError
from locate_core.project.project import Project
from locate_core.training.runs import Progress, Run
from locate_core.workflows.actor_examples import actor_examples, videos


def adapt(
    project: Annotated[Path, Option(help="A project with videos.")],
    out: RunFolder,
    part: Annotated[
        Literal["predictor", "actor-head", "scene-head"],
        Option(help="AC-HPL's predictor, in one pass with no labels, or its label head."),
    ] = "predictor",
    preset: Annotated[str, Option(help="default, or paper.")] = "default",
    minutes: Minutes = None,
    weights: WeightsFolder = None,
    dry_run: DryRun = False,
    device: Device = None,
) -> None:
    """Train AC-HPL on a project's videos. Run it again to resume."""
    run, settings, seconds = Run(out), preset_named(preset), minutes and 60 * minutes
    run.check_free()
    with Project(project) as opened:
        clips = videos(opened)
        found = [] if part == "predictor" else actor_examples(opened, scenes=part == "scene-head")
    labelled = [subject for subject in found if subject.label]
    counts = Counter(subject.label for subject in labelled)
    if not clips:
        raise InputError("has no videos", project)
    if part != "predictor" and len(counts) < 2:
        raise InputError(
            f"needs labelled {part.removesuffix('-head')}s of at least two actions", project
        )
    keys = sorted({subject.clip.key for subject in labelled}) or [clip.key for clip in clips]
    report: dict[str, Any] = {
        "plan": {"part": part, "preset": settings.name},
        "command": sys.argv[1:],
        "training_takes": keys,
        "takes": {"training": len(keys)},
        "spans": counts,
    }
    if dry_run:
        echo(json.dumps(report))
        return

    from locate_core.achpl.model import ActorModel
    from locate_core.workflows import adapt as actor_runs

    with progress_bar("Training", 1) as (bar, task):

        def listen(progress: Progress) -> None:
            bar.update(task, completed=progress.done)

        source = Weights(weights, lambda name, share: say(f"Downloading {name}: {share:.0%}"))
        if part == "predictor":
            actor_runs.adapt(
                ActorModel.load(settings, device, weights=source),
                clips,
                run,
                report,
                seconds,
                listen,
            )
        else:
            actor_runs.fit_head(labelled, device, source, run, report, seconds, listen)
    say(f"{run.report()['outcome']} The result is {run.weights}")
