"""What commands say beside their results. It all goes to stderr, and users' text stays text."""

import os
import sys
from collections.abc import Iterable
from io import TextIOWrapper
from typing import Self

import typer
from rich.console import Console
from rich.progress import Progress as RichProgress

from locate_core.errors import InputError, MissingRateError
from locate_core.outputs import OutputExistsError
from locate_core.workflows.feedback import Feedback

_ADVICE: dict[type[InputError], str] = {
    MissingRateError: "; give it with --source-fps",
    OutputExistsError: "; choose another name, or give --overwrite",
}


def is_first_process() -> bool:
    """Under `torchrun`, only one process speaks."""
    return os.environ.get("RANK", "0") == "0"


def say(text: str) -> None:
    if is_first_process():
        typer.echo(text, err=True)


def complain(error: InputError) -> None:
    typer.echo(f"{error}{_ADVICE.get(type(error), '')}", err=True)


def finish(faults: Iterable[InputError | None]) -> None:
    """End a batch: the good files are done, and each bad one gets its line."""
    errors = [error for error in faults if error]
    for error in errors:
        complain(error)
    if errors:
        raise typer.Exit(1)


class ConsoleFeedback(Feedback):
    """Lines on stderr, and inside its `with` a progress bar, if stderr is a terminal."""

    def __init__(self) -> None:
        console = Console(stderr=True)
        shown = console.is_terminal and is_first_process()
        self._bar = RichProgress(console=console, transient=True, disable=not shown)
        self._task = self._bar.add_task("", total=1, visible=False)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:  # Stopping one that never showed prints an empty line.
            self._bar.stop()

    def note(self, text: str) -> None:
        say(text)

    def warn(self, text: str) -> None:
        say(text)

    def progress(self, title: str, share: float) -> None:
        self._bar.update(self._task, description=title, completed=share, visible=True)


def write_utf8() -> None:
    """Windows gives redirected output a code page, which cannot hold every class name."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
