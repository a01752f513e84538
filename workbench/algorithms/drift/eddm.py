"""EDDM, the early drift detection method of Baena-García and others (2006)."""

import math

from workbench.algorithms.drift.scanner import Scanner, Settings
from workbench.core import lanes
from workbench.core.arrays import Array, Floats
from workbench.core.component import param
from workbench.core.detector import DRIFT, WARNING, Detector, Monitor
from workbench.core.kernel import kernel

ROWS, OWED, LAST_ERROR, ERRORS, MEAN, SQUARES, BEST, SHORTFALL, SIZE = range(9)


class EDDM(Detector):
    """Watches the distance between errors, and signals as it shrinks from the longest it has been.

    It is quick on slow drifts, and raises many false alarms (Baena-García and others, 2006).
    Fractions of an error add up until they make a whole one.

    >>> DRIFT in EDDM().build().watch([0, 0, 0, 1] * 100 + [1] * 1000)
    True
    """

    min_errors: int = param(30, "Errors to see before any signal.", ge=1, le=10**9)
    warning_ratio: float = param(0.95, "The share of the best distance that warns.", gt=0, le=1)
    drift_ratio: float = param(0.9, "The share of the best distance that is a drift.", gt=0, le=1)

    def build(self) -> Monitor:
        return _Distances(SIZE, self.min_errors, self.warning_ratio, self.drift_ratio)


@kernel(inline=True)
def _add_error(s: Floats, min_errors: float) -> None:
    distance, s[LAST_ERROR] = s[ROWS] - s[LAST_ERROR], s[ROWS]
    s[ERRORS] += 1
    surprise = distance - s[MEAN]
    s[MEAN] += surprise / s[ERRORS]
    s[SQUARES] += surprise * (distance - s[MEAN])
    reach = s[MEAN] + 2 * math.sqrt(s[SQUARES] / s[ERRORS])
    if s[ROWS] >= min_errors:
        s[BEST] = max(s[BEST], reach)
    if s[ERRORS] > min_errors:
        s[SHORTFALL] = 1 - reach / s[BEST]


@kernel
def _scan(s: Floats, settings: Settings, errors: Floats, signals: Array, trace: Floats) -> None:
    min_errors, warning_ratio, drift_ratio = settings
    rows, owed, ratio = s[ROWS], s[OWED], 1 - s[SHORTFALL]
    i = 0
    while i < len(errors):
        # Jump to the next error: a branch on each row would be guessed wrong at most errors.
        if owed == 0 and not len(trace) and i + lanes.WIDTH < len(errors):
            ahead = signals[i:]
            for k in range(lanes.WIDTH):
                ahead[k] = WARNING * (ratio < warning_ratio)
            right = lanes.first(lanes.load(errors, i) != 0)
            i, rows = i + right, rows + right
        rows += 1
        owed += errors[i]
        if owed >= 1:
            owed, s[ROWS] = owed - 1, rows
            _add_error(s, min_errors)
            ratio = 1 - s[SHORTFALL]
        if len(trace):
            trace[i, 0], trace[i, 1], trace[i, 2] = ratio, warning_ratio, drift_ratio
        signals[i] = DRIFT if ratio < drift_ratio else WARNING * (ratio < warning_ratio)
        if ratio < drift_ratio:
            for field in range(SIZE):
                s[field] = 0.0
            rows, owed, ratio = 0.0, 0.0, 1.0
        i += 1
    s[ROWS], s[OWED] = rows, owed


class _Distances(Scanner):
    traced = ("Distance between errors, over its best", "Warning level", "Drift level")
    scan = _scan
