"""Keeping a project's search index up to date."""

from locate_core.locate.choice import choose_search_model, search_model
from locate_core.project.project import Project
from locate_core.search.library import Library
from locate_core.search.store import store_entries, unindexed
from locate_core.workflows.analysis import Analyser
from locate_core.workflows.feedback import SILENT, Feedback
from locate_core.workflows.propose import STORED_AT_ONCE


def open_library(
    project: Project,
    model: str | None = None,
    device: str | None = None,
    feedback: Feedback = SILENT,
) -> Library:
    """The project's takes, indexed and ready to search. `model` is its search model from now on."""
    if model:
        choose_search_model(project, model)
    index_missing(project, device, feedback)
    library = Library(project)
    library.device = device
    return library


def index_missing(
    project: Project,
    device: str | None = None,
    feedback: Feedback = SILENT,
) -> None:
    """Index the takes that are new or changed. One that cannot be read gets a warning.

    Each batch is stored when it is done, so a run that is stopped carries on from there.
    """
    model = search_model(project)
    if not (due := unindexed(project, model)):
        return
    analyser = Analyser.load(model.name, model.name, device)
    for first in feedback.track(range(0, len(due), STORED_AT_ONCE), "Indexing"):
        clips = due[first : first + STORED_AT_ONCE]
        analysed = analyser.analyse(((clip.path, clip.options) for clip in clips), min_score=1)
        takes = {clip.id: take for clip, take in zip(clips, analysed, strict=True)}
        scans = {clip_id: take.scan for clip_id, take in takes.items()}
        with project.database.transaction():
            project.store_scans(scans)
            store_entries(project, model.identity, scans, {i: t.entries for i, t in takes.items()})
        for scan in scans.values():
            if scan.error:
                feedback.warn(str(scan.error))
