"""The two cumulative sums of Page (1954)."""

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
        return _Clipped(SIZE, self.min_rows, self.delta, self.threshold)


class PageHinkley(_Cumulative):
    """Adds up how far errors exceed their mean, with fading, and signals at a threshold.

    After Page (1954), in the form that MOA uses: good spells count against later bad ones until
    they have faded, so it is slower than CUSUM and raises fewer false alarms.

    >>> DRIFT in PageHinkley().build().watch([0] * 1000 + [1] * 100)
    True
    """

    fading: float = param(0.9999, "The share of the sum that stays after each row.", gt=0, le=1)

    def build(self) -> Monitor:
        return _Fading(SIZE, self.min_rows, self.delta, self.threshold, self.fading)


@kernel(inline=True)
def _add_up(
    s: Floats, settings: Settings, errors: Floats, signals: Array, trace: Floats, fades: bool
) -> None:
    """Compiled once for each kind of sum, since every row waits for the steps of the last."""
    min_rows, delta, threshold = settings[:3]
    rows, wrong, excess = s[0], s[1], s[2]
    for i in range(len(errors)):
        rows += 1
        wrong += errors[i]
        gain = errors[i] - wrong / rows - delta
        excess = settings[-1] * excess + gain if fades else max(0.0, excess + gain)
        if len(trace):
            trace[i, 0], trace[i, 1] = excess, threshold
        if excess > threshold and rows >= min_rows:
            signals[i] = DRIFT
            rows = wrong = excess = 0.0
    s[0], s[1], s[2] = rows, wrong, excess


@kernel
def _clip(s: Floats, settings: Settings, errors: Floats, signals: Array, trace: Floats) -> None:
    _add_up(s, settings, errors, signals, trace, False)


@kernel
def _fade(s: Floats, settings: Settings, errors: Floats, signals: Array, trace: Floats) -> None:
    _add_up(s, settings, errors, signals, trace, True)


class _Clipped(Scanner):
    traced = ("Sum of excess errors", "Drift level")
    scan = _clip


class _Fading(Scanner):
    traced = _Clipped.traced
    scan = _fade
