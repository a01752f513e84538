"""STEPD, the test of equal proportions of Nishida and Yamauchi (2007)."""

import math
from statistics import NormalDist

from workbench.algorithms.drift.scanner import Scanner, Settings, judge
from workbench.core.arrays import Array, Floats
from workbench.core.component import param
from workbench.core.detector import DRIFT, Detector, Monitor
from workbench.core.kernel import kernel

HEAD = 4  # four sums and counts; the window's errors follow them, as a ring


class STEPD(Detector):
    """Tests whether the latest few rows have a higher error rate than all before them.

    From Nishida and Yamauchi (2007). A significant fall restarts it without a signal.

    >>> DRIFT in STEPD().build().watch([0, 0, 0, 1] * 100 + [1] * 20)
    True
    """

    window: int = param(30, "The rows that count as recent.", ge=1, le=1_000_000)
    drift_alpha: float = param(0.003, "The significance that is a drift.", ge=1e-300, lt=1)
    warning_alpha: float = param(0.05, "The significance that warns.", ge=1e-300, lt=1)

    def build(self) -> Monitor:
        limits = (-NormalDist().inv_cdf(a / 2) for a in (self.warning_alpha, self.drift_alpha))
        return _Proportions(HEAD + self.window, *limits)


@kernel(inline=True)
def _z_score(old_wrong: float, old: float, new_wrong: float, new: float, least: float) -> float:
    """The rise in the error rate, in standard errors, with Yates's correction.

    A change of less than `least` is given as 0, which spares most rows a root and two divisions.
    """
    rows, wrong = old + new, old_wrong + new_wrong
    rise = new_wrong * old - old_wrong * new  # like what follows, multiplied by old * new
    spread = wrong * (rows - wrong) * old * new
    excess = abs(rise) - rows / 2
    if excess * abs(excess) * rows <= least * least * spread or spread <= 0:
        return 0.0
    return math.copysign(excess, rise) / math.sqrt(spread / rows)


@kernel
def _scan(s: Floats, settings: Settings, errors: Floats, signals: Array, trace: Floats) -> None:
    warning, drift = settings
    window = len(s) - HEAD
    least = 0.0 if len(trace) else 0.99 * min(warning, drift)
    rows, old_wrong, new_wrong, slot = s[0], s[1], s[2], int(s[3])
    for i in range(len(errors)):
        leaving = s[HEAD + slot] if rows >= window else 0.0
        s[HEAD + slot] = errors[i]
        slot = slot + 1 if slot + 1 < window else 0
        rows += 1
        old_wrong += leaving
        new_wrong += errors[i] - leaving
        old = rows - window
        z = _z_score(old_wrong, old, new_wrong, window, least) if old >= window else 0.0
        if z == 0 and not len(trace):
            continue
        signals[i] = judge(z, warning, drift, trace, i)
        if signals[i] == DRIFT or z < -drift:
            rows = old_wrong = new_wrong = 0.0
    s[0], s[1], s[2], s[3] = rows, old_wrong, new_wrong, slot


class _Proportions(Scanner):
    traced = ("Rise in standard errors", "Warning level", "Drift level")
    scan = _scan
