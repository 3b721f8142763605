"""Proposing spans: for a project's takes, which are indexed at the same reading, or for files."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from locate_core.labels.formats.activitynet import write_results
from locate_core.locate.card import DEFAULT_MODEL, identity
from locate_core.locate.choice import chosen_model as chosen_proposal_model
from locate_core.motion.formats.options import ReadOptions
from locate_core.motion.library import Kind, TakeFile
from locate_core.outputs import Outputs
from locate_core.project.project import WEAKEST_PROPOSAL, Project
from locate_core.project.records import Clip
from locate_core.scan import Scan
from locate_core.search.model import chosen_model, search_model
from locate_core.search.store import Entry, store_entries, unindexed
from locate_core.workflows.feedback import SILENT, Feedback

if TYPE_CHECKING:
    from locate_core.locate.proposer import Proposer
    from locate_core.search.indexer import Indexer

_STORED_AT_ONCE = 200


@dataclass(frozen=True)
class BatchResult:
    """The proposals and index entries of some clips, by id. It can pass between processes."""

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
        {clip.id: replace(scan, model=None) if clip.done else scan for clip, scan, _ in pairs},
        {clip.id: entry for clip, _, entry in pairs},
        proposer.device.type,
    )


def catch_up(
    project: Project,
    clip_ids: Collection[int],
    device: str | None = None,
    feedback: Feedback = SILENT,
) -> None:
    """Propose for and index those of the clips that are pending, with the project's own models.

    Each batch is stored when it is done, so a run that is stopped carries on from there.
    """
    model = chosen_proposal_model(project)
    clips = [clip for clip in pending_clips(project, identity(model)) if clip.id in clip_ids]
    if not clips:
        return

    from locate_core.locate.proposer import Proposer
    from locate_core.search.indexer import Indexer

    proposer = Proposer.load(model, device)
    indexer = Indexer(search_model(chosen_model(project)), device)
    for first in feedback.track(range(0, len(clips), _STORED_AT_ONCE), "Proposing and indexing"):
        propose_and_index(clips[first : first + _STORED_AT_ONCE], proposer, indexer).store(project)


def predict(
    takes: Sequence[TakeFile],
    out: Path,
    options: ReadOptions,
    *,
    model: str = DEFAULT_MODEL,
    min_score: float | None = None,
    device: str | None = None,
    overwrite: bool = False,
    feedback: Feedback = SILENT,
) -> dict[TakeFile, Scan]:
    """Write the takes' proposals to `out`, as ActivityNet results. Unreadable takes carry errors.

    Under `torchrun` the processes share the takes, and only the first writes or returns any.
    """
    with Outputs("predict", [take.path for take in takes], overwrite) as outputs:
        outputs.claim(out)

        from locate_core.compute import joined, rank, shared_out
        from locate_core.locate.proposer import Proposer

        proposer = Proposer.load(model, device)
        with joined(proposer.device):
            scans = shared_out(
                [(take.path, options) for take in takes],
                lambda files: proposer.propose_files(feedback.track(files, "Proposing"), min_score),
            )
            if rank():
                return {}
        by_take = dict(zip(takes, scans, strict=True))
        if results := {take.key: scan.spans for take, scan in by_take.items() if not scan.error}:
            write_results(out, results, proposer.name)
    return by_take
