"""Proposing for a project's takes, which are indexed at the same reading."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from locate_core.labels.span import WEAKEST_PROPOSAL
from locate_core.learning.store import store_model_spans
from locate_core.locate.card import Card, identity
from locate_core.locate.choice import chosen_model, search_model
from locate_core.motion.library import Kind
from locate_core.project.project import Project
from locate_core.project.records import Clip, ProposalSet
from locate_core.scan import Scan
from locate_core.search.store import store_entries, unindexed
from locate_core.workflows.analysis import AnalysedTake, Analyser
from locate_core.workflows.feedback import SILENT, Feedback
from locate_core.workflows.learn import update_proposals

STORED_AT_ONCE = 200


@dataclass(frozen=True)
class BatchResult:
    """The proposals and index entries of some clips, by id. It can pass between processes."""

    takes: dict[int, AnalysedTake]
    done: Collection[int]  # the clips that keep the proposals that they have
    model: str
    card: Card
    encoder: str
    device: str

    @property
    def scans(self) -> dict[int, Scan]:
        return {clip_id: take.scan for clip_id, take in self.takes.items()}

    def store(self, project: Project) -> None:
        """These are the model's own classes. `update_proposals` then adds the project's others."""
        with project.database.transaction():
            project.store_scans(self.scans)
            entries = {clip_id: take.entries for clip_id, take in self.takes.items()}
            store_entries(project, self.encoder, self.scans, entries)
            spans = {
                person.id: own
                for clip_id, take in self.takes.items()
                for person, own in zip(project.people(clip_id), take.spans, strict=False)
            }
            store_model_spans(project, self.model, spans)
            done = {person.id for clip_id in self.done for person in project.people(clip_id)}
            shown = {subject_id: own for subject_id, own in spans.items() if subject_id not in done}
            thresholds = {name: self.card.threshold_of(name) for name in self.card.classes}
            project.store_proposals(ProposalSet(self.model, shown, thresholds=thresholds))


def pending_clips(project: Project, model_name: str) -> list[Clip]:
    """The takes that lack that model's proposals, or are not in the search index."""
    stale = {clip.id for clip in unindexed(project, search_model(project))}
    takes = (clip for clip in project.clips() if clip.kind == Kind.MOTION)
    return [clip for clip in takes if clip.id in stale or clip.needs_proposals(model_name)]


def propose_and_index(clips: Sequence[Clip], analyser: Analyser) -> BatchResult:
    """A clip that is done is indexed, but keeps the proposals that it has."""
    assert analyser.encoder
    takes = analyser.analyse(((clip.path, clip.options) for clip in clips), WEAKEST_PROPOSAL)
    return BatchResult(
        {clip.id: take for clip, take in zip(clips, takes, strict=True)},
        {clip.id for clip in clips if clip.done},
        analyser.proposer.name,
        analyser.proposer.card,
        analyser.encoder.name,
        analyser.proposer.device.type,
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
    model = chosen_model(project)
    clips = [clip for clip in pending_clips(project, identity(model)) if clip.id in clip_ids]
    if clips:
        analyser = Analyser.load(model, search_model(project).name, device)
        for first in feedback.track(range(0, len(clips), STORED_AT_ONCE), "Proposing and indexing"):
            propose_and_index(clips[first : first + STORED_AT_ONCE], analyser).store(project)
    update_proposals(project, feedback)
