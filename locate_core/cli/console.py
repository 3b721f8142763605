"""What commands say beside their results. It all goes to stderr, and users' text stays text."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from threading import Thread
from typing import TypeVar

import typer
from rich.console import Console
from rich.progress import Progress, TaskID

from locate_core.cli import SUPERVISED
from locate_core.errors import InputError, MissingRateError

_Item = TypeVar("_Item")


def is_first_process() -> bool:
    """Under `torchrun`, only one process speaks."""
    return os.environ.get("RANK", "0") == "0"


def say(text: str) -> None:
    if is_first_process():
        typer.echo(text, err=True)


def complain(error: InputError) -> None:
    advice = "; give it with --source-fps" * isinstance(error, MissingRateError)
    typer.echo(f"{error}{advice}", err=True)


def finish(faults: Iterable[InputError | None]) -> None:
    """End a batch: the good files are done, and each bad one gets its line."""
    errors = [error for error in faults if error]
    for error in errors:
        complain(error)
    if errors:
        raise typer.Exit(1)


@contextmanager
def progress_bar(title: str, total: float) -> Iterator[tuple[Progress, TaskID]]:
    console = Console(stderr=True)
    shown = console.is_terminal and is_first_process()
    with Progress(console=console, transient=True, disable=not shown) as progress:
        yield progress, progress.add_task(title, total=total)


def track(items: Sequence[_Item], title: str = "Reading") -> Iterator[_Item]:
    said_s = time.monotonic()
    with progress_bar(title, len(items)) as (progress, task):
        for count, item in enumerate(items):
            yield item
            progress.advance(task)
            if SUPERVISED in os.environ and time.monotonic() > said_s + 2:
                said_s = time.monotonic()
                say(f"{title}: {count + 1:,} of {len(items):,}")


def end_with_supervisor() -> None:
    """The window holds a child's stdin open, so that the child cannot outlive it."""

    def wait() -> None:
        os.read(0, 1)
        os._exit(1)

    if SUPERVISED in os.environ:
        Thread(target=wait, daemon=True).start()
