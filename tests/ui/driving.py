"""Doing in the window what a user would."""

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from workbench.ui.background import Background
from workbench.ui.forms.picker import Picker
from workbench.ui.live.session import UNLIMITED

PATIENCE = 120_000  # milliseconds; a first run compiles


def click(widget):
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton)


def drop(widget, *paths):
    """Drop files on a widget. Qt hands them on to the first parent that takes them."""
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    top = widget.window()
    at = QPointF(widget.mapTo(top, widget.rect().center()))
    rest = (Qt.DropAction.CopyAction, data, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    for event in (QDragEnterEvent(at, *rest), QDropEvent(at, *rest)):
        QApplication.sendEvent(top.windowHandle(), event)


def named(menu, title):
    """The menu's entry whose text starts so."""
    return next(entry for entry in menu.actions() if entry.text().startswith(title))


def open_picker(button):
    click(button)
    return next(picker for picker in button.findChildren(Picker) if picker.isVisible())


def pick(button, search):
    picker = open_picker(button)
    QTest.keyClicks(picker.search, search)
    QTest.keyClick(picker.search, Qt.Key.Key_Return)


def type_into(field, text):
    field.entry.selectAll()
    QTest.keyClick(field.entry, Qt.Key.Key_Delete)
    QTest.keyClicks(field.entry, text)


def settle(qtbot, window):
    qtbot.waitUntil(lambda: not window.live.setup.probing, timeout=PATIENCE)


def wait_for(qtbot, window, *statuses):
    session = window.live.session
    qtbot.waitUntil(
        lambda: session.result is not None and session.result.status in statuses, timeout=PATIENCE
    )
    return session.result


def run_to_end(qtbot, window, experiment=None):
    """Press Run at unlimited pace, on this experiment if one is given, and return the result."""
    if experiment is not None:
        window.show_experiment(experiment)
    settle(qtbot, window)
    window.live.transport.pace.setValue(UNLIMITED)
    click(window.live.transport.run_button)
    assert window.live.session.result is not None, window.banner.message.text()
    return wait_for(qtbot, window, "finished", "failed")


def menu(window, title):
    """The menu entry with this text, wherever it is."""
    entries = [entry for found in window.findChildren(QMenu) for entry in found.actions()]
    return next(entry for entry in entries if entry.text().replace("&", "") == title)


def inspect(qtbot, window, title):
    """Open an inspector panel, and wait for what it works out in the background."""
    inspector = window.live.inspector
    inspector.choose(title)
    panel = inspector.current
    assert panel.title == title
    jobs = panel.findChildren(Background)
    qtbot.waitUntil(lambda: not any(job.busy for job in jobs), timeout=PATIENCE)
    return panel
