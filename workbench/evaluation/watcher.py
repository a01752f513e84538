"""Turns a detector's signals on a learner's errors into marks: one per change."""

import math
from collections import deque

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.detector import DRIFT, Detector
from workbench.evaluation.curve import Curve

MAX_MARKS = 100_000  # the latest so many alarms are kept, and a tenth as many warnings
SAME_CHANGE = 2_500  # scored rows within which another signal may still be the same change
SAME_WARNING = 200  # rows within which a warning that flickers is one warning


class Watcher:
    """A detector keeps signalling while the error keeps climbing, as in a gradual drift.

    So a signal soon after another is a new alarm only if the error came back down in between.
    """

    def __init__(self, detector: Detector, spacing: int, traced: bool = False) -> None:
        self.detector = detector
        self.monitor = detector.build()
        self.alarms: deque[int] = deque(maxlen=MAX_MARKS)
        self.warnings: deque[int] = deque(maxlen=MAX_MARKS // 10)
        self.trace = Curve(len(self.monitor.traced), spacing) if traced else None
        self._history: Floats = np.empty(0)
        self._seen = 0
        self._last_signal = -SAME_CHANGE - 1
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
        if signals.any():
            self._mark_warnings(ids[(signals > 0) & (signals < DRIFT)])
            history = np.concatenate([self._history, errors])
            for i in np.flatnonzero(signals == DRIFT).tolist():
                end = len(self._history) + i + 1
                if self._is_new(self._seen + i, history[max(0, end - SAME_CHANGE) : end]):
                    self.alarms.append(int(ids[i]))
        self._history = np.concatenate([self._history, errors[-SAME_CHANGE:]])[-SAME_CHANGE:]
        self._seen += len(errors)

    def _mark_warnings(self, rows: Ints) -> None:
        if len(rows):
            self.warnings += rows[np.diff(rows, prepend=self._last_warning) > SAME_WARNING].tolist()
            self._last_warning = int(rows[-1])

    def _is_new(self, position: int, history: Floats) -> bool:
        gap, self._last_signal = position - self._last_signal, position
        if gap <= SAME_CHANGE:
            # The third quarter of the gap: after any recovery, and before the rise just signalled.
            between = history[len(history) - gap // 2 : len(history) - gap // 4]
            if len(between) < 8 or _higher(between, self._before):
                return False
        self._before = history[-gap:].copy()
        return True


def _higher(errors: Floats, usual: Floats) -> bool:
    """Whether the mean error is more than two standard errors above the usual one."""
    spread = math.sqrt(errors.var() / len(errors) + usual.var() / len(usual))
    return bool(errors.mean() - usual.mean() > 2 * spread)
