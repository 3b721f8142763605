"""Labels or proposals in order of time, with their numbers in arrays so that long clips stay quick."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from locate_core.arrays import Bools, Floats, Ints
from locate_core.project.records import Item, Label

_FIELDS = ("id", "subject_id", "class_id", "tier_id", "actor", "is_label")
_KEYS = np.dtype([(name, np.int64) for name in _FIELDS])


@dataclass(frozen=True, eq=False)
class SpanTable:
    items: NDArray[np.object_]  # [N] of `Item`
    times: Floats  # [N, 2]
    keys: NDArray[np.void]  # [N] with the fields of `_KEYS`; an actor is the hash of their name

    @staticmethod
    def of(items: Sequence[Item]) -> "SpanTable":
        keys = (
            (s.id, s.subject_id, s.class_id, s.tier_id, hash(s.actor), True)
            if isinstance(s, Label)
            else (s.id, s.subject_id, s.class_id, 0, hash(""), False)
            for s in items
        )
        times = (time_s for s in items for time_s in (s.start_s, s.end_s))
        return SpanTable(
            np.fromiter(items, object, len(items)),
            np.fromiter(times, float, 2 * len(items)).reshape(-1, 2),
            np.fromiter(keys, _KEYS, len(items)),
        )

    @staticmethod
    def joined(tables: Sequence["SpanTable"]) -> "SpanTable":
        return SpanTable(
            np.concatenate([table.items for table in (EMPTY, *tables)]),
            np.concatenate([table.times for table in (EMPTY, *tables)]),
            # As plain integers, which are copied several times faster than records.
            np.concatenate([table.keys.view(np.int64) for table in (EMPTY, *tables)]).view(_KEYS),
        )

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, which: Bools | Ints) -> "SpanTable":
        indices = np.flatnonzero(which) if which.dtype == bool else which
        return SpanTable(
            self.items.take(indices), self.times.take(indices, 0), self.keys.take(indices)
        )

    def touching(self, start_s: float, end_s: float) -> Bools:
        return (self.times[:, 0] <= end_s) & (self.times[:, 1] >= start_s)

    def among(self, items: Sequence[Item]) -> Bools:
        """Which rows are any version of these."""
        if not items:
            return np.zeros(len(self), bool)
        wanted = [2 * item.id + isinstance(item, Label) for item in items]
        return np.isin(2 * self.keys["id"] + self.keys["is_label"], wanted)

    def patched(self, during_s: tuple[float, float], new: Sequence[Item]) -> "SpanTable":
        """With `new` in the place of all that touches that time."""
        table = SpanTable.joined([self[~self.touching(*during_s)], SpanTable.of(new)])
        return table[np.argsort(table.times[:, 0], kind="stable")]


EMPTY = SpanTable.of([])
