"""What an empty lane says to do next."""

from app.controllers.proposals import ProposalScheduler
from app.panels.timeline.layout import Lane
from app.state.session import Session
from locate_core.project.records import Scene


def hint_for(session: Session, scheduler: ProposalScheduler, lane: Lane) -> str:
    annotations = session.annotations
    if lane.takes_labels and (lane.actor or len(annotations.tiers) > 1):
        return "Drag here to write text." if lane.tier.kind == "text" else ""
    if isinstance(lane.subject, Scene) and not annotations.tracked:
        return "Propose finds the actors. Or drag a box round one in the picture."
    if isinstance(lane.subject, Scene):
        return "Drag here to label what the whole scene does."
    if lane.takes_labels and lane.subject != session.selection.subject:
        return f"Click here, or press P, to label {lane.subject.name}."
    if lane.takes_labels:
        return "Tab plays a proposal and Enter accepts it. Or drag here, or press I then O, to add a label."
    if scheduler.expects(lane.subject.clip_id):
        return "LocATe is watching this take…"
    if hidden := annotations.hidden_count(lane.subject.id):
        return f"No proposals left. Lower the confidence to see {hidden} weaker ones."
    if session.clip and session.clip.model:
        return "No proposals left."
    return "Press Propose to have LocATe suggest spans."
