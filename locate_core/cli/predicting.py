"""The `predict` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from locate_core.cli.console import ConsoleFeedback, finish, say
from locate_core.cli.options import Device, Model, OverrideFps, Overwrite, Paths, SourceFps, Up
from locate_core.cli.reading import Mappings, Person, for_paths, print_warnings, read_options
from locate_core.files import refuse_inputs
from locate_core.locate.card import DEFAULT_MODEL
from locate_core.text import counted
from locate_core.workflows import propose
from locate_core.workflows.add import find_media


def predict(
    paths: Paths,
    out: Annotated[Path, Option(help="The ActivityNet results file to write.")],
    model: Model = DEFAULT_MODEL,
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
        scans = propose.predict(
            find_media(paths),
            out,
            options,
            model=model,
            min_score=0 if everything else None,
            device=device,
            overwrite=overwrite,
            feedback=feedback,
        )
    if counts := [len(scan.spans) for scan in scans.values() if not scan.error]:
        say(f"Wrote {counted(sum(counts), 'span')} of {counted(len(counts), 'take')}")
    for take, scan in scans.items():
        print_warnings(take.path, scan.doubts)
    finish(scan.error for scan in scans.values())
