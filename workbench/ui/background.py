"""Work that would freeze the window, done on a plain thread."""

import threading
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer

from workbench.core.errors import explain
from workbench.core.interrupt import interruptible

Job = tuple[Callable[[], Any], Callable[[Any], object], Callable[[str], object]]


class Background(QObject):
    """Does one job at a time. Of those that wait, only the newest is done.

    A job must not touch Qt. Its outcome is collected by a timer, so no signal crosses threads.
    """

    def __init__(self, parent: QObject, deliver_stale: bool = False) -> None:
        """With `deliver_stale`, an outcome is used even if a newer job waits, as in animations."""
        super().__init__(parent)
        self._deliver_stale = deliver_stale
        self._thread: threading.Thread | None = None
        self._waiting: Job | None = None
        self._outcome: list[Callable[[], object]] = []
        self.superseded = threading.Event()  # ends a long job at its next `interrupt.check`
        self._timer = QTimer(self, interval=8)
        self._timer.timeout.connect(self._collect)

    @property
    def busy(self) -> bool:
        return self._thread is not None

    def submit(
        self,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        failed: Callable[[str], object],
    ) -> None:
        """Call `work()` off the GUI thread, then `done(outcome)` or `failed(message)` on it."""
        self._waiting = (work, done, failed)
        if self._thread is None:
            self._begin()
        elif not self._deliver_stale:
            self.superseded.set()

    def cancel(self) -> None:
        self._waiting = None
        self.superseded.set()

    def finish(self, timeout: float) -> None:
        """Drop every outcome and wait for the thread. The window calls this as it closes."""
        self.cancel()
        self._timer.stop()
        if self._thread:
            self._thread.join(timeout)

    def _begin(self) -> None:
        job, self._waiting = self._waiting, None
        self.superseded.clear()
        self._thread = threading.Thread(
            target=_attempt,
            args=(job, self._outcome, self.superseded),
            name="workbench-background",
            daemon=True,
        )
        self._thread.start()
        self._timer.start()

    def _collect(self) -> None:
        if self._thread is None or self._thread.is_alive():
            return
        self._thread = None
        self._timer.stop()
        deliver, wanted = self._outcome.pop(), not self.superseded.is_set()
        if self._waiting:
            self._begin()
        if wanted:
            deliver()


def _attempt(job: Job, outcome: list[Callable[[], object]], superseded: threading.Event) -> None:
    work, done, failed = job
    try:
        with interruptible(superseded.is_set):
            value = work()
        outcome.append(lambda: done(value))
    except BaseException as error:
        message = explain(error)
        outcome.append(lambda: failed(message))
