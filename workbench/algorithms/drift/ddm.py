"""DDM, the drift detection method of Gama, Medas, Castillo and Rodrigues (2004)."""

import math

import numpy as np

from workbench.core.arrays import Array, Floats
from workbench.core.component import param
from workbench.core.detector import DRIFT, WARNING, Detector, Monitor
from workbench.core.kernel import kernel


class DDM(Detector):
    """Warns, then signals a drift, as the error rate climbs above the lowest it has been."""

    min_rows: int = param(30, "Rows to see before any signal.", ge=1, le=10**9)
    warning_level: float = param(2.0, "Deviations above the lowest rate to warn.", gt=0, le=100)
    drift_level: float = param(3.0, "Deviations above the lowest rate for a drift.", gt=0, le=100)

    def build(self) -> Monitor:
        return _ErrorRate(self)


class _ErrorRate(Monitor):
    traced = ("Error rate plus deviation", "Warning level", "Drift level")

    def __init__(self, spec: DDM) -> None:
        self.settings = (spec.min_rows, spec.warning_level, spec.drift_level)
        self.state = np.array([0, 0, math.inf, math.inf])

    def _scan(self, errors: Floats, signals: Array, trace: Floats) -> None:
        _scan(self.state, self.settings, errors, signals, trace)


@kernel
def _scan(
    state: Floats, settings: tuple[int, float, float], errors: Floats, signals: Array, trace: Floats
) -> None:
    min_rows, warning_level, drift_level = settings
    rows, wrong, best_rate, best_deviation = state[0], state[1], state[2], state[3]
    for i in range(len(errors)):
        rows += 1
        wrong += errors[i]
        rate = wrong / rows
        deviation = math.sqrt(rate * (1 - rate) / rows)
        level = rate + deviation
        # Before the first error the deviation is 0, and any error at all would be a drift.
        if rows >= min_rows and wrong > 0 and level <= best_rate + best_deviation:
            best_rate, best_deviation = rate, deviation
        warning = best_rate + warning_level * best_deviation
        drift = best_rate + drift_level * best_deviation
        if len(trace):
            trace[i, 0], trace[i, 1], trace[i, 2] = level, warning, drift
        if level > drift:
            signals[i] = DRIFT
            rows, wrong, best_rate, best_deviation = 0.0, 0.0, math.inf, math.inf
        elif level > warning:
            signals[i] = WARNING
    state[0], state[1], state[2], state[3] = rows, wrong, best_rate, best_deviation
