"""Which proposals are shown: a threshold for each class, and one slider that moves them all."""

from collections.abc import Set
from dataclasses import dataclass

from locate_core.labels.span import WEAKEST_PROPOSAL
from locate_core.project.records import DEFAULT_THRESHOLD, Proposal, Tube


@dataclass(frozen=True)
class Confidence:
    level: float = DEFAULT_THRESHOLD  # the slider's
    usual: float = DEFAULT_THRESHOLD  # the level at which each class has just its own threshold
    fixed: Set[int] = frozenset()  # the classes whose threshold the user set, whatever the slider

    def moved(self, threshold: float) -> float:
        """Where the slider puts a class's threshold. At the slider's ends, all thresholds are equal."""
        if self.level == self.usual:
            return threshold
        if threshold == self.usual:
            return self.level
        end = WEAKEST_PROPOSAL if self.level < self.usual else 1.0
        return threshold + (end - threshold) * (self.level - self.usual) / (end - self.usual)

    def shows(self, proposal: Proposal) -> bool:
        if proposal.class_id in self.fixed:
            return proposal.confident
        return proposal.score >= self.moved(proposal.threshold)

    def shows_tube(self, tube: Tube) -> bool:
        return tube.track.score >= self.moved(DEFAULT_THRESHOLD)
