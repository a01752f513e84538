"""The two cumulative sums of Page (1954)."""

import math

from workbench.algorithms.drift.scanner import Scanner, Settings, min_rows_param
from workbench.core.arrays import Array, Floats
from workbench.core.component import param
from workbench.core.detector import DRIFT, Detector, Monitor
from workbench.core.kernel import kernel

SIZE = 3


class _Cumulative(Detector):
    min_rows: int = min_rows_param(30)
    delta: float = param(0.005, "A rise in the error rate too small to matter.", ge=0, lt=1)
    threshold: float = param(50.0, "The sum of excess errors that is a drift.", gt=0)


class CUSUM(_Cumulative):
    """Adds up how far errors exceed their mean, never below zero, and signals at a threshold.

    From Page (1954).

    >>> CUSUM().build().watch([0] * 1000 + [1] * 100).argmax().item()
    1051
    """

    def build(self) -> Monitor:
        return _Sum(SIZE, self.min_rows, self.delta, self.threshold, 1, 0)


class PageHinkley(_Cumulative):
    """Adds up how far errors exceed their mean, with fading, and signals at a threshold.

    After Page (1954), in the form that MOA uses: good spells count against later bad ones until
    they have faded, so it is slower than CUSUM and raises fewer false alarms.

    >>> DRIFT in PageHinkley().build().watch([0] * 1000 + [1] * 100)
    True
    """

    fading: float = param(0.9999, "The share of the sum that stays after each row.", gt=0, le=1)

    def build(self) -> Monitor:
        return _Sum(SIZE, self.min_rows, self.delta, self.threshold, self.fading, -math.inf)


@kernel
def _scan(s: Floats, settings: Settings, errors: Floats, signals: Array, trace: Floats) -> None:
    min_rows, delta, threshold, fading, floor = settings
    rows, wrong, excess = s[0], s[1], s[2]
    for i in range(len(errors)):
        rows += 1
        wrong += errors[i]
        excess = max(floor, fading * excess + (errors[i] - wrong / rows - delta))
        if len(trace):
            trace[i, 0], trace[i, 1] = excess, threshold
        if excess > threshold and rows >= min_rows:
            signals[i] = DRIFT
            rows = wrong = excess = 0.0
    s[0], s[1], s[2] = rows, wrong, excess


class _Sum(Scanner):
    traced = ("Sum of excess errors", "Drift level")
    scan = _scan
