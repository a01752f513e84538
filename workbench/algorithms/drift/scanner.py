"""What the small detectors share."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from workbench.core.arrays import Array, Floats
from workbench.core.component import param
from workbench.core.detector import DRIFT, WARNING, Monitor
from workbench.core.kernel import kernel

Settings = tuple[float, ...]


def min_rows_param(default: int) -> Any:
    return param(default, "Rows to see before any signal.", ge=1, le=10**9)


class Scanner(Monitor):
    """A monitor that is one kernel over a row of numbers, all 0 at the start."""

    scan: ClassVar[Callable[..., None]]

    def __init__(self, numbers: int, *settings: float) -> None:
        self.state = np.zeros(numbers)
        self.settings = tuple(map(float, settings))

    def _scan(self, errors: Floats, signals: Array, trace: Floats) -> None:
        type(self).scan(self.state, self.settings, errors, signals, trace)


@kernel(inline=True)
def judge(level: float, warning: float, drift: float, trace: Floats, row: int) -> int:
    """The signal for a statistic against its two thresholds, which are all traced."""
    if len(trace):
        trace[row, 0], trace[row, 1], trace[row, 2] = level, warning, drift
    return DRIFT if level > drift else WARNING * (level > warning)


@kernel(inline=True)
def flushed(value: float) -> float:
    """0 for a fading value that is all but gone: arithmetic on the tiniest numbers is slow."""
    return value if value > 1e-100 else 0.0
