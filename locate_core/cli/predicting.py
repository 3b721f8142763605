"""The `predict` command."""

import re
from pathlib import Path
from typing import Annotated

from typer import Option

from locate_core.cli.console import ConsoleFeedback, finish, say
from locate_core.cli.options import Device, OverrideFps, Overwrite, Paths, SourceFps, Up
from locate_core.cli.reading import Mappings, Person, for_paths, print_warnings, read_options
from locate_core.errors import InputError
from locate_core.files import refuse_inputs
from locate_core.locate.card import DEFAULT_MODEL
from locate_core.project.project import Project
from locate_core.text import counted
from locate_core.workflows import predict as workflow
from locate_core.workflows.add import find_media
from locate_core.workflows.learn import wanted_by
from locate_core.workflows.wanted import Wanted


def predict(
    paths: Paths,
    out: Annotated[Path, Option(help="The ActivityNet results file to write.")],
    model: Annotated[
        str | None, Option(help="'default', 'open' or a training run's folder.")
    ] = None,
    project: Annotated[Path | None, Option(help="Propose as this project would.")] = None,
    classes: Annotated[str | None, Option(help='Propose these by name, as in "wave,clap".')] = None,
    unnamed: Annotated[bool, Option("--unnamed", help="Add movements that fit no class.")] = False,
    everything: Annotated[bool, Option("--all", help="The whole ranked list, for mAP.")] = False,
    device: Device = None,
    source_fps: SourceFps = None,
    up: Up = None,
    person: Person = 0,
    mappings: Mappings = None,
    override_fps: OverrideFps = False,
    overwrite: Overwrite = False,
) -> None:
    """Propose action spans: by default, those that the window shows."""
    refuse_inputs(out, mappings or ())
    options = for_paths(read_options(source_fps, up, person, mappings), paths, override_fps)
    with ConsoleFeedback() as feedback:
        found = workflow.predict(
            find_media(paths),
            out,
            options,
            _wanted(model, project, classes, unnamed),
            min_score=0 if everything else None,
            device=device,
            overwrite=overwrite,
            feedback=feedback,
        )
    if counts := [len(spans) for scan, spans in found.values() if not scan.error]:
        say(f"Wrote {counted(sum(counts), 'span')} of {counted(len(counts), 'take')}")
    for take, (scan, _) in found.items():
        print_warnings(take.path, scan.doubts)
    finish(scan.error for scan, _ in found.values())


def _wanted(model: str | None, project: Path | None, classes: str | None, unnamed: bool) -> Wanted:
    names = [name.strip() for name in re.split("[,;]", classes or "") if name.strip()]
    if classes is not None and (project or not names):
        raise InputError('give --classes one or more names, as in "wave,clap", or else --project')
    if not project:
        return Wanted.of_names(model or DEFAULT_MODEL, names, unnamed=unnamed)
    with Project(project, read_only=True) as opened:
        return wanted_by(opened, model, unnamed=unnamed)
