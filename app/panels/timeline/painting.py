"""How a span looks: a label is solid, a proposal is outlined, and an unnamed one is hatched."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPen

from app.widgets.theme import DEEP, TEXT, ink_on
from locate_core.labels.vocabulary import colour_for
from locate_core.project.records import UNNAMED, ActionClass, Item, Proposal, Tracked, Tube


def caption(item: Item, action: ActionClass) -> str:
    return f"{_name(action)} {item.score:.0%}" if isinstance(item, Proposal) else action.name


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


def paint_diamond(painter: QPainter, at: QPointF, colour: str, *, solid: bool) -> None:
    """A keyframe: solid if a person set it."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor(colour))
    painter.setBrush(QColor(colour if solid else DEEP))
    painter.drawPolygon([at + QPointF(*corner) for corner in ((-4, 0), (0, -4), (4, 0), (0, 4))])
