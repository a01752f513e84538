"""Drives an experiment: paces, pauses, steps and stops it. It knows nothing of Qt."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol, Self

from workbench.core import clock
from workbench.core.errors import StartOver, WorkbenchError, explain
from workbench.core.interrupt import Interrupted, interruptible
from workbench.core.schema import Schema
from workbench.evaluation.evaluator import Bench
from workbench.experiments.experiment import Experiment
from workbench.experiments.progress import Progress
from workbench.experiments.result import Result, Status

FRAME = 1 / 40  # the seconds that one block should take
_PROBE_AFTER, _PROBE_BELOW = 8, 512  # after so many slow blocks of fewer rows, one row is timed
_QUIET_ROWS = 1_000  # after pausing at an alarm, other learners' alarms for it do not pause again


class RunError(WorkbenchError):
    """A run could not go on. `result` holds what it had measured."""

    def __init__(self, message: str, result: Result | None = None) -> None:
        super().__init__(message)
        self.result = result


class Observer(Protocol):
    """Looks at a run between blocks, in the run's thread, and changes nothing."""

    def next_stop(self, bench: Bench) -> int | None:
        """A row count above `bench.rows` at which a block should end."""

    def observe(self, bench: Bench, resting: bool) -> None:
        """Called after each block, and with `resting` when the run pauses or ends."""


