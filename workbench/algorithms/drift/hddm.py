"""The detectors of Frías-Blanco and others (2015), on Hoeffding's and McDiarmid's bounds."""

import math

from workbench.algorithms.drift.scanner import Scanner, Settings, flushed, judge
from workbench.core.arrays import Array, Floats
from workbench.core.component import param
from workbench.core.detector import DRIFT, Detector, Monitor
from workbench.core.kernel import kernel

# Both keep three samples, each as a mean and the sum of its rows' squared weights, which is what
# the bounds need: 1/n for a plain mean, and 0 while the sample is empty.
MEAN, SQUARES, LOW_MEAN, LOW_SQUARES, LOW_TOP = range(5)
ROWS, WRONG, HIGH_MEAN, HIGH_SQUARES, HIGH_BOTTOM, SIZE = range(5, 11)  # HDDM-A only
NEW_MEAN, NEW_SQUARES = 5, 6  # HDDM-W only


class _Bounded(Detector):
    drift_confidence: float = param(0.001, "Smaller means fewer false alarms.", gt=0, lt=1)
    warning_confidence: float = param(0.005, "Smaller means fewer warnings.", gt=0, lt=1)

    def _factors(self, sides: int) -> tuple[float, ...]:
        """What multiplies a sample's root squared weight: for a cut, a warning and a drift."""
        drift, warning = -math.log(self.drift_confidence), -math.log(self.warning_confidence)
        exponents = (drift, warning + math.log(sides), drift + math.log(sides))
        return tuple(math.sqrt(exponent / 2) for exponent in exponents)


class HDDMA(_Bounded):
    """Compares the mean error with what it was at its best, by Hoeffding's bound.

    It suits abrupt drifts (Frías-Blanco and others, 2015). A significant fall restarts it
    without a signal.

    >>> HDDMA().build().watch([0] * 1000 + [1] * 100).argmax().item()
    1003
    """

    def build(self) -> Monitor:
        return _Averages(SIZE, *self._factors(2))


class HDDMW(_Bounded):
    """Compares fading means of the error before and after its best point, by McDiarmid's bound.

    It suits gradual drifts (Frías-Blanco and others, 2015).

    >>> DRIFT in HDDMW().build().watch([0] * 1000 + [1] * 100)
    True
    """

    weight: float = param(0.05, "The weight of the newest row in the means.", gt=0, le=1)

    def build(self) -> Monitor:
        return _Weighted(SIZE, *self._factors(1), self.weight)


@kernel(inline=True)
def _restart(s: Floats) -> None:
    for field in range(SIZE):
        s[field] = 0.0


@kernel(inline=True)
def _cut_if_best(s: Floats, bound: float) -> bool:
    """Keep the sample so far as the reference, if its upper bound is the lowest yet."""
    best = s[LOW_SQUARES] == 0 or s[MEAN] + bound < s[LOW_TOP]
    if best:
        s[LOW_MEAN], s[LOW_SQUARES], s[LOW_TOP] = s[MEAN], s[SQUARES], s[MEAN] + bound
    return best


@kernel
def _average(s: Floats, settings: Settings, errors: Floats, signals: Array, trace: Floats) -> None:
    cut, warning, drift = settings
    for i in range(len(errors)):
        s[ROWS] += 1
        s[WRONG] += errors[i]
        s[MEAN], s[SQUARES] = s[WRONG] / s[ROWS], 1 / s[ROWS]
        bound = cut * math.sqrt(s[SQUARES])
        _cut_if_best(s, bound)
        if s[ROWS] == 1 or s[MEAN] - bound >= s[HIGH_BOTTOM]:
            s[HIGH_MEAN], s[HIGH_SQUARES], s[HIGH_BOTTOM] = s[MEAN], s[SQUARES], s[MEAN] - bound
        low, spread = s[LOW_MEAN], math.sqrt(s[LOW_SQUARES] - s[SQUARES])
        signals[i] = judge(s[MEAN], low + warning * spread, low + drift * spread, trace, i)
        fall = max(s[HIGH_MEAN] - s[MEAN], 0.0)
        if signals[i] == DRIFT or fall**2 > drift**2 * (s[HIGH_SQUARES] - s[SQUARES]):
            _restart(s)


@kernel(inline=True)
def _fade_in(mean: float, squares: float, error: float, weight: float) -> tuple[float, float]:
    if squares == 0:
        return error, 1.0
    return flushed((1 - weight) * mean + weight * error), (1 - weight) ** 2 * squares + weight**2


@kernel
def _weigh(s: Floats, settings: Settings, errors: Floats, signals: Array, trace: Floats) -> None:
    cut, warning, drift, weight = settings
    for i in range(len(errors)):
        s[MEAN], s[SQUARES] = _fade_in(s[MEAN], s[SQUARES], errors[i], weight)
        if _cut_if_best(s, cut * math.sqrt(s[SQUARES])):
            s[NEW_MEAN], s[NEW_SQUARES] = s[MEAN], 0.0
        else:
            s[NEW_MEAN], s[NEW_SQUARES] = _fade_in(s[NEW_MEAN], s[NEW_SQUARES], errors[i], weight)
        low, spread = s[LOW_MEAN], math.sqrt(s[LOW_SQUARES] + s[NEW_SQUARES])
        signals[i] = judge(s[NEW_MEAN], low + warning * spread, low + drift * spread, trace, i)
        if signals[i] == DRIFT:
            _restart(s)


class _Averages(Scanner):
    traced = ("Mean error", "Warning level", "Drift level")
    scan = _average


class _Weighted(Scanner):
    traced = ("Fading mean error", "Warning level", "Drift level")
    scan = _weigh
