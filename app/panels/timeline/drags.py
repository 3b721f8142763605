"""What dragging does in the timeline. Points are (seconds, pixels down)."""

from collections.abc import Callable, Iterable
from typing import Protocol

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from app.controllers.spans import SpanEditor
from app.panels.timeline.lanes import Preview
from app.panels.timeline.layout import Lane, Layout
from app.state.session import Session
from locate_core.project.records import Item


class Drag(Protocol):
    def move(self, point: QPointF, reach_s: float) -> Preview:
        """`reach_s` is how far an edge may jump to meet another."""

    def finish(self) -> None: ...


class Snapping:
    """Snaps edges to other spans' edges, the playhead or the clip's ends, or else to the motion."""

    def __init__(self, session: Session, moving: Iterable[Item] = ()) -> None:
        self._playback, table = session.playback, session.annotations.table
        edges, subject = table.times[~table.among([*moving])].ravel(), session.selection.subject
        self._targets = (
            np.r_[0, self._playback.time_s, self._playback.duration_s, edges],
            session.annotations.motion_changes_s.get(subject.id if subject else 0, np.zeros(0)),
        )

    def shift(self, edges_s: list[float], reach_s: float) -> float:
        """The shift that snaps an edge to a target within reach, or else to a frame."""
        for times in self._targets if len(edges_s) == 1 else self._targets[:1]:
            gaps = (times[:, None] - edges_s).ravel()
            if np.abs(gaps).min(initial=np.inf) <= reach_s:
                return float(gaps[np.abs(gaps).argmin()])
        return self._playback.snap(edges_s[0]) - edges_s[0]


class Scrub:
    def __init__(self, session: Session) -> None:
        self._playback = session.playback
        self._playback.set_playing(False)

    def move(self, point: QPointF, reach_s: float) -> Preview:
        self._playback.seek_time(point.x())
        return Preview()

    def finish(self) -> None:
        pass


class Retime:
    """Moves the selection, or one `edge` of one span. The viewer shows the frame at that edge."""

    def __init__(
        self, session: Session, editor: SpanEditor, item: Item, edge: int | None, origin: QPointF
    ) -> None:
        self._playback, self._editor = session.playback, editor
        self._edge, self._origin_s = edge, origin.x()
        self._items = session.selection.spans if edge is None else [item]
        self._snapping = Snapping(session, self._items)
        self._preview = Preview()
        self._playback.set_playing(False)

    def move(self, point: QPointF, reach_s: float) -> Preview:
        playback, edge = self._playback, self._edge
        start_s, end_s = min(i.start_s for i in self._items), max(i.end_s for i in self._items)
        shift_s, slack_s = point.x() - self._origin_s, end_s - start_s - 1 / playback.clock.fps
        edges = [start_s, end_s] if edge is None else [(start_s, end_s)[edge]]
        shift_s += self._snapping.shift([time + shift_s for time in edges], reach_s)
        shift_s = max(shift_s, -slack_s if edge == 1 else -start_s)
        shift_s = min(shift_s, slack_s if edge == 0 else playback.duration_s - end_s)
        early_s, late_s = shift_s * (edge != 1), shift_s * (edge != 0)
        self._preview = Preview({i: (i.start_s + early_s, i.end_s + late_s) for i in self._items})
        playback.seek(playback.clock.edge(edges[0] + shift_s) - (edge == 1))
        return self._preview

    def finish(self) -> None:
        self._editor.retime(self._preview.times)


class SharedEdge:
    """Moves the edge between two neighbours, leaving each at least a frame."""

    def __init__(self, session: Session, editor: SpanEditor, first: Item, second: Item) -> None:
        self._playback, self._editor = session.playback, editor
        self._first, self._second = first, second
        self._snapping, self._preview = Snapping(session, (first, second)), Preview()
        self._playback.set_playing(False)

    def move(self, point: QPointF, reach_s: float) -> Preview:
        first, second, snap = self._first, self._second, self._playback.snap
        time_s = point.x() + self._snapping.shift([point.x()], reach_s)
        time_s = min(max(time_s, snap(first.start_s, 1)), snap(second.end_s, -1))
        self._preview = Preview({first: (first.start_s, time_s), second: (time_s, second.end_s)})
        self._playback.seek_time(time_s)
        return self._preview

    def finish(self) -> None:
        self._editor.retime(self._preview.times)


class Trim:
    """Moves one edge of the moment that a search found."""

    def __init__(self, session: Session, editor: SpanEditor, edge: int) -> None:
        self._playback, self._editor, self._edge = session.playback, editor, edge
        self._playback.set_playing(False)

    def move(self, point: QPointF, reach_s: float) -> Preview:
        self._editor.trim(self._edge, point.x())
        self._playback.seek(self._playback.clock.edge(point.x()) - self._edge)
        return Preview()

    def finish(self) -> None:
        self._editor.finish_trimming()


class Draw:
    def __init__(
        self,
        session: Session,
        lane: Lane,
        origin: QPointF,
        name_it: Callable[[float, float], None],
    ) -> None:
        self._playback, self._lane, self._name_it = session.playback, lane, name_it
        self._snapping, self._origin_s = Snapping(session), origin.x()
        self._times = (0.0, 0.0)
        self._playback.set_playing(False)

    def move(self, point: QPointF, reach_s: float) -> Preview:
        ends = (
            self._playback.snap(t + self._snapping.shift([t], reach_s))
            for t in (self._origin_s, point.x())
        )
        start_s, end_s = sorted(ends)
        self._times = (start_s, end_s)
        self._playback.seek_time(point.x())
        top, bottom = self._lane.top + 3, self._lane.bottom - 3
        return Preview(box=QRectF(QPointF(start_s, top), QPointF(end_s, bottom)))

    def finish(self) -> None:
        if self._times[0] < self._times[1]:
            self._name_it(*self._times)


class Select:
    def __init__(self, session: Session, layout: Layout, origin: QPointF) -> None:
        self._selection, self._layout, self._origin = session.selection, layout, origin
        self._before = session.selection.spans

    def move(self, point: QPointF, reach_s: float) -> Preview:
        box = QRectF(self._origin, point).normalized()
        inside = self._layout.within(box.left(), box.right(), box.top(), box.bottom())
        self._selection.select([*self._before, *(self._layout.items[index] for index in inside)])
        return Preview(box=box)

    def finish(self) -> None:
        pass
