"""Proposing for a project's takes and indexing them, with one reading of each file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from locate_core.motion.library import Kind
from locate_core.project.project import WEAKEST_PROPOSAL, Project
from locate_core.project.records import Clip
from locate_core.scan import Scan
from locate_core.search.model import chosen_model, search_model
from locate_core.search.store import Entry, store_entries, unindexed

if TYPE_CHECKING:
    from locate_core.locate.proposer import Proposer
    from locate_core.search.indexer import Indexer


@dataclass(frozen=True)
class BatchResult:
    """By clip id. It is small enough to pass between processes."""

    scans: dict[int, Scan]
    entries: dict[int, Entry] = field(default_factory=dict)
    device: str = ""

    def store(self, project: Project) -> None:
        project.store_scans(self.scans)
        store_entries(project, self.entries)


def pending_clips(project: Project, model_name: str) -> list[Clip]:
    """The takes that lack that model's proposals, or are not in the search index."""
    stale = {clip.id for clip in unindexed(project, search_model(chosen_model(project)))}
    takes = (clip for clip in project.clips() if clip.kind == Kind.MOTION)
    return [clip for clip in takes if clip.id in stale or clip.needs_proposals(model_name)]


def propose_and_index(clips: Sequence[Clip], proposer: Proposer, indexer: Indexer) -> BatchResult:
    """A clip that is done is indexed, but keeps the proposals that it has."""
    files = ((clip.path, clip.options) for clip in clips)
    scans = proposer.propose_files(files, WEAKEST_PROPOSAL, indexer.add)
    pairs = list(zip(clips, scans, indexer.finish(scans), strict=True))
    return BatchResult(
        {clip.id: scan for clip, scan, _ in pairs if scan.error or not clip.done},
        {clip.id: entry for clip, _, entry in pairs},
        proposer.device.type,
    )
