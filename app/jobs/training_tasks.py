"""What the worker processes do for the training panel."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from app.jobs.reporter import Reporter
from locate_core.errors import InputError
from locate_core.training.runs import Run
from locate_core.workflows import adapt, train
from locate_core.workflows.requests import AdaptRequest, Request, stored_request


def describe(request: Request, reporter: Reporter) -> dict[str, Any]:
    if isinstance(request, AdaptRequest):
        return adapt.describe(request)
    return train.describe(request, reporter)


def run(request: Request, folder: Path, reporter: Reporter) -> None:
    if isinstance(request, AdaptRequest):
        adapt.adapt(request, Run(folder), reporter)
    else:
        train.train(request, Run(folder), reporter)


def resume(folder: Path, reporter: Reporter) -> None:
    run(stored_request(Run(folder)), folder, reporter)


def run_command(arguments: list[str], _reporter: Reporter) -> None:
    """Resumes a run of version 0.1.0, which stored its command and no request."""
    from locate_core.cli.main import main

    sys.argv[1:] = arguments
    with redirect_stderr(io.StringIO()) as said, redirect_stdout(io.StringIO()):
        try:
            main()
        except SystemExit as ending:
            if ending.code:
                cause = said.getvalue().strip().rpartition("\n")[2]
                raise InputError(cause or str(ending.code)) from ending
