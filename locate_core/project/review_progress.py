"""How the labelling is going, for the dashboard and the review queue."""

from collections import Counter
from dataclasses import dataclass

from locate_core.project.project import Project
from locate_core.project.records import State
from locate_core.project.store.scan_results import WORKED_ON


@dataclass(frozen=True)
class Dashboard:
    clips: dict[State, int]
    spans: dict[int, int]  # by class id, in the vocabulary's order
    unchanged: int  # proposed spans and tubes that stand just as the model made them
    changed: int  # taken up, then retimed, relabelled, split, merged or deleted
    rejected: int

    def shares(self) -> tuple[float, float, float]:
        """Unchanged, changed and rejected, as parts of the proposals that were ruled on."""
        total = self.unchanged + self.changed + self.rejected or 1
        return self.unchanged / total, self.changed / total, self.rejected / total


def dashboard(project: Project) -> Dashboard:
    def counts(sql: str) -> Counter[str]:
        return Counter(dict(map(tuple, project.database.query(sql))))

    with project.database.reading():
        states = counts(
            f"""SELECT coalesce(status, iif({WORKED_ON}, 'in review', 'new')), count(*)
            FROM clips GROUP BY 1"""
        )
        outcomes = counts(
            """SELECT CASE WHEN outcome = 'rejected' THEN outcome WHEN EXISTS (
                SELECT 1 FROM labels WHERE (clip_id, start_s, end_s, subject_id, +class_id)
                    = (v.clip_id, v.start_s, v.end_s, v.subject_id, v.class_id)
            ) OR EXISTS (
                SELECT 1 FROM tracks WHERE (clip_id, boxes) = (v.clip_id, v.boxes)
            ) THEN 'unchanged' ELSE 'changed' END, count(*) FROM verdicts AS v GROUP BY 1"""
        )
        spans = project.database.query(
            """SELECT id, (SELECT count(*) FROM labels WHERE class_id = classes.id)
            FROM classes ORDER BY position, id"""
        )
    return Dashboard(
        {state: states[state] for state in State},
        dict(map(tuple, spans)),
        *(outcomes[name] for name in ("unchanged", "changed", "rejected")),
    )


def review_priorities(project: Project) -> dict[int, float]:
    """By clip id: how unsure the model is, for each span that there will be to check.

    Reviewing the highest first teaches it a little more for each label than other orders do.
    """
    sql = """SELECT clip_id, total(score * (1 - score)) / (1 + total(score)) FROM proposals
        WHERE score BETWEEN 0 AND 1 GROUP BY clip_id"""
    return dict(map(tuple, project.database.query(sql)))
