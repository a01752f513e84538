"""The Live view's state: the present run, earlier ones, and the time cursor."""

import math
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from workbench.experiments.experiment import Experiment
from workbench.experiments.recording import Recording
from workbench.experiments.result import Result
from workbench.experiments.run import Run
from workbench.ui.live.shown import ShownRun

EARLIER_RUNS = 20
# The pace slider's marks. Its middle spreads a run of any length over ten seconds.
SLOWEST, USUAL, UNLIMITED = 0, 60, 100


def rows_per_second(position: int, rows: int) -> float | None:
    if position >= UNLIMITED:
        return None
    usual = max(rows / 10, 2)
    if position <= USUAL:
        return math.pow(usual, position / USUAL)
    return usual * math.pow(100, (position - USUAL) / (UNLIMITED - USUAL))


class Session(QObject):
    """Polls the run on a timer. Widgets read from here, and never from the worker."""

    started = Signal()  # another run is shown, whether new or opened
    changed = Signal()  # it has a new result
    ticked = Signal()  # time has passed in a run, with or without a new result
    ended = Signal()
    earlier_changed = Signal()
    moment_changed = Signal()  # the cursor or the chosen learner

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.run: Run | None = None  # None once it has ended
        self.shown: ShownRun | None = None
        self.recording: Recording | None = None
        self.earlier: list[ShownRun] = []
        self.overlaid: set[int] = set()  # by run number
        self.cursor: int | None = None  # None follows the run
        self.learner = 0
        self.pace_position = USUAL
        self.fixed_pace: float | None = None  # rows per second, in place of the slider's
        self.pause_at_drift = False
        self._leaving: list[Run] = []  # stopped, but still finishing a block
        self._progress: deque[tuple[float, int]] = deque(maxlen=30)
        self._timer = QTimer(self, interval=25)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._poll)
        self._giving_up = QTimer(self, singleShot=True, interval=150)
        self._giving_up.timeout.connect(self.abandon)

    @property
    def result(self) -> Result | None:
        return self.shown.result if self.shown else None

    @property
    def paused(self) -> bool:
        return self.run is not None and self.run.pausing

    @property
    def speed(self) -> float:
        """Rows per second of late."""
        if len(self._progress) < 2:
            return 0.0
        (then, before), (now, rows) = self._progress[0], self._progress[-1]
        return (rows - before) / (now - then)

    def start(
        self,
        experiment: Experiment,
        colours: Sequence[int] = (),
        pause_at: int | None = None,
        skip_to: int = 0,
    ) -> None:
        """Begin a run. It hurries to the row `pause_at` and waits, or to `skip_to` and goes on."""
        recording = Recording()
        run = Run(experiment, observers=[recording], traced=True)
        run.skip_to(skip_to)
        if pause_at is not None:
            run.run_to(pause_at, hurry=True)
        self._replace(run.result, colours, run, recording)
        self._steer()
        run.start()
        self._timer.start()

    def open(self, result: Result) -> None:
        """Show a run that has ended, such as a saved one."""
        self._replace(result, (), None, None)

    def _replace(
        self, result: Result, colours: Sequence[int], run: Run | None, recording: Recording | None
    ) -> None:
        self.abandon()
        previous = self.shown
        if previous and previous.result.rows:
            self.earlier = [previous, *self.earlier][:EARLIER_RUNS]
        number = previous.number + bool(previous.result.rows) if previous else 1
        count = max(len(result.learners), len(result.experiment.learners))
        self.shown = ShownRun(number, result, tuple(colours or range(count)))
        self.run, self.recording, self.cursor = run, recording, None
        self.learner = min(self.learner, count - 1)
        self._progress.clear()
        for signal in (self.started, self.earlier_changed, self.changed, self.moment_changed):
            signal.emit()

    def stop(self) -> None:
        if self.run:
            self.run.stop()
            # A kernel that is compiling cannot be interrupted, and nobody should wait for it.
            self._giving_up.start()

    def abandon(self) -> None:
        """End the run at once with its latest result, and let its thread finish by itself."""
        if self.run:
            self.run.stop()
            self._leaving = [*(run for run in self._leaving if not run.join(0)), self.run]
            result = self.run.result
            self._take(result if result.ended else replace(result, status="stopped"))

    def finish(self, timeout: float) -> None:
        """Stop everything and wait for the threads."""
        self.abandon()
        for run in self._leaving:
            run.join(timeout)

    def set_pace(self, position: int) -> None:
        self.pace_position, self.fixed_pace = position, None
        self._steer()

    def set_pause_at_drift(self, wanted: bool) -> None:
        self.pause_at_drift = wanted
        self._steer()

    def set_cursor(self, row: int | None) -> None:
        """Look at a past row. One at or past the present follows the run again."""
        self.cursor = row if row is not None and self.result and row < self.result.rows else None
        self.moment_changed.emit()

    def set_learner(self, index: int) -> None:
        if index >= 0 and index != self.learner:
            self.learner = index
            self.moment_changed.emit()

    def overlay(self, number: int, wanted: bool) -> None:
        (self.overlaid.add if wanted else self.overlaid.discard)(number)
        self.changed.emit()

    def _steer(self) -> None:
        if self.run:
            pace = rows_per_second(self.pace_position, self.run.result.expected_rows)
            pace = pace and (self.fixed_pace or pace)
            self.run.pace = pace if self.run.experiment.evaluator.ordered else None
            self.run.pause_at_drift = self.pause_at_drift

    def _poll(self) -> None:
        if self.run and self.shown:
            result = self.run.result
            self._progress.append((time.perf_counter(), result.rows))
            self._steer()
            if result is not self.shown.result:
                self._take(result)
            self.ticked.emit()

    def _take(self, result: Result) -> None:
        assert self.shown
        self.shown = replace(self.shown, result=result)
        if result.ended:
            self.run = None
            self._timer.stop()
            self._giving_up.stop()
        self.changed.emit()
        if result.ended:
            self.ended.emit()
