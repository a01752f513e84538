"""Starts the window, or says why it cannot."""

import gc
import os
import signal
import sys
import threading
import traceback
from typing import TYPE_CHECKING, Any

from workbench.core.errors import explain
from workbench.ui.system import obstacle

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from workbench.ui.window import Window

_LOADED = 20_000  # new objects between two looks; drawing makes far fewer


def launch(file: str | None) -> int:
    if reason := obstacle():
        print(reason, file=sys.stderr)
        return 2
    app, window = open_window()
    if file:
        window.files.open(file)

    def report(kind: Any, error: BaseException, trace: Any) -> None:
        traceback.print_exception(error)
        window.banner.alert(f"Something went wrong in the window: {explain(error)}")

    sys.excepthook = report
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: window.close())
    code = app.exec()
    if any(thread.daemon and thread.is_alive() for thread in threading.enumerate()):
        # A compiler cannot be interrupted, and must not see the interpreter torn down under it.
        sys.stdout.flush()
        os._exit(code)
    return code


def open_window() -> tuple[QApplication, Window]:
    # A collection in a worker thread could destroy Qt objects there, so a timer does them all.
    gc.disable()
    # A worker that holds the GIL for the usual 5 ms at a time would make painting stutter.
    sys.setswitchinterval(0.0005)

    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from workbench.ui.window import Window

    app = QApplication(["Stream Workbench"])
    window = Window()
    window.showMaximized() if window.cramped else window.show()
    app.processEvents()
    window.add_features()
    gc.freeze()
    collector = QTimer(app, interval=250)
    collector.timeout.connect(_collect)
    collector.start()
    threading.Thread(target=_warm_up, name="workbench-warm-up", daemon=True).start()
    return app, window


def _warm_up() -> None:
    """Load the commonest kernels, or compile them, and all components, while the user looks."""
    from workbench.core import registry
    from workbench.ui.window import opening_example

    opening_example().replace(rows=300).run()
    registry.components()


def _collect() -> None:
    if gc.get_count()[0] > _LOADED:
        gc.freeze()  # a library has just loaded: walking through its objects would drop frames
    due = [count > limit for count, limit in zip(gc.get_count(), (700, 10, 30), strict=True)]
    if due[0]:
        gc.collect(2 if due[2] else 1 if due[1] else 0)