class Run:
    """One run of an experiment, in the calling thread (`drive`) or its own (`start`).

    Any thread may steer it and read `result`, which is replaced whole and never changed.
    """

    def __init__(
        self,
        experiment: Experiment,
        *,
        pace: float | None = None,
        block_rows: int | None = None,
        observers: Sequence[Observer] = (),
        traced: bool = False,
    ) -> None:
        self.experiment = experiment
        self.result = Result(experiment)
        self.pace = pace  # rows per second; None for no limit
        self.pause_at_drift = False
        self._observers, self._traced = observers, traced
        self._fixed_rows, self._block_rows = block_rows, 64
        self._overhead = 0.0  # the seconds that a block of one row last took
        self._slow_blocks = 0  # since then
        self._wake = threading.Condition()
        self._pause_row: int | None = None  # pause once this many rows are done
        self._hurry = False  # ignore the pace on the way there
        self._skip_row = 0  # the pace does not apply before this row
        self._by_hand: deque[float | None] = deque()
        self._stopping = False
        self._rows = 0
        self._last_block = 0.0
        self._thread: threading.Thread | None = None

    @property
    def pausing(self) -> bool:
        """Whether it is paused, or about to be."""
        return self._pause_row is not None and (self._hurry or self._rows >= self._pause_row)

    def start(self) -> Self:
        self._thread = threading.Thread(target=self.drive, name="workbench-run", daemon=True)
        self._thread.start()
        return self

    def pause(self) -> None:
        self.run_to(0)

    def resume(self) -> None:
        self.run_to(None)

    def step(self, rows: int = 1) -> None:
        """Do so many more rows at once, then pause. Fitting to a training set may go further."""
        with self._wake:
            stepping = self._hurry and self._pause_row is not None
            self.run_to(max(self._rows, (stepping and self._pause_row) or 0) + rows, hurry=True)

    def run_to(self, row: int | None, hurry: bool = False) -> None:
        """Go on until exactly `row` rows are done, then pause. `hurry` ignores the pace."""
        with self._wake:
            self._pause_row, self._hurry = row, hurry
            self._wake.notify_all()

    def skip_to(self, row: int) -> None:
        """Ignore the pace until this row, as in a replay."""
        self._skip_row = row

    def drift_now(self, noise: float | None = None) -> None:
        """From the next row on, change to the generator's next concept, or add this much noise.

        The change becomes part of `experiment`, so running that again gives the same run.
        """
        with self._wake:
            self._by_hand.append(noise)
            self._wake.notify_all()

    def stop(self) -> None:
        """End after the present block, keeping the results."""
        with self._wake:
            self._stopping = True
            self._wake.notify_all()

    def join(self, timeout: float | None = None) -> bool:
        """Wait for the run's thread. True if it has ended."""
        if self._thread:
            self._thread.join(timeout)
        return not (self._thread and self._thread.is_alive())

    def drive(self, report: Callable[[Result], object] | None = None) -> Result:
        """Run until the end or `stop`, calling `report` with each new result.

        Failures do not raise: they end up in the result's `error`.
        """
        while True:
            try:
                with interruptible(lambda: self._stopping):
                    return self._attempt(report)
            except StartOver:  # a large file held a value that its first rows did not
                self.result, self._rows = Result(self.experiment), 0
            except Interrupted:
                self.result = replace(self.result, status="stopped")
                return self.result

    def _attempt(self, report: Callable[[Result], object] | None) -> Result:
        progress = None
        try:
            experiment = self.experiment
            with experiment.evaluator.open(experiment.stream, experiment.seed) as reader:
                progress = Progress(self.experiment, reader, self._traced)
                self._loop(progress, report)
                self._observe(progress.bench, resting=True)
                errors = [lane.error for lane in progress.bench.lanes]
                status: Status = "stopped" if self._stopping else "finished"
                self.result = (
                    progress.result("failed", errors[0]) if all(errors) else progress.result(status)
                )
        except StartOver, Interrupted:
            raise
        except Exception as error:
            # Said first, so that the run counts as ended even if its figures cannot be read.
            failed = replace(self.result, status="failed", error=explain(error))
            try:
                failed = progress.result("failed", failed.error) if progress else failed
            finally:
                self.result = failed
        return self.result

    def _loop(self, progress: Progress, report: Callable[[Result], object] | None) -> None:
        bench = progress.bench
        self.result = progress.result("running")
        self._last_block = time.perf_counter()
        next_result, alarms, quiet_until = time.perf_counter() + (0 if self._thread else 0.1), 0, 0
        while rows := self._wait_for_turn(progress):
            began = time.perf_counter()
            if not progress.advance(rows):
                return
            now = time.perf_counter()
            if pace := self.pace:  # work that passes no rows, such as learning a chunk, is free
                self._last_block -= max(0, rows - (bench.rows - self._rows)) / pace
            self._rows = bench.rows
            self._fit_block(rows, now - began, bench.reader.schema)
            self._observe(bench, resting=False)
            before, alarms = alarms, sum(len(w.alarms) for x in bench.lanes for w in x.watchers)
            heard = bench.rows >= quiet_until and bench.rows > self._skip_row
            if self.pause_at_drift and alarms > before and heard:
                quiet_until = bench.rows + _QUIET_ROWS
                self.pause()
            if now >= next_result:
                copying = clock.cpu_seconds()
                self.result = progress.result("running")
                if report:
                    report(self.result)
                # Copying results takes at most a tenth of the time, or a third under a pace.
                rest = (3 if self.pace else 10) * (clock.cpu_seconds() - copying)
                next_result = now + min(max(FRAME / 2, rest), 0.5)

    def _observe(self, bench: Bench, resting: bool) -> None:
        for observer in self._observers:
            observer.observe(bench, resting)

    def _wait_for_turn(self, progress: Progress) -> int:
        """Sleep while paused or ahead of the pace. Returns the rows to do next, or 0 to stop."""
        bench = progress.bench
        with self._wake:
            while not self._stopping:
                while self._by_hand:
                    self.experiment = progress.steer(self._by_hand.popleft())
                    self.result = progress.result(self.result.status)
                if self._pause_row is not None and bench.rows >= self._pause_row:
                    if bench.limit is not None and bench.rows == bench.expected_rows():
                        return 1  # nothing is left to pause before
                    if self.result.status != "paused" or self.result.rows != bench.rows:
                        self._observe(bench, resting=True)
                        self.result = progress.result("paused")
                    self._wake.wait()
                    self._last_block = time.perf_counter()
                    continue
                if self.result.status == "paused":
                    self.result = replace(self.result, status="running")
                if rows := self._paced(self._wanted_rows(bench)):
                    return rows
                self._wake.wait(FRAME / 2)
        return 0

    def _wanted_rows(self, bench: Bench) -> int:
        rows = self._fixed_rows or (1 if self._slow_blocks >= _PROBE_AFTER else self._block_rows)
        if self.pause_at_drift:
            rows = min(rows, 256)  # so that the pause comes close behind the alarm
        stops = [self._pause_row, self._skip_row, *(o.next_stop(bench) for o in self._observers)]
        return min([rows, *(stop - bench.rows for stop in stops if stop and stop > bench.rows)])

    def _paced(self, rows: int) -> int:
        now, pace = time.perf_counter(), self.pace
        if pace is None or self._hurry or self._rows < self._skip_row:
            self._last_block = now
            return rows
        # Time lost to compiling or to a slow learner is not made up in a rush.
        self._last_block = max(self._last_block, now - max(4 * FRAME, 1.5 / pace))
        earned = int((now - self._last_block) * pace)
        if earned < min(rows, pace * FRAME / 2):
            return 0
        rows = min(rows, earned)
        self._last_block += rows / pace
        return rows

    def _fit_block(self, rows: int, seconds: float, schema: Schema) -> None:
        """Aim at blocks that fit the processor's cache, and end soon enough to answer Stop."""
        width = schema.n_outputs + (32 if schema.sparse else schema.n_features)
        largest = min(16_384, max(256, 2**18 // width))
        # Thousands of members cost time for each block, however small: halving it would not help.
        if rows == 1:
            self._overhead, self._slow_blocks = min(seconds, 20 * FRAME), 0
        # Small blocks waste the most, so they may take longer; longer still with no window to feed.
        patience = min(_PROBE_BELOW / rows, 4) if self._thread else 10
        aim = max(FRAME / 2, 3 * self._overhead, patience * FRAME)
        self._slow_blocks += seconds > FRAME and rows < _PROBE_BELOW
        if seconds > 2 * aim:
            self._block_rows = max(1, rows // 2)
        elif seconds < aim and rows == self._block_rows:
            self._block_rows = min(largest, int(rows * min(aim / max(seconds, 1e-6), 16)) + 1)
