"""What an annotator goes through by class, across the library, and the ends that a key is given."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from heapq import nlargest
from operator import attrgetter

import numpy as np

from locate_core.arrays import Floats
from locate_core.labels.span import WEAKEST_PROPOSAL, overlap
from locate_core.learning.discovery import group_movements
from locate_core.learning.ends import offered_ends
from locate_core.project.project import Project
from locate_core.project.records import UNNAMED, ActionClass, Item, Label, Proposal, Verdict
from locate_core.workflows.learn import Snapshot

_MOST_DISCOVERED = 1500


def best_proposals(
    project: Project, class_id: int, shown: Callable[[Proposal], bool], count: int
) -> list[Proposal]:
    """The best `count` open proposals of a class, in the clips that are not reviewed for it."""
    ids = project.class_ids() | {UNNAMED.name: UNNAMED.id}
    sql = """SELECT clip_id, name, max(score) FROM proposals WHERE clip_id IN (SELECT id FROM clips)
        GROUP BY clip_id, name ORDER BY 3 DESC"""
    reviews, found = project.reviews(), dict[int, list[Proposal]]()
    best: list[Proposal] = []
    for clip_id, name, score in project.database.query(sql):
        if len(best) == count and score <= best[-1].score:
            break
        if ids.get(name.casefold()) == class_id and clip_id not in found:
            found[clip_id] = [
                proposal
                for proposal in project.proposals(clip_id)
                if proposal.class_id == class_id
                and shown(proposal)
                and not _is_reviewed(class_id, reviews.get(proposal.subject_id, frozenset()))
            ]
            best = nlargest(count, best + found[clip_id], key=attrgetter("score"))
    return best


def _is_reviewed(class_id: int, reviewed: frozenset[int]) -> bool:
    return bool(reviewed) if class_id == UNNAMED.id else class_id in reviewed


def doubtful_labels(project: Project, snapshot: Snapshot, action: ActionClass) -> list[Label]:
    """A class's labels, starting with those that its labels in other subjects explain least."""
    learner = snapshot.wanted(project).learner
    fits: dict[Label, float] = {}
    sql = "SELECT DISTINCT subject_id FROM labels WHERE class_id = ?"
    for (subject_id,) in project.database.query(sql, action.id):
        labels = [label for label in project.labels_of(subject_id) if label.class_id == action.id]
        own = np.full(len(labels), np.inf)
        if labels and learner and action.name in learner.classes and subject_id in snapshot.clip_of:
            subject = snapshot.observe(project, subject_id)
            own = learner.support(subject_id, subject, action.name, _times_s(labels))
        fits.update(zip(labels, own.tolist(), strict=True))
    return sorted(fits, key=fits.__getitem__)


def discover(
    project: Project, snapshot: Snapshot, shown: Callable[[Proposal], bool]
) -> list[list[Proposal]]:
    """The library's unnamed movements, in groups of like ones. The largest group comes first."""
    by_subject = defaultdict(list)
    for proposal in best_proposals(project, UNNAMED.id, shown, _MOST_DISCOVERED):
        if proposal.subject_id in snapshot.clip_of:
            by_subject[proposal.subject_id].append(proposal)
    subjects = [(snapshot.observe(project, i), _times_s(own)) for i, own in by_subject.items()]
    proposals = [proposal for own in by_subject.values() for proposal in own]
    return [[proposals[row] for row in group] for group in group_movements(subjects)]


def ends_for(
    project: Project, snapshot: Snapshot, subject_id: int, name: str, time_s: float
) -> list[tuple[float, float]]:
    """Where an action of that class, which is under way at `time_s`, may start and end. Best first."""
    wanted, subject = snapshot.wanted(project), snapshot.observe(project, subject_id)
    if wanted.learner and name in wanted.learner.classes:
        guesses = wanted.learner.around(subject, name, time_s)
    else:
        by_name = wanted.named.propose(subject.encoding, WEAKEST_PROPOSAL / 5)
        guesses = [span for span in (*(subject.proposed or ()), *by_name) if span.label == name]
    return offered_ends(subject.encoding, time_s, guesses)


def is_settled(project: Project, proposal: Proposal) -> bool:
    """Whether someone has labelled or ruled on the same action already."""
    subject_id = proposal.subject_id
    work: list[Label | Verdict] = [*project.labels_of(subject_id), *project.verdicts_of(subject_id)]
    times_s = [(each.start_s, each.end_s) for each in work if each.class_id == proposal.class_id]
    return bool((overlap(_times_s([proposal]), np.reshape(times_s, (-1, 2))) >= 0.5).any())


def _times_s(items: Sequence[Item]) -> Floats:
    return np.array([(item.start_s, item.end_s) for item in items])
