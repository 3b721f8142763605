"""Keeping a project's search index up to date."""

from collections.abc import Callable, Iterable, Sequence

from locate_core.errors import InputError
from locate_core.project.project import Project
from locate_core.search.model import chosen_model, search_model
from locate_core.search.store import store_entries, unindexed

_STORED_AT_ONCE = 200


def index_missing(
    project: Project,
    device: str | None = None,
    progress: Callable[[Sequence[int]], Iterable[int]] = iter,
) -> list[InputError]:
    """Index the takes that are new or changed, and give the errors of those that cannot be read.

    Each batch is stored when it is done, so a run that is stopped carries on from there.
    """
    model = search_model(chosen_model(project))
    if not (due := unindexed(project, model)):
        return []

    from locate_core.search.indexer import Indexer

    indexer, errors = Indexer(model, device), []
    for first in progress(range(0, len(due), _STORED_AT_ONCE)):
        clips = due[first : first + _STORED_AT_ONCE]
        entries = indexer.index_files((clip.path, clip.options) for clip in clips)
        store_entries(project, {c.id: entry for c, entry in zip(clips, entries, strict=True)})
        errors += [entry.error for entry in entries if entry.error]
    return errors
