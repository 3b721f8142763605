"""The `add` command."""

from dataclasses import replace
from typing import Annotated

from typer import Option

from locate_core.cli.console import finish, say, track
from locate_core.cli.options import Device, Paths, ProjectPath, SourceFps, Up
from locate_core.cli.reading import Mappings, read_options, voice_doubts
from locate_core.errors import InputError, MissingRateError
from locate_core.locate.card import identity
from locate_core.locate.choice import choose_model, chosen_model
from locate_core.motion.library import Kind
from locate_core.project import clip_edits
from locate_core.project.project import Project
from locate_core.project.records import Clip
from locate_core.scan import Fault, scan
from locate_core.search import model as search_models
from locate_core.text import counted
from locate_core.workflows.add import find_media
from locate_core.workflows.propose import pending_clips, propose_and_index

_STORED_AT_ONCE = 200


def add(
    path: ProjectPath,
    paths: Paths,
    model: Annotated[str | None, Option(help="The project's model from now on.")] = None,
    search_model: Annotated[str | None, Option(help="Its search model: default or open.")] = None,
    device: Device = None,
    source_fps: SourceFps = None,
    up: Up = None,
    mappings: Mappings = None,
) -> None:
    """Add takes and videos to a project, created if need be. Takes are proposed for and indexed."""
    takes, options = find_media(paths, videos=True), read_options(source_fps, up, 0, mappings)
    absent = [InputError("no such file or folder", t.path) for t in takes if not t.path.exists()]
    if len(absent) == len(takes):
        finish(absent)
    with Project(path, create=True) as project:
        _choose_models(project, model, search_model)
        for mapping in options.mappings:
            clip_edits.save_mapping(project, mapping)
        ids = set(clip_edits.add(project, [take for take in takes if take.path.exists()]))

        def added() -> list[Clip]:
            return [clip for clip in project.clips() if clip.id in ids]

        if up:
            clip_edits.set_options(project, {c.id: replace(c.options, up=up) for c in added()})
        _read(project, added(), device)
        if rateless := [clip for clip in added() if source_fps and clip.lacks_rate]:
            clip_edits.set_options(
                project, {c.id: replace(c.options, fps=source_fps) for c in rateless}
            )
            _read(project, added(), device)
        clips = added()
        say(f"{path} has {counted(len(project.clips()), 'clip')}")
    for clip in clips:
        voice_doubts(clip.path, clip.doubts)
    kinds = {Fault.NEEDS_RATE: MissingRateError}
    finish(
        [
            *absent,
            *(
                kinds.get(c.fault, InputError)(c.error, c.path)
                for c in clips
                if c.error and c.fault
            ),
        ]
    )


def _choose_models(project: Project, model: str | None, search_model: str | None) -> None:
    if model:
        identity(model)
        choose_model(project, model)
    if search_model:
        search_models.choose_model(project, search_model)


def _read(project: Project, clips: list[Clip], device: str | None) -> None:
    """Each batch is stored when it is done, so a run that is stopped carries on from there."""
    for clip in clips:
        if clip.kind == Kind.VIDEO and clip.needs_reading():
            project.store_scans({clip.id: scan(clip.path, clip.options)[0]})
    ids, model = {clip.id for clip in clips}, chosen_model(project)
    if not (takes := [clip for clip in pending_clips(project, identity(model)) if clip.id in ids]):
        return

    from locate_core.locate.proposer import Proposer
    from locate_core.search.indexer import Indexer

    proposer = Proposer.load(model, device)
    indexer = Indexer(search_models.search_model(search_models.chosen_model(project)), device)
    for first in track(range(0, len(takes), _STORED_AT_ONCE), "Proposing and indexing"):
        propose_and_index(takes[first : first + _STORED_AT_ONCE], proposer, indexer).store(project)
