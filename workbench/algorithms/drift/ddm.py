"""DDM (Gama, Medas, Castillo and Rodrigues, 2004) and RDDM (Barros and others, 2017)."""

import math
from typing import Self

import numpy as np
from pydantic import model_validator

from workbench.algorithms.drift.scanner import Scanner, Settings, judge, min_rows_param
from workbench.core import lanes
from workbench.core.arrays import Array, Floats
from workbench.core.component import param
from workbench.core.detector import DRIFT, WARNING, Detector, Monitor
from workbench.core.errors import ParameterError
from workbench.core.kernel import kernel
from workbench.core.lanes import WIDTH, Lanes

ROWS, WRONG, BEST_RATE, BEST_DEVIATION, WARNED, KEPT, NEXT_SLOT, RATES = range(8)
# Eight rows' rates and deviations are worked out at once. RDDM's latest errors follow, as a ring.
DEVIATIONS, HEAD = RATES + WIDTH, RATES + 2 * WIDTH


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
        levels = (self.min_rows, self.warning_level, self.drift_level)
        return _ErrorRate(HEAD, *levels, math.inf, math.inf)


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
        if self.kept_rows > self.max_rows:
            raise ParameterError(
                f"kept_rows must be at most max_rows, {self.max_rows}.", "kept_rows"
            )
        return self

    def build(self) -> Monitor:
        levels = (self.min_rows, self.warning_level, self.drift_level)
        return _ErrorRate(HEAD + self.kept_rows, *levels, self.max_rows, self.warning_limit)


@kernel(inline=True)
def _limits(s: Floats, settings: Settings) -> tuple[float, float, float]:
    """The levels of a new best, a warning and a drift."""
    # Before the first error the deviation is 0, so that there is no best for it to exceed.
    rate, deviation = s[BEST_RATE] if s[BEST_DEVIATION] else math.inf, s[BEST_DEVIATION]
    return rate + deviation, rate + settings[1] * deviation, rate + settings[2] * deviation


@kernel(inline=True)
def _look_ahead(s: Floats, rows: float, wrong: float, errors: Floats) -> tuple[Lanes, float]:
    """The error rate plus its deviation after each of the next eight rows, and the errors by then.

    Errors are added one by one, so that they round alike wherever a block ends.
    """
    counts, totals = rows + 1 + lanes.positions(), lanes.full(wrong)
    for k in range(WIDTH):
        error = errors[k] if k < len(errors) else 0.0
        totals, wrong = lanes.where(lanes.positions() >= k, totals + error, totals), wrong + error
    rates = totals / counts
    deviations = lanes.sqrt(rates * (1 - rates) / counts)
    lanes.store(s, RATES, rates)
    lanes.store(s, DEVIATIONS, deviations)
    return rates + deviations, wrong


@kernel
def _follow(s: Floats, settings: Settings, errors: Floats, signals: Array, trace: Floats) -> int:
    """Judge rows up to the first after which the count starts again, and say how many."""
    min_rows, _, _, max_rows, warning_limit = settings
    rows, wrong, warned = s[ROWS], s[WRONG], s[WARNED]
    best, warning, drift = _limits(s, settings)
    for at in range(0, len(errors), WIDTH):
        levels, wrong = _look_ahead(s, rows, wrong, errors[at:])
        # Most often, all eight stay between the same two limits as the row before them.
        low, high = (max(best, warning), drift) if warned else (best, min(warning, drift))
        alike = lanes.first(levels <= low) == WIDTH and lanes.first(levels > high) == WIDTH
        room = warning_limit - warned if warned else max_rows - rows
        if alike and room > WIDTH and at + WIDTH <= len(errors) and not len(trace):
            rows += WIDTH
            if warned:
                warned += WIDTH
                for k in range(WIDTH):
                    signals[np.uint64(at + k)] = WARNING
            continue
        for k in range(min(WIDTH, len(errors) - at)):
            rows += 1
            rate, deviation = s[RATES + k], s[DEVIATIONS + k]
            if rate + deviation <= best and rows >= min_rows:
                s[BEST_RATE], s[BEST_DEVIATION] = rate, deviation
                best, warning, drift = _limits(s, settings)
            signal = judge(rate + deviation, warning, drift, trace, at + k)
            warned = warned + 1 if signal else 0.0
            if signal == WARNING and warned > warning_limit:
                signal, warned = DRIFT, 1.0
            if signal:
                signals[at + k] = signal
            if signal == DRIFT or (not signal and rows >= max_rows):
                s[ROWS], s[WARNED] = 0.0, warned
                return at + k + 1
    s[ROWS], s[WRONG], s[WARNED] = rows, wrong, warned
    return len(errors)


@kernel(inline=True)
def _keep(s: Floats, errors: Floats) -> None:
    ring = s[HEAD:]
    s[KEPT] = min(s[KEPT] + len(errors), len(ring))
    while len(ring) and len(errors):
        room = ring[int(s[NEXT_SLOT]) :][: len(errors)]
        for i in range(len(room)):
            room[i] = errors[i]
        s[NEXT_SLOT], errors = (int(s[NEXT_SLOT]) + len(room)) % len(ring), errors[len(room) :]


@kernel(inline=True)
def _recount(s: Floats, min_rows: float, signals: Array, trace: Floats) -> None:
    """Start again from the kept rows: after a drift, from those since the warning.

    The best goes too: beside its small deviation, that of fewer rows would itself be a drift.
    """
    ring, silent = s[HEAD:], (min_rows, math.inf, math.inf, math.inf, math.inf)
    s[KEPT] = min(s[KEPT], s[WARNED] or math.inf)
    s[WRONG] = s[WARNED] = s[BEST_DEVIATION] = 0.0
    while s[ROWS] < s[KEPT]:
        left = int(s[KEPT] - s[ROWS])
        oldest = (int(s[NEXT_SLOT]) - left) % len(ring)
        _follow(s, silent, ring[oldest : oldest + left], signals, trace[:0])


@kernel
def _scan(s: Floats, settings: Settings, errors: Floats, signals: Array, trace: Floats) -> None:
    while len(errors):
        done = _follow(s, settings, errors, signals, trace)
        _keep(s, errors[:done])
        errors, signals, trace = errors[done:], signals[done:], trace[done:]
        if not s[ROWS]:
            _recount(s, settings[0], signals, trace)


class _ErrorRate(Scanner):
    """DDM is an RDDM that keeps no rows and has no limits."""

    traced = ("Error rate plus deviation", "Warning level", "Drift level")
    scan = _scan
