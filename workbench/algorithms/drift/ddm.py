"""DDM (Gama, Medas, Castillo and Rodrigues, 2004) and RDDM (Barros and others, 2017)."""

import math
from typing import Self

from pydantic import model_validator

from workbench.algorithms.drift.scanner import Scanner, Settings, check_order, judge, min_rows_param
from workbench.core.arrays import Array, Floats
from workbench.core.component import param
from workbench.core.detector import DRIFT, WARNING, Detector, Monitor
from workbench.core.kernel import kernel

# The best deviation is 0 until there is a best. RDDM's latest errors follow these, as a ring.
ROWS, WRONG, BEST_RATE, BEST_DEVIATION, WARNED, KEPT, NEXT_SLOT, HEAD = range(8)


class DDM(Detector):
    """Warns, then signals a drift, as the error rate climbs above the lowest it has been.

    From Gama, Medas, Castillo and Rodrigues (2004).

    >>> DRIFT in DDM().build().watch([0, 0, 0, 1] * 100 + [1] * 100)
    True
    """

    min_rows: int = min_rows_param(30)
    warning_level: float = param(2.0, "Deviations above the lowest rate to warn.", gt=0, le=100)
    drift_level: float = param(3.0, "Deviations above the lowest rate for a drift.", gt=0, le=100)

    def build(self) -> Monitor:
        return _ErrorRate(HEAD, self.min_rows, self.warning_level, self.drift_level)


class RDDM(Detector):
    """A DDM that stays alert: it drops old rows, and takes a long warning for a drift.

    After a drift it starts from the rows since the warning (Barros, Cabral, Gonçalves and Santos,
    2017).

    >>> DRIFT in RDDM().build().watch([0, 0, 0, 1] * 100 + [1] * 100)
    True
    """

    min_rows: int = min_rows_param(129)
    warning_level: float = param(1.773, "Deviations above the lowest rate to warn.", gt=0, le=100)
    drift_level: float = param(2.258, "Deviations above the lowest rate for a drift.", gt=0, le=100)
    max_rows: int = param(40_000, "Rows after which the old ones are dropped.", ge=2, le=10**12)
    kept_rows: int = param(7_000, "Rows that stay when the old are dropped.", ge=1, le=10**6)
    warning_limit: int = param(1_400, "Rows of warning that count as a drift.", ge=1, le=10**12)

    @model_validator(mode="after")
    def _drops_some(self) -> Self:
        check_order(self, "kept_rows", "max_rows")
        return self

    def build(self) -> Monitor:
        levels = (self.min_rows, self.warning_level, self.drift_level)
        return _Reactive(HEAD + self.kept_rows, *levels, self.max_rows, self.warning_limit)


@kernel(inline=True)
def _add(s: Floats, error: float, min_rows: float) -> float:
    """Count an error, note a new best, and return the error rate plus its deviation."""
    s[ROWS] += 1
    s[WRONG] += error
    rate = s[WRONG] / s[ROWS]
    deviation = math.sqrt(rate * (1 - rate) / s[ROWS])
    # Before the first error the deviation is 0, so that there is no best for it to exceed.
    better = s[BEST_DEVIATION] == 0 or rate + deviation <= s[BEST_RATE] + s[BEST_DEVIATION]
    if better and s[ROWS] >= min_rows:
        s[BEST_RATE], s[BEST_DEVIATION] = rate, deviation
    return rate + deviation


@kernel(inline=True)
def _step(s: Floats, settings: Settings, error: float, trace: Floats, row: int) -> int:
    level = _add(s, error, settings[0])
    best = s[BEST_RATE] if s[BEST_DEVIATION] else math.inf
    warning, drift = best + settings[1] * s[BEST_DEVIATION], best + settings[2] * s[BEST_DEVIATION]
    return judge(level, warning, drift, trace, row)


@kernel
def _scan(s: Floats, settings: Settings, errors: Floats, signals: Array, trace: Floats) -> None:
    for i in range(len(errors)):
        signals[i] = _step(s, settings, errors[i], trace, i)
        if signals[i] == DRIFT:
            s[ROWS] = s[WRONG] = s[BEST_DEVIATION] = 0.0


@kernel(inline=True)
def _recount(s: Floats, rows: float, min_rows: float) -> None:
    """Start again from the latest so many rows.

    The best goes too: beside its small deviation, that of fewer rows would itself be a drift.
    """
    s[ROWS] = s[WRONG] = s[WARNED] = s[BEST_DEVIATION] = 0.0
    s[KEPT] = min(s[KEPT], rows)
    for age in range(int(s[KEPT]), 0, -1):
        _add(s, s[HEAD + (int(s[NEXT_SLOT]) - age) % (len(s) - HEAD)], min_rows)


@kernel
def _react(s: Floats, settings: Settings, errors: Floats, signals: Array, trace: Floats) -> None:
    min_rows, _, _, max_rows, warning_limit = settings
    capacity = len(s) - HEAD
    for i in range(len(errors)):
        s[HEAD + int(s[NEXT_SLOT])] = errors[i]
        s[NEXT_SLOT] = s[NEXT_SLOT] + 1 if s[NEXT_SLOT] + 1 < capacity else 0
        s[KEPT] = min(s[KEPT] + 1, capacity)
        signal = _step(s, settings, errors[i], trace, i)
        s[WARNED] = s[WARNED] + 1 if signal else 0
        if signal == WARNING and s[WARNED] > warning_limit:
            signal, s[WARNED] = DRIFT, 1
        if signal == DRIFT:
            _recount(s, s[WARNED], min_rows)
        elif not signal and s[ROWS] >= max_rows:
            _recount(s, capacity, min_rows)
        signals[i] = signal


class _ErrorRate(Scanner):
    traced = ("Error rate plus deviation", "Warning level", "Drift level")
    scan = _scan


class _Reactive(Scanner):
    traced = _ErrorRate.traced
    scan = _react
