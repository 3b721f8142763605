"""The mouse in the timeline."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from app.controllers.spans import SpanEditor
from app.panels.timeline import drags
from app.panels.timeline.lanes import Preview
from app.panels.timeline.layout import TOP_BAND, gripped_edge
from app.panels.timeline.painting import caption
from app.panels.timeline.view import TimelineView
from app.state.session import Session
from app.widgets.basic import clock_text, tooltip
from locate_core.project.records import Item, Label, Proposal

_GRIP_PX, _SNAP_PX, _DRAG_PX = 6, 8, 4
_ADDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


class TimelineMouse(QObject):
    accept_wanted = Signal()
    relabel_wanted = Signal()
    menu_wanted = Signal(QPoint)

    def __init__(self, view: TimelineView, session: Session, editor: SpanEditor) -> None:
        super().__init__(view)
        self._view, self._session, self._editor = view, session, editor
        self._pressed_at: QPointF | None = None
        self._drag: drags.Drag | None = None
        view.viewport().installEventFilter(self)
        session.clip_changed.connect(self.cancel)
        session.drag_interrupted.connect(self._interrupt)

    def cancel(self) -> None:
        self._pressed_at = self._drag = None
        self._view.preview(Preview())

    def _interrupt(self, keep: bool) -> None:
        """A span that is being drawn is dropped: naming it would open a picker under the key."""
        drag = self._drag
        self.cancel()
        if keep and drag and not isinstance(drag, drags.Draw):
            drag.finish()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent | QWheelEvent):
            return False
        if not self._session.media:
            return True
        if isinstance(event, QWheelEvent):
            self._wheel(event)
        else:
            kind = QEvent.Type
            handlers = {
                kind.MouseButtonPress: self._press,
                kind.MouseButtonRelease: self._release,
                kind.MouseButtonDblClick: self._double_click,
            }
            handlers.get(event.type(), self._move)(event)
        return True

    def _hit(self, position: QPointF) -> tuple[Item, int | None] | None:
        point = self._view.point_at(position)
        return self._view.lanes.layout.at(point.x(), point.y(), _GRIP_PX * self._view.pixel_s)

    def _press(self, event: QMouseEvent) -> None:
        selection, hit = self._session.selection, self._hit(event.position())
        lane = self._view.lanes.layout.lane_at(self._view.point_at(event.position()).y())
        self._pressed_at = event.position()
        if event.button() == Qt.MouseButton.MiddleButton:
            return
        if event.modifiers() & _ADDING:
            if clicked := hit[0] if hit else lane and lane.tracked:
                selection.toggle(clicked)
        elif hit and hit[0] not in selection.spans:
            selection.select([hit[0]])
        elif lane and not hit and (event.button() == Qt.MouseButton.LeftButton or lane.tracked):
            selection.tier_id = lane.tier.id
            selection.select_subject(lane.subject, lane.actor)
        if event.button() == Qt.MouseButton.RightButton:
            self._pressed_at = None
            self.menu_wanted.emit(event.globalPosition().toPoint())

    def _move(self, event: QMouseEvent) -> None:
        view, position = self._view, event.position()
        if self._pressed_at is None or not event.buttons():
            self._hover(position)
        elif event.buttons() & Qt.MouseButton.MiddleButton:
            view.pan((self._pressed_at.x() - position.x()) * view.pixel_s)
            self._pressed_at = position
        elif self._drag or (position - self._pressed_at).manhattanLength() >= _DRAG_PX:
            self._drag = self._drag or self._begin(self._pressed_at)
            free = event.modifiers() & Qt.KeyboardModifier.AltModifier
            view.preview(
                self._drag.move(view.point_at(position), 0 if free else _SNAP_PX * view.pixel_s)
            )

    def _begin(self, position: QPointF) -> drags.Drag:
        session, layout = self._session, self._view.lanes.layout
        origin, hit = self._view.point_at(position), self._hit(position)
        adding = QApplication.keyboardModifiers() & _ADDING
        if origin.y() < TOP_BAND:
            edge = self._moment_edge(origin)
            return drags.Scrub(session) if edge is None else drags.Trim(session, self._editor, edge)
        if hit and hit[0] in session.selection.spans:
            item, edge = hit
            apart = QApplication.keyboardModifiers() & Qt.KeyboardModifier.AltModifier
            if not apart and edge is not None and (other := layout.neighbour(item, edge)):
                pair = (item, other) if edge else (other, item)
                return drags.SharedEdge(session, self._editor, *pair)
            return drags.Retime(session, self._editor, *hit, origin)
        if (lane := layout.lane_at(origin.y())) and lane.takes_labels and not adding:
            return drags.Draw(session, lane, origin, partial(self._editor.ask_to_add, on_lane=True))
        return drags.Select(session, layout, origin)

    def _moment_edge(self, point: QPointF) -> int | None:
        moment, reach_s = self._session.selection.moment, _GRIP_PX * self._view.pixel_s
        if not moment or point.y() >= TOP_BAND:
            return None
        return gripped_edge(moment.start_s, moment.end_s, point.x(), reach_s)

    def _release(self, event: QMouseEvent) -> None:
        drag, pressed_at = self._drag, self._pressed_at
        self.cancel()
        if drag:
            drag.finish()
        elif (
            pressed_at is not None
            and event.button() == Qt.MouseButton.LeftButton
            and not event.modifiers() & _ADDING
        ):
            point, hit = self._view.point_at(pressed_at), self._hit(pressed_at)
            if hit:
                self._session.selection.select([hit[0]])
            self._session.playback.seek_time(point.x())

    def _double_click(self, event: QMouseEvent) -> None:
        hit = self._hit(event.position())
        if not hit or event.button() != Qt.MouseButton.LeftButton or event.modifiers():
            self._press(event)
            return
        self._session.selection.select([hit[0]])
        if isinstance(hit[0], Proposal):
            self.accept_wanted.emit()
        else:
            self.relabel_wanted.emit()

    def _hover(self, position: QPointF) -> None:
        hit, shape, text = self._hit(position), Qt.CursorShape.ArrowCursor, ""
        point = self._view.point_at(position)
        if hit:
            item, edge = hit
            shape = Qt.CursorShape.OpenHandCursor if edge is None else Qt.CursorShape.SizeHorCursor
            name = caption(item, self._session.annotations.class_of(item))
            note = item.note if isinstance(item, Label) else ""
            times = " to ".join(dict.fromkeys(map(clock_text, (item.start_s, item.end_s))))
            text = tooltip(f"{name}\n{times}\n{note}".strip())
        elif self._moment_edge(point) is not None:
            shape = Qt.CursorShape.SizeHorCursor
        elif (lane := self._view.lanes.layout.lane_at(point.y())) and lane.takes_labels:
            shape = Qt.CursorShape.CrossCursor
        elif point.y() < TOP_BAND and (who := self._session.performer) and who.motion.gaps:
            text = "Orange marks frames that the file lacks. They were bridged."
        self._view.viewport().setCursor(shape)
        self._view.setToolTip(text)

    def _wheel(self, event: QWheelEvent) -> None:
        view, turn = self._view, event.angleDelta()
        if abs(turn.x()) > abs(turn.y()) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            view.pan(-(turn.x() or turn.y()) * view.pixel_s)
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier and view.scroll.maximum():
            view.scroll.setValue(view.scroll.value() - turn.y() // 4)
        else:
            view.zoom(1.25 ** (turn.y() / 120), view.point_at(event.position()).x())
