"""How a span looks: a label is solid, a proposal is outlined, and an unnamed one is hatched."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPen

from app.state.annotations import Annotations
from app.state.span_table import SpanTable
from app.widgets.theme import DEEP, TEXT, ink_on
from locate_core.arrays import Floats
from locate_core.labels.vocabulary import colour_for
from locate_core.project.records import UNNAMED, ActionClass, Item, Proposal, Tracked, Tube


def caption(item: Item, action: ActionClass) -> str:
    if isinstance(item, Proposal):
        return f"{_name(action)} {item.score:.0%}"
    return " · ".join([action.name, *item.attributes.values()]) + (" ✎" if item.note else "")


def track_colour(item: Tracked) -> str:
    return TEXT if isinstance(item, Tube) else colour_for(2 + item.id % 12)


def _name(action: ActionClass) -> str:
    return "? unnamed" if action is UNNAMED else action.name


def paint_span(
    painter: QPainter, box: QRectF, item: Item, action: ActionClass, *, selected: bool = False
) -> None:
    fill, proposed = QColor(action.colour), isinstance(item, Proposal)
    pen = QPen(fill, 1.2, Qt.PenStyle.DashLine if proposed else Qt.PenStyle.NoPen)
    if proposed:
        fill.setAlpha(85 if selected or action is UNNAMED else 40)
    pattern = Qt.BrushStyle.BDiagPattern if action is UNNAMED else Qt.BrushStyle.SolidPattern
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor("white"), 2) if selected else pen)
    painter.setBrush(QBrush(fill, pattern))
    painter.drawRoundedRect(box, 3, 3)

    room, metrics = box.adjusted(4, -2, -1, 2), painter.fontMetrics()
    if room.width() > 14 and room.height() >= metrics.height():
        text = caption(item, action)
        if metrics.horizontalAdvance(text) > room.width():
            # Letters tell more than an ellipsis would: "sta" and "ste", not "st…" twice.
            text = _name(action)[: int(room.width())]
            while metrics.horizontalAdvance(text) > room.width():
                text = text[:-1]
        painter.setPen(QColor(TEXT) if proposed else ink_on(action.colour))
        painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, text)


def paint_point(painter: QPainter, box: QRectF, action: ActionClass, *, selected: bool) -> None:
    reach = min(box.height() / 2, 8)
    corners = ((-5, 0), (0, -reach), (5, 0), (0, reach))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor("white"), 2) if selected else QPen(QColor(DEEP)))
    painter.setBrush(QColor(action.colour))
    painter.drawPolygon([box.center() + QPointF(*corner) for corner in corners])


def strip_of(spans: SpanTable, pixels: Floats, width: int, annotations: Annotations) -> QImage:
    """One row of pixels. `pixels` has each span's [2] ends, and the last to start there shows."""
    _, firsts, classes = np.unique(spans.keys["class_id"], return_index=True, return_inverse=True)
    palette = [QColor(annotations.class_of(item).colour).rgba() for item in spans.items[firsts]]
    order, columns = np.argsort(pixels[:, 0], kind="stable"), np.arange(max(width, 1))
    lefts = np.floor(pixels[order, 0])
    rights = np.maximum(np.floor(pixels[order, 1]), lefts + 1)
    reach = np.maximum.accumulate(rights)
    furthest = np.maximum.accumulate(np.where(rights == reach, np.arange(len(order)), 0))
    latest = np.searchsorted(lefts, columns, "right") - 1
    shown = np.where(rights[latest] > columns, latest, furthest[latest])
    colours = np.array(palette, np.uint32)[classes[order[shown]]]
    colours[(latest < 0) | (reach[latest] <= columns)] = 0
    return QImage(colours.tobytes(), len(columns), 1, QImage.Format.Format_ARGB32).copy()


def paint_diamond(painter: QPainter, at: QPointF, colour: str, *, solid: bool) -> None:
    """A keyframe: solid if a person set it."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor(colour))
    painter.setBrush(QColor(colour if solid else DEEP))
    painter.drawPolygon([at + QPointF(*corner) for corner in ((-4, 0), (0, -4), (4, 0), (0, 4))])
