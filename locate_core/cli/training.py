"""The `train` and `benchmark` commands."""

import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

from locate_core.cli.console import is_first_process, progress_bar, say, track
from locate_core.cli.options import Device, SourceFps, Up
from locate_core.errors import InputError
from locate_core.motion.formats.options import ReadOptions

if TYPE_CHECKING:
    from locate_core.training.dataset import Dataset

Out = Annotated[Path, Option(help="The run's folder, which then serves as --model.")]
Preset = Annotated[str, Option(help="default or paper.")]
Start = Annotated[
    str | None, Option("--from", help="Fine-tune 'default', 'open' or an earlier run.")
]
Minutes = Annotated[
    float | None, Option(help="Train for this long, in place of the preset's steps.")
]
Changes = Annotated[
    list[str] | None, Option("--set", help="Change a setting, as in model.refine=false.")
]
Rival = Annotated[str | None, Option("--compare", help="Score this model on the same takes.")]
Forget = Annotated[
    bool, Option("--forget", help="With --from, drop the classes that the labels lack.")
]


def train(
    out: Out,
    motions: Annotated[Path | None, Option(help="The folder of motion files.")] = None,
    labels: Annotated[
        Path | None, Option(help="Their labels, in any format that can be imported.")
    ] = None,
    project: Annotated[
        Path | None, Option(help="Train on a project, in place of those two.")
    ] = None,
    unlabelled: Annotated[
        Path | None, Option(help="More takes, for the teachers to label.")
    ] = None,
    preset: Preset = "default",
    start: Start = None,
    forget: Forget = False,
    minutes: Minutes = None,
    changes: Changes = None,
    rival: Rival = None,
    device: Device = None,
    source_fps: SourceFps = None,
    up: Up = None,
) -> None:
    """Train LocATe and score it on the validation takes. Run it again to resume."""
    from locate_core.labels.formats import read_labels
    from locate_core.project.project import Project
    from locate_core.training import sources

    options = ReadOptions(source_fps, up)

    def load() -> "Dataset":
        if project and not (motions or labels):
            with Project(project) as opened:
                data = sources.from_project(opened, track)
        elif motions and labels and not project:
            data = sources.from_folder(motions, read_labels(labels), options, track)
        else:
            raise InputError("give --motions and --labels, or else --project")
        return sources.with_unlabelled(data, unlabelled, options, track) if unlabelled else data

    _run(load, out, preset, start, forget, minutes, changes or [], rival, device)


def benchmark(
    name: Annotated[str, Argument(help="bt20, bt60, pku-cross-subject or pku-cross-view.")],
    motions: Annotated[Path, Option(help="The folder that holds AMASS, or PKU-MMD's skeletons.")],
    labels: Annotated[
        Path, Option(help="The folder that holds BABEL, or PKU-MMD's labels and splits.")
    ],
    out: Out,
    preset: Preset = "default",
    start: Start = None,
    minutes: Minutes = None,
    changes: Changes = None,
    rival: Rival = None,
    device: Device = None,
) -> None:
    """Build one of the paper's benchmarks from the folders as downloaded, then train and score."""
    from locate_core.training.benchmarks import read_benchmark
    from locate_core.training.sources import from_folder

    def load() -> "Dataset":
        return from_folder(motions, read_benchmark(name, labels), ReadOptions(), track)

    _run(load, out, preset, start, True, minutes, changes or [], rival, device)


def _run(
    load: Callable[[], "Dataset"],
    out: Path,
    preset: str,
    start: str | None,
    forget: bool,
    minutes: float | None,
    changes: list[str],
    rival: str | None,
    device: str | None,
) -> None:
    from locate_core.locate.card import read_card
    from locate_core.metrics.tables import headline
    from locate_core.training.recipe import recipe_for
    from locate_core.training.runs import Run

    if minutes is not None and not 0 < minutes < math.inf:
        raise InputError("--minutes must be more than 0")
    recipe, run = recipe_for(preset, changes, read_card(start) if start else None), Run(out)
    data = load()
    if is_first_process():
        run.check_free()
    for note in (
        *data.notes,
        *(f"Left out {key}: {why}" for key, why in data.unmatched.items()),
        *data.problems(),
    ):
        say(note)

    from locate_core.compute import choose_device, joined
    from locate_core.locate.proposer import Proposer
    from locate_core.training import teaching
    from locate_core.training.course import Course

    first, other = (Proposer.load(model, device) if model else None for model in (start, rival))
    course = Course(
        data, recipe, choose_device(device), first, not forget, minutes and 60 * minutes
    )
    with joined(course.device), progress_bar("Training", 1) as (bar, task):
        result = teaching.train(
            course, run, lambda now: bar.update(task, completed=now.done), other, sys.argv[1:]
        )
    say(f"The model is in {out}")
    if result and is_first_process():
        echo(headline(result))
