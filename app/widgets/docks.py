"""Panels as tabs around the viewer."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget


def add_dock(
    frame: QMainWindow, area: Qt.DockWidgetArea, title: str, panel: QWidget
) -> QDockWidget:
    """Add a panel as a tab beside the area's other docks. Its tab stands in for a title bar."""
    others = [d for d in frame.findChildren(QDockWidget) if frame.dockWidgetArea(d) == area]
    dock = QDockWidget(title, frame)
    dock.setObjectName(title)
    dock.setWidget(panel)
    dock.setTitleBarWidget(QWidget())
    frame.addDockWidget(area, dock)
    if others:
        frame.tabifyDockWidget(others[-1], dock)
    return dock


def open_temporary(frame: QMainWindow, area: Qt.DockWidgetArea, title: str, panel: QWidget) -> None:
    """Show a panel until `close_temporary`, in place of an earlier one of that title."""
    if earlier := frame.findChild(QDockWidget, title):
        _remove(earlier)
    dock = add_dock(frame, area, title, panel)
    dock.show()
    dock.raise_()


def close_temporary(panel: QWidget) -> None:
    dock = panel.parentWidget()
    assert isinstance(dock, QDockWidget)
    _remove(dock)


def _remove(dock: QDockWidget) -> None:
    frame = dock.parentWidget()
    assert isinstance(frame, QMainWindow)
    for first in frame.tabifiedDockWidgets(dock)[:1]:
        first.raise_()
    frame.removeDockWidget(dock)
    dock.setObjectName("")
    dock.deleteLater()
