"""The `add` command."""

from typing import Annotated

from typer import Option

from locate_core.cli.console import ConsoleFeedback, finish, say
from locate_core.cli.options import Device, OverrideFps, Paths, ProjectPath, SourceFps, Up
from locate_core.cli.reading import Mappings, for_paths, print_warnings, read_options
from locate_core.errors import InputError
from locate_core.project.project import Project
from locate_core.text import counted
from locate_core.workflows.add import add_media, choose_models, error_of, find_media, passed_over


def add(
    path: ProjectPath,
    paths: Paths,
    model: Annotated[str | None, Option(help="The project's model from now on.")] = None,
    search_model: Annotated[str | None, Option(help="Its search model: default or open.")] = None,
    commercial: Annotated[
        bool, Option("--commercial", help="From now on, run nothing that is non-commercial.")
    ] = False,
    device: Device = None,
    source_fps: SourceFps = None,
    up: Up = None,
    mappings: Mappings = None,
    override_fps: OverrideFps = False,
) -> None:
    """Add takes and videos to a project, created if need be. Takes are proposed for and indexed."""
    options = for_paths(read_options(source_fps, up, 0, mappings), paths, override_fps)
    files = find_media(paths, videos=True)
    present = [file for file in files if file.path.exists()]
    absent = [InputError("no such file or folder", f.path) for f in files if not f.path.exists()]
    if not present:
        finish(absent)
    with Project(path, create=True) as project, ConsoleFeedback() as feedback:
        choose_models(project, model, search_model, commercial=commercial)
        clips = add_media(project, present, options, device, feedback)
        count = len(project.clips())
    say(f"{path} has {counted(count, 'clip')}")
    for line in passed_over(paths, files):
        say(line)
    for clip in clips:
        print_warnings(clip.path, clip.doubts)
    finish([*absent, *map(error_of, clips)])
