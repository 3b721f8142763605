"""The `train` and `benchmark` commands."""

import json
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from locate_core.cli.console import is_first_process, progress_bar, say, track
from locate_core.cli.options import Device, DryRun, Minutes, RunFolder, SourceFps, Up
from locate_core.cli.reading import Mappings, Person, read_options
from locate_core.errors import InputError
from locate_core.labels.formats import read_labels
from locate_core.metrics.tables import headline
from locate_core.project.project import Project
from locate_core.training import sources
from locate_core.training.benchmarks import read_benchmark
from locate_core.training.dataset import Dataset
from locate_core.training.recipe import recipe_for
from locate_core.training.runs import Run
from locate_core.training.starts import load_start, start_card

Preset = Annotated[str, Option(help="default or paper.")]
Start = Annotated[
    str | None, Option("--from", help="Fine-tune 'default', 'open' or an earlier run.")
]
Changes = Annotated[list[str] | None, Option("--set", help="A setting, as in model.refine=false.")]
Rival = Annotated[str | None, Option("--compare", help="Score this model on the same takes.")]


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
    rival: Rival = None,
    dry_run: DryRun = False,
    device: Device = None,
    source_fps: SourceFps = None,
    up: Up = None,
    person: Person = 0,
    mappings: Mappings = None,
) -> None:
    """Train LocATe and score it on the validation takes. Run it again to resume."""
    job = _Job(Run(out), preset, start, not forget, minutes, changes or [], rival, dry_run, device)
    options = read_options(source_fps, up, person, mappings)
    if project and not (motions or labels):
        with Project(project) as opened:
            data = sources.from_project(opened, track, settle=not dry_run)
    elif motions and labels and not project:
        data = sources.from_folder(motions, read_labels(labels), options, track)
    else:
        raise InputError("give --motions and --labels, or else --project")
    if unlabelled:
        data = sources.with_unlabelled(data, unlabelled, options, track)
    job.do(replace(data, terms=[*data.terms, *(terms or ())]))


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
    rival: Rival = None,
    dry_run: DryRun = False,
    device: Device = None,
) -> None:
    """Build one of the paper's benchmarks from the folders as downloaded, then train and score."""
    job = _Job(Run(out), preset, start, False, minutes, changes or [], rival, dry_run, device)
    job.do(sources.from_folder(motions, read_benchmark(name, labels), read_options(), track))


@dataclass
class _Job:
    """Its settings are checked before any time is spent on the data."""

    run: Run
    preset: str
    start: str | None
    keep_classes: bool
    minutes: float | None
    changes: list[str]
    rival: str | None
    dry_run: bool
    device: str | None

    def __post_init__(self) -> None:
        self._recipe = recipe_for(
            self.preset, self.changes, start_card(self.start) if self.start else None
        )
        self.run.check_free()

    def do(self, data: Dataset) -> None:
        if self.dry_run:
            echo(json.dumps(data.summary()))
            return
        left_out = (f"Left out {key}: {cause}" for key, cause in data.unmatched.items())
        say("\n".join([*data.notes, *left_out, *data.problems()]))

        from locate_core.compute import choose_device, joined
        from locate_core.locate.proposer import Proposer
        from locate_core.training import teaching
        from locate_core.training.course import Course

        device = choose_device(self.device)
        start = load_start(self.start, self.device) if self.start else None
        rival = Proposer.load(self.rival, self.device) if self.rival else None
        course = Course(
            data, self._recipe, device, start, self.keep_classes, self.minutes and 60 * self.minutes
        )
        with joined(device), progress_bar("Training", 1) as (bar, task):
            result = teaching.train(
                course,
                self.run,
                lambda now: bar.update(task, completed=now.done),
                rival,
                sys.argv[1:],
            )
        say(f"The model is in {self.run.folder}")
        if result and is_first_process():
            echo(headline(result))
