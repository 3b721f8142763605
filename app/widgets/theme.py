"""Colours and icons."""

from string import Template

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from locate_core.files import RESOURCES

DEEP = "#16181d"
PANEL = "#1e2128"
RAISED = "#2a2e37"
LINE = "#363b46"
MUTED = "#939bab"
TEXT = "#e2e5eb"
ACCENT = "#6cb2ff"
WARNING = "#ffb86b"


def apply_theme(application: QApplication) -> None:
    application.setStyle("Fusion")
    application.setApplicationDisplayName("LocATe Studio")
    role = QPalette.ColorRole
    palette = QPalette(QColor(RAISED), QColor(PANEL))
    for colour, roles in {
        TEXT: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText),
        DEEP: (role.Base,),
        RAISED: (role.ToolTipBase,),
        MUTED: (role.PlaceholderText,),
        "#2f4f78": (role.Highlight,),
        ACCENT: (role.Accent, role.Link),
    }.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor("#626a79"))
    application.setPalette(palette)
    application.setStyleSheet(
        Template((RESOURCES / "theme.qss").read_text("utf-8")).substitute(globals())
    )
    application.setWindowIcon(icon("run", ACCENT))


def icon(name: str, colour: str = TEXT) -> QIcon:
    return qtawesome.icon(f"mdi6.{name}", color=colour, color_disabled=LINE, color_on=ACCENT)


def swatch(colour: str, digit: str = "") -> QIcon:
    """A class's colour, with its key on it."""
    picture = QPixmap(48, 48)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(picture.rect(), 10, 10)
        font = painter.font()
        font.setPixelSize(34)
        font.setBold(True)
        painter.setFont(font)
        painter.setPen(ink_on(colour))
        painter.drawText(picture.rect(), Qt.AlignmentFlag.AlignCenter, digit)
    result = QIcon(picture)
    result.addPixmap(picture, QIcon.Mode.Selected)
    return result


def ink_on(colour: str) -> QColor:
    red, green, blue = QColor(colour).red(), QColor(colour).green(), QColor(colour).blue()
    return QColor(DEEP if 0.3 * red + 0.59 * green + 0.11 * blue > 105 else "white")


def tint(colour: str, alpha: int) -> QColor:
    result = QColor(colour)
    result.setAlpha(alpha)
    return result
