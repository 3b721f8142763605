"""Commands on a project."""

from pathlib import Path
from typing import Annotated

from typer import Option

from locate_core.cli.console import finish, say, track
from locate_core.cli.options import Device, Paths, ProjectPath, SourceFps, Up, takes_in
from locate_core.errors import InputError
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.scan import Scan
from locate_core.project import clip_edits
from locate_core.project.project import WEAKEST_PROPOSAL, Project
from locate_core.text import counted

_STORED_AT_ONCE = 200


def add(
    path: ProjectPath,
    paths: Paths,
    model: Annotated[str | None, Option(help="The project's model from now on.")] = None,
    device: Device = None,
    source_fps: SourceFps = None,
    up: Up = None,
) -> None:
    """Add takes to a project, which is created if need be, and propose spans for them."""
    takes = takes_in(paths)
    absent = [
        InputError("no such file or folder", take.path) for take in takes if not take.path.exists()
    ]
    takes = [take for take in takes if take.path.exists()]
    if not takes:
        finish(absent)

    from locate_core.locate.card import DEFAULT_MODEL
    from locate_core.locate.proposer import Proposer

    with Project(path, create=True) as project:
        proposer = Proposer.load(model or project.setting("model") or DEFAULT_MODEL, device)
        if model:
            project.set_setting(
                "model", model if model == DEFAULT_MODEL else str(Path(model).resolve())
            )
        ids = set(clip_edits.add(project, takes))
        changes = {
            c.id: ReadOptions(source_fps or c.options.fps, up or c.options.up)
            for c in project.clips()
            if c.id in ids
        }
        clip_edits.set_options(project, changes)
        due = [
            c
            for c in project.clips()
            if c.id in ids and (c.error or c.needs_proposals(proposer.name))
        ]
        scans: list[Scan] = []
        for first in track(range(0, len(due), _STORED_AT_ONCE), "Proposing"):
            clips = due[first : first + _STORED_AT_ONCE]
            scans += proposer.propose_files(((c.path, c.options) for c in clips), WEAKEST_PROPOSAL)
            project.store_scans(
                {clip.id: scan for clip, scan in zip(clips, scans[first:], strict=True)}
            )
        faults = [scan.error for scan in scans if scan.error]
        if len(faults) < len(ids):
            say(
                f"{path} has {counted(len(project.clips()), 'clip')}; proposed for {len(due) - len(faults):,}"
            )
    finish(absent + faults)
