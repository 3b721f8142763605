"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from locate_core.errors import InputError
from locate_core.motion.conventions import Axis
from locate_core.motion.library import TakeFile, find_takes

Paths = Annotated[list[Path], Argument(metavar="PATH...", help="Motion files, or folders of them.")]
ProjectPath = Annotated[Path, Argument(metavar="PROJECT", help="A .locate file.")]
SourceFps = Annotated[
    float | None, Option(help="The frame rate of files that do not state theirs.")
]
Up = Annotated[
    Axis | None,
    Option(help="The files' up axis, if it is worked out wrongly.", case_sensitive=False),
]
Model = Annotated[str, Option(help="'default', or a training run's folder.")]
Device = Annotated[
    str | None, Option(help="cuda, cuda:N, mps or cpu. By default, the first that is here.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


def takes_in(paths: list[Path]) -> list[TakeFile]:
    takes = find_takes(paths)
    if not takes:
        raise InputError("holds no motion files", paths[0])
    return takes
