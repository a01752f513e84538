"""KSWIN, the Kolmogorov–Smirnov window of Raab, Heusinger and Schleif (2020)."""

import math
from typing import NamedTuple, Self

import numpy as np
from pydantic import model_validator

from workbench.core.arrays import Array, Floats, Ints
from workbench.core.component import param
from workbench.core.detector import DRIFT, Detector, Monitor
from workbench.core.errors import ParameterError
from workbench.core.kernel import kernel

LEVELS = 256  # errors are rounded to so many, more finely near 0, which spares sorting them
ROWS, NEXT_SLOT, USED = range(3)


class KSWIN(Detector):
    """Tests whether the newest errors in a sliding window are larger than the rest.

    It compares whole distributions, by a one-sided Kolmogorov–Smirnov test, so it suits errors
    that are fractions (Raab, Heusinger and Schleif, 2020).

    >>> KSWIN().build().watch([0] * 1000 + [1] * 100).argmax().item()
    1019
    """

    alpha: float = param(0.005, "The significance; smaller means fewer false alarms.", gt=0, lt=1)
    window: int = param(300, "The rows in the window.", ge=2, le=1_000_000)
    recent: int = param(100, "The newest rows, which are tested against the rest.", ge=1)

    @model_validator(mode="after")
    def _has_old_rows(self) -> Self:
        if self.recent >= self.window:
            raise ParameterError(f"recent must be below the window, {self.window:,}.", "recent")
        return self

    def build(self) -> Monitor:
        return _Distributions(self)


class ErrorLevels(NamedTuple):
    cursor: Ints  # by ROWS, NEXT_SLOT and USED
    ring: Array  # the level of each error in the window
    old: Ints  # how many rows are at each level
    new: Ints
    seen: Array  # whether a level has occurred
    used: Array  # those that have, in order
    recent: int
    limit: float


class _Distributions(Monitor):
    traced = ("Distance between distributions", "Drift level")

    def __init__(self, spec: KSWIN) -> None:
        older = spec.window - spec.recent
        self.state = ErrorLevels(
            cursor=np.zeros(3, np.int64),
            ring=np.zeros(spec.window, np.uint8),
            old=np.zeros(LEVELS, np.int64),
            new=np.zeros(LEVELS, np.int64),
            seen=np.zeros(LEVELS, np.bool_),
            used=np.zeros(LEVELS, np.uint8),
            recent=spec.recent,
            limit=math.sqrt(-math.log(spec.alpha) / 2 * (1 / spec.recent + 1 / older)),
        )

    def _scan(self, errors: Floats, signals: Array, trace: Floats) -> None:
        _scan(self.state, errors, signals, trace)


@kernel(inline=True)
def _admit(s: ErrorLevels, level: int) -> None:
    s.seen[level] = True
    place = s.cursor[USED]
    while place and s.used[place - 1] > level:
        s.used[place] = s.used[place - 1]
        place -= 1
    s.used[place] = level
    s.cursor[USED] += 1


@kernel(inline=True)
def _slide(s: ErrorLevels, level: int) -> None:
    slot = s.cursor[NEXT_SLOT]
    if s.cursor[ROWS] >= len(s.ring):
        s.old[s.ring[slot]] -= 1
    if s.cursor[ROWS] >= s.recent:
        ageing = s.ring[slot - s.recent]
        s.new[ageing] -= 1
        s.old[ageing] += 1
    s.ring[slot] = level
    s.new[level] += 1
    s.cursor[ROWS] += 1
    s.cursor[NEXT_SLOT] = slot + 1 if slot + 1 < len(s.ring) else 0


@kernel(inline=True)
def _distance(s: ErrorLevels) -> float:
    """How far the old errors' distribution function gets above that of the new ones."""
    older = len(s.ring) - s.recent
    lead = widest = 0
    for level in s.used[: s.cursor[USED]]:
        lead += s.old[level] * s.recent - s.new[level] * older
        widest = max(widest, lead)
    return widest / (older * s.recent)


@kernel
def _scan(s: ErrorLevels, errors: Floats, signals: Array, trace: Floats) -> None:
    for i in range(len(errors)):
        level = int(math.sqrt(min(errors[i], 1.0)) * (LEVELS - 1)) if errors[i] > 0 else 0
        if not s.seen[level]:
            _admit(s, level)
        _slide(s, level)
        distance = _distance(s) if s.cursor[ROWS] >= len(s.ring) else 0.0
        if len(trace):
            trace[i, 0], trace[i, 1] = distance, s.limit
        if distance > s.limit:
            signals[i] = DRIFT
            s.cursor[ROWS] = s.recent  # the new rows stay, as the start of the next window
            for level in range(LEVELS):
                s.old[level] = 0
