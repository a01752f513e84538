"""Turns a detector's signals on a learner's errors into marks: one per change."""

import math
from collections import deque

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.detector import DRIFT, Detector
from workbench.core.kernel import kernel
from workbench.evaluation.curve import Curve

MAX_MARKS = 100_000  # the latest so many alarms are kept, and a tenth as many warnings
SAME_CHANGE = 2_500  # scored rows within which another signal may still be the same change
SAME_CLIMB = 20_000  # and within which it is, if the error has climbed steadily all the while
TOO_SOON = 32  # scored rows between signals that are too few to tell two changes apart
CLEAR, SHARP = 2.0**2, 4.0**2  # squared z-scores; the second is for the best of many cuts
SAME_WARNING = 200  # rows within which a warning that flickers is one warning


class Watcher:
    """A detector keeps signalling while the error keeps climbing, as in a gradual drift.

    So a signal soon after another is a new alarm only if the error came back down in between, or
    has jumped again. A later one is new unless the error has only gone on climbing.
    """

    def __init__(self, detector: Detector, spacing: int, traced: bool = False) -> None:
        self.detector = detector
        self.monitor = detector.build()
        self.alarms: deque[int] = deque(maxlen=MAX_MARKS)
        self.warnings: deque[int] = deque(maxlen=MAX_MARKS // 10)
        self.trace = Curve(len(self.monitor.traced), spacing) if traced else None
        self._history = np.empty(4 * SAME_CLIMB)  # the latest errors, then room for more
        self._kept = 0
        self._seen = 0
        self._last_signal = -SAME_CLIMB - 1
        self._last_warning = -SAME_WARNING - 1
        self._before: Floats = np.empty(0)  # the errors that led up to the latest alarm

    def add(self, ids: Ints, errors: Floats) -> None:
        if not len(ids):
            return
        if self.trace is None:
            signals = self.monitor.watch(errors)
        else:
            values = np.empty((len(errors), len(self.monitor.traced)))
            signals = self.monitor.watch(errors, values)
            due = self.trace.due(ids)
            self.trace.add(ids[due], values[due])
        history = self._remember(errors)
        if signals.any():
            self._mark_warnings(ids[(signals > 0) & (signals < DRIFT)])
            for i in np.flatnonzero(signals == DRIFT).tolist():
                if self._is_new(self._seen + i, history[: len(history) - len(errors) + i + 1]):
                    self.alarms.append(int(ids[i]))
        self._seen += len(errors)

    def _remember(self, errors: Floats) -> Floats:
        """These errors, after at least the SAME_CLIMB before them."""
        if self._kept + len(errors) > len(self._history):
            latest = self._history[: self._kept][-SAME_CLIMB:]
            self._history, self._kept = np.empty(4 * SAME_CLIMB + len(errors)), len(latest)
            self._history[: self._kept] = latest
        self._kept += len(errors)
        self._history[self._kept - len(errors) : self._kept] = errors
        return self._history[: self._kept]

    def _mark_warnings(self, rows: Ints) -> None:
        if len(rows):
            self.warnings += rows[np.diff(rows, prepend=self._last_warning) > SAME_WARNING].tolist()
            self._last_warning = int(rows[-1])

    def _is_new(self, position: int, history: Floats) -> bool:
        gap, self._last_signal = position - self._last_signal, position
        if gap <= SAME_CLIMB and self._continues(history[-gap:]):
            return False
        self._before = history[-min(gap, SAME_CHANGE) :].copy()
        return True

    def _continues(self, since: Floats) -> bool:
        """Whether the errors since the last signal belong to the change that it found."""
        gap = len(since)
        if gap < TOO_SOON:
            return True
        line, step, added_step = _rises(since)
        if gap > SAME_CHANGE:
            return line > CLEAR and step < line + CLEAR
        # The third quarter of the gap: after any recovery, and before the rise just signalled.
        return added_step < SHARP and _higher(since[gap // 2 : gap - gap // 4], self._before)


def _higher(errors: Floats, usual: Floats) -> bool:
    """Whether the mean error is more than two standard errors above the usual one."""
    spread = math.sqrt(errors.var() / len(errors) + usual.var() / len(usual))
    return bool(errors.mean() - usual.mean() > 2 * spread)


@kernel
def _rises(errors: Floats) -> tuple[float, float, float]:
    """How well three shapes fit, as squared z-scores that are 0 for a fall.

    They are a straight climb, the best single step, and the best step on top of a straight line.
    """
    n = len(errors)
    total = squares = trend = 0.0
    for i in range(n):
        total += errors[i]
        squares += errors[i] ** 2
        trend += errors[i] * (i - (n - 1) / 2)
    mean, spread = total / n, n * (n * n - 1.0) / 12
    variance = squares / n - mean**2 + 1e-12
    step = added_step = excess = 0.0
    for late in range(1, n - 1):
        excess += errors[n - late] - mean
        size, lever = late * (n - late) / n, late * (n - late) / 2
        step = max(step, max(excess, 0.0) ** 2 / size)
        beyond_line = max(excess - trend / spread * lever, 0.0)
        added_step = max(added_step, beyond_line**2 / (size - lever**2 / spread))
    return max(trend, 0.0) ** 2 / spread / variance, step / variance, added_step / variance
