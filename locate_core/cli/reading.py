"""The options that say how motion files are to be read."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

from locate_core.cli.console import say
from locate_core.errors import InputError
from locate_core.motion.cleanup.conventions import Axis
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.rigs.mapping import RigMapping

Mappings = Annotated[
    list[Path] | None,
    Option("--mapping", metavar="FILE", help="A rig mapping saved from the window. Repeatable."),
]
Animation = Annotated[
    str | None, Option(metavar="NAME", help="Which of an FBX or glTF file's animations.")
]
Person = Annotated[int, Option(min=0, help="Which person of a take with several, counted from 0.")]


def read_options(
    source_fps: float | None = None,
    up: Axis | None = None,
    person: int = 0,
    mappings: list[Path] | None = None,
) -> ReadOptions:
    return ReadOptions(source_fps, up, person, tuple(map(RigMapping.load, mappings or ())))


def for_paths(options: ReadOptions, paths: Sequence[Path], override_fps: bool) -> ReadOptions:
    """`--source-fps` corrects a file that is named alone. Among others, a stated rate is trusted."""
    if override_fps and options.fps is None:
        raise InputError("--override-fps needs --source-fps")
    if options.fps is None or override_fps or (len(paths) == 1 and not paths[0].is_dir()):
        return options
    say(f"Files that state no rate are read at {options.fps:g} fps; for all, give --override-fps")
    return options.for_many_files()


def print_warnings(path: Path, doubts: Iterable[str]) -> None:
    for doubt in doubts:
        say(f"{path}: warning: {doubt}")
