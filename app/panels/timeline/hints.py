"""What an empty lane says to do next."""

from app.jobs.proposal_queue import ProposalQueue
from app.panels.timeline.layout import Lane
from app.state.session import Session


def hint_for(session: Session, proposing: ProposalQueue, lane: Lane) -> str:
    if session.video and not session.actors.items:
        return "Propose finds the actors. Or drag a box round one in the picture."
    if session.video:
        return "Drag here to label what the whole scene does."
    if lane.takes_labels:
        return "Tab plays a proposal and Enter accepts it. Or drag here, or press I then O, to add a label."
    if session.clip and proposing.expects(session.clip.id):
        return "LocATe is watching this take…"
    if hidden := session.spans.hidden_count:
        return f"No proposals left. Lower the confidence to see {hidden} weaker ones."
    if session.clip and session.clip.model:
        return "No proposals left."
    return "Press Propose to have LocATe suggest spans."
