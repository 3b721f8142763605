"""Keeping a project's search index up to date."""

from locate_core.project.project import Project
from locate_core.search.library import Library
from locate_core.search.model import choose_model, chosen_model, search_model
from locate_core.search.store import store_entries, unindexed
from locate_core.workflows.feedback import SILENT, Feedback

_STORED_AT_ONCE = 200


def open_library(
    project: Project,
    model: str | None = None,
    device: str | None = None,
    feedback: Feedback = SILENT,
) -> Library:
    """The project's takes, indexed and ready to search. `model` is its search model from now on."""
    if model:
        choose_model(project, model)
    index_missing(project, device, feedback)
    return Library(project)


def index_missing(
    project: Project,
    device: str | None = None,
    feedback: Feedback = SILENT,
) -> None:
    """Index the takes that are new or changed. One that cannot be read gets a warning.

    Each batch is stored when it is done, so a run that is stopped carries on from there.
    """
    model = search_model(chosen_model(project))
    if not (due := unindexed(project, model)):
        return

    from locate_core.search.indexer import Indexer

    indexer = Indexer(model, device)
    for first in feedback.track(range(0, len(due), _STORED_AT_ONCE), "Indexing"):
        clips = due[first : first + _STORED_AT_ONCE]
        entries = indexer.index_files((clip.path, clip.options) for clip in clips)
        store_entries(project, {c.id: entry for c, entry in zip(clips, entries, strict=True)})
        for entry in entries:
            if entry.error:
                feedback.warn(str(entry.error))
