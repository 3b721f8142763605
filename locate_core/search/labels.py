"""People's work, as search uses it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from locate_core.arrays import Bools, Floats, Ints
from locate_core.locate.config import CELL_S
from locate_core.project.project import Project
from locate_core.search.index import SearchIndex, Shortlist
from locate_core.search.moments import Moments

# Those of a take whose file has changed since no longer say what it holds.
_HOLDING = """class_id NOT NULL AND start_s < end_s AND subject_id NOT IN (
    SELECT id FROM originals JOIN scans USING (id) WHERE originals.content != scans.content)"""
LABELS = f"SELECT subject_id, class_id, start_s, end_s FROM labels WHERE {_HOLDING}"
REJECTED = f"""SELECT subject_id, class_id, start_s, end_s FROM verdicts
    WHERE outcome = 'rejected' AND {_HOLDING}"""


@dataclass(frozen=True, eq=False)
class Spans:
    """Spans on the takes of an index."""

    takes: Ints
    class_ids: Ints
    times_s: Floats  # [spans, 2]

    @classmethod
    def read(
        cls, project: Project, sql: str, places: Mapping[int, int], index: SearchIndex
    ) -> "Spans":
        """`places` gives each subject's take."""
        rows = [(places[key], *row) for key, *row in project.database.query(sql) if key in places]
        table = np.array(rows, float).reshape(-1, 4)
        takes, class_ids = table[:, :2].T.astype(int)
        spans = cls(takes, class_ids, np.minimum(table[:, 2:], index.durations_s[takes, None]))
        return spans[spans.times_s[:, 0] < spans.times_s[:, 1]]  # The file may have got shorter.

    def __len__(self) -> int:
        return len(self.takes)

    def __getitem__(self, rows: Bools | slice) -> "Spans":
        return Spans(self.takes[rows], self.class_ids[rows], self.times_s[rows])

    def of(self, class_ids: Collection[int]) -> "Spans":
        return self[np.isin(self.class_ids, list(class_ids))]

    def on(self, shortlist: Shortlist) -> Moments:
        here = self[shortlist.origins[self.takes] >= 0]
        starts, ends = shortlist.origins[here.takes] + here.times_s.T / CELL_S
        return Moments(starts, ends, np.ones(len(here)), np.ones(len(here), bool))

    def cover(self, shortlist: Shortlist) -> Bools:
        """[N]: the cells that lie in a span."""
        spans = self.on(shortlist)
        first = spans.starts.round().astype(int)
        stop = np.maximum(spans.ends.round().astype(int), first + 1)
        opened, closed = (np.bincount(end, minlength=len(shortlist) + 2) for end in (first, stop))
        return (opened - closed).cumsum()[: len(shortlist)] > 0
