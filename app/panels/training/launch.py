"""A training run that is ready to start, and the command that would do the same in a terminal."""

import shlex
import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from app.jobs import training_tasks
from app.jobs.worker import Task
from locate_core.training.reports import ActorReport, Report
from locate_core.training.runs import Run
from locate_core.workflows.requests import AdaptRequest, Request, TrainRequest


@dataclass(frozen=True)
class Launch:
    run: Run
    task: Task[None]
    arguments: list[str]

    @classmethod
    def new(cls, request: Request, folder: Path) -> Self:
        task = partial(training_tasks.run, request, folder)
        return cls(Run(folder), task, _arguments(request, folder))

    @classmethod
    def resuming(cls, run: Run, report: Report | ActorReport) -> Self:
        arguments = report.command_into(run.folder)
        if report.request:
            return cls(run, partial(training_tasks.resume, run.folder), arguments)
        return cls(run, partial(training_tasks.run_command, arguments), arguments)

    @property
    def command_line(self) -> str:
        """As one would type it in this system's shell."""
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        return join(["locate-studio", *self.arguments])


def _arguments(request: Request, folder: Path) -> list[str]:
    """The command's arguments for a request, as far as the form sets its fields."""
    command, options = _adapt(request) if isinstance(request, AdaptRequest) else _train(request)
    options += [
        ("--out", folder),
        ("--preset", request.preset),
        ("--minutes", request.minutes and f"{request.minutes:g}"),
        ("--device", request.device),
    ]
    return [*command, *(str(word) for option in options if option[1] for word in option)]


def _adapt(request: AdaptRequest) -> tuple[list[str], list[tuple[str, object]]]:
    return ["adapt"], [
        ("--project", request.project),
        ("--part", request.part),
        ("--weights", request.weights),
    ]


def _train(request: TrainRequest) -> tuple[list[str], list[tuple[str, object]]]:
    if request.benchmark:
        command = ["benchmark", request.benchmark]
    else:
        command = ["train"] if request.keep_classes else ["train", "--forget"]
    return command, [
        ("--project", request.project),
        ("--motions", request.motions),
        ("--labels", request.labels),
        ("--from", request.start),
        ("--compare", request.baseline),
        *(("--set", setting) for setting in request.settings),
    ]
