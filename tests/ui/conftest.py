import gc
import threading

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from workbench.core.errors import WorkbenchError, explain
from workbench.core.interrupt import Interrupted
from workbench.evaluation import lane
from workbench.experiments import run
from workbench.ui import background
from workbench.ui.window import Window


@pytest.fixture
def new_window(qtbot):
    """Opens real windows. The test fails if a thread or a widget outlives them."""
    opened = []

    def open_one():
        window = Window()
        opened.append(window)
        window.resize(1280, 720)
        window.show()
        window.add_features()
        qtbot.waitUntil(lambda: not window.live.setup.probing, timeout=30_000)
        return window

    gc.disable()  # as in the real program: a worker must never collect Qt objects
    yield open_one
    for window in opened:
        window.close()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.enable()
    for thread in threading.enumerate():
        if thread.name.startswith("workbench-") and "pool" not in thread.name:
            thread.join(60)  # it may be compiling
            assert not thread.is_alive(), thread.name
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]


@pytest.fixture
def window(new_window):
    return new_window()


@pytest.fixture
def raw_errors(monkeypatch):
    """Fails the test if a worker caught an error that it would show as Python wrote it."""
    found = []

    def note(error):
        if not isinstance(error, WorkbenchError | OSError | Interrupted):
            found.append(error)
        return explain(error)

    for module in (background, lane, run):
        monkeypatch.setattr(module, "explain", note)
    yield
    if found:
        raise found[0]
