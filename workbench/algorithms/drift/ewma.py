"""The EWMA control chart of Ross, Adams, Tasoulis and Hand (2012)."""

import math

from workbench.algorithms.drift.scanner import Scanner, Settings, flushed, judge, min_rows_param
from workbench.core.arrays import Array, Floats
from workbench.core.component import param
from workbench.core.detector import DRIFT, Detector, Monitor
from workbench.core.kernel import kernel

SIZE = 4


class EWMA(Detector):
    """A control chart: signals when a fading mean of the errors strays above their overall mean.

    It reacts within a few rows, at the price of a false alarm every few hundred (Ross, Adams,
    Tasoulis and Hand, 2012).

    >>> DRIFT in EWMA().build().watch([0, 0, 0, 1] * 100 + [1] * 10)
    True
    """

    min_rows: int = min_rows_param(30)
    weight: float = param(0.2, "The weight of the newest row in the fading mean.", gt=0, le=1)
    limit: float | None = param(
        None, "Deviations that are a drift. By default it follows the error rate.", gt=0, le=100
    )

    def build(self) -> Monitor:
        return _Chart(SIZE, self.min_rows, self.weight, self.limit or 0)


@kernel(inline=True)
def _control_limit(p: float) -> float:
    """A fitted limit that gives some 400 rows between false alarms at the default weight."""
    return 3.97 - 6.56 * p + 48.73 * p**3 - 330.13 * p**5 + 848.18 * p**7


@kernel
def _scan(s: Floats, settings: Settings, errors: Floats, signals: Array, trace: Floats) -> None:
    min_rows, weight, limit = settings
    rows, wrong, recent, squares = s[0], s[1], s[2], s[3]
    for i in range(len(errors)):
        rows += 1
        wrong += errors[i]
        rate = wrong / rows
        recent = flushed((1 - weight) * recent + weight * errors[i])
        squares = (1 - weight) ** 2 * squares + weight**2
        margin = (limit or _control_limit(rate)) * math.sqrt(rate * (1 - rate) * squares)
        if rows < min_rows or margin == 0:
            margin = math.inf
        signals[i] = judge(recent, rate + margin / 2, rate + margin, trace, i)
        if signals[i] == DRIFT:
            rows = wrong = recent = squares = 0.0
    s[0], s[1], s[2], s[3] = rows, wrong, recent, squares


class _Chart(Scanner):
    traced = ("Fading mean error", "Warning level", "Drift level")
    scan = _scan
