"""What the review grid can go through, a page at a time, and what confirming a page does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from app.state.session import Session
from locate_core.project import span_edits
from locate_core.project.project import Project
from locate_core.project.records import ActionClass, Item, Moment, Proposal
from locate_core.search.query import Hit
from locate_core.workflows.learn import Snapshot
from locate_core.workflows.review import best_proposals, discover, doubtful_labels, is_settled

COLUMNS, ROWS = 6, 3
PAGE = COLUMNS * ROWS


class Deck(ABC):
    verb = "Accept the page"
    hint = "Strike out the wrong ones. They are rejected, and the rest are accepted."
    asks_class = False

    def __init__(self, session: Session, action: ActionClass | None = None) -> None:
        self._session, self.action = session, action
        self._shown = session.annotations.confidence.shows
        self._model = session.models.choice

    @abstractmethod
    def page(self, project: Project, number: int) -> Sequence[Item]:
        """It runs on a thread."""

    def confirm(self, kept: Sequence[Item], struck: Sequence[Item], name: str = "") -> int:
        """Make one undo step of it. Returns how many pages on the next one is."""
        session = self._session
        with session.history.grouped("Review a page"):
            if proposals := [item for item in kept if isinstance(item, Proposal)]:
                session.edit(span_edits.accept, proposals)
            if struck:
                session.edit(span_edits.remove, struck)
        return 1


class ProposalDeck(Deck):
    """A class's proposals, best first. They are read again for each page, as they improve."""

    def page(self, project: Project, number: int) -> Sequence[Item]:
        assert self.action
        return best_proposals(project, self.action.id, self._shown, PAGE * (number + 1))[
            PAGE * number :
        ]

    def confirm(self, kept: Sequence[Item], struck: Sequence[Item], name: str = "") -> int:
        super().confirm(kept, struck)
        return 0


class LabelDeck(Deck):
    verb = "Delete those struck out"
    hint = "The most doubtful come first. Strike out mistakes, or double-click one to mend it."
    _labels: Sequence[Item] | None = None

    def page(self, project: Project, number: int) -> Sequence[Item]:
        assert self.action
        with project.database.reading():
            if self._labels is None:
                self._labels = doubtful_labels(project, Snapshot(project, self._model), self.action)
            page = self._labels[PAGE * number :][:PAGE]
            now = {label.id: label for old in page for label in project.labels_of(old.subject_id)}
        return [
            now[old.id] for old in page if old.id in now and now[old.id].class_id == old.class_id
        ]


class GroupDeck(Deck):
    """Unnamed movements, a group of like ones to a page."""

    verb = "Name them…"
    hint = "These movements are alike, and fit no class. Strike out any that do not belong."
    asks_class = True
    _pages: Sequence[Sequence[Item]] | None = None

    def page(self, project: Project, number: int) -> Sequence[Item]:
        if self._pages is None:
            with project.database.reading():
                groups = discover(project, Snapshot(project, self._model), self._shown)
            self._pages = [group[:PAGE] for group in groups]  # Once named, the rest are proposed.
        return self._pages[number] if number < len(self._pages) else []

    def confirm(self, kept: Sequence[Item], struck: Sequence[Item], name: str = "") -> int:
        return 1 if self._session.edit(span_edits.relabel, kept, name) else 0


class HitDeck(Deck):
    """Search hits as proposals of a class."""

    def __init__(self, session: Session, action: ActionClass, moments: Sequence[Moment]) -> None:
        super().__init__(session, action)
        self._proposals = [
            Proposal(
                -number, m.clip_id, m.subject_id, action.id, m.start_s, m.end_s, "search",
                min(1, max(0, m.score)) if isinstance(m, Hit) else 1,
            )
            for number, m in enumerate(moments, 1)
        ]  # fmt: skip

    def page(self, project: Project, number: int) -> Sequence[Item]:
        page = self._proposals[PAGE * number :][:PAGE]
        return [proposal for proposal in page if not is_settled(project, proposal)]
