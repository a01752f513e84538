"""ADWIN, the adaptive window of Bifet and Gavaldà (2007).

A window is one flat row of `WINDOW_SIZE` floats, all zero when empty, so that a tree can keep one
per node in a matrix. It holds buckets of 1, 2, 4, ... values, each as a sum and a sum of squares.
"""

import math

import numpy as np

from workbench.core.arrays import Array, Floats
from workbench.core.component import param
from workbench.core.detector import DRIFT, Detector, Monitor
from workbench.core.kernel import kernel

CHECK_EVERY = 32
BUCKETS = 5  # kept per level; one more makes the oldest two merge
MIN_SIDE = 5  # values needed on each side of a cut
LEVELS = 26  # the oldest values leave a window of more than about 300 million

# The head of a window. Each level follows it: a bucket count, then buckets from old to new.
# Buckets merge only before a check, so the low levels have room for all that arrive in between.
WIDTH, TOTAL, SQUARES, SINCE_CHECK, TOP, HEAD = range(6)
_ROOM = [1 + 2 * (BUCKETS + max(CHECK_EVERY >> level, 1)) for level in range(LEVELS)]
STARTS = np.cumsum([HEAD, *_ROOM]).astype(np.uint32)
WINDOW_SIZE = int(STARTS[-1])

FELL, STEADY, ROSE = -1, 0, 1


class ADWIN(Detector):
    """Keeps a window of recent errors, and cuts it where its two parts differ significantly.

    A cut signals a drift only when the newer part is worse. The window then starts afresh.

    >>> signals = ADWIN().build().watch(np.repeat([0, 1], 1000))
    >>> np.flatnonzero(signals).tolist()
    [1023]
    """

    delta: float = param(0.002, "The confidence; smaller means fewer false alarms.", gt=0, lt=1)

    def build(self) -> Monitor:
        return _Window(self.delta)


class _Window(Monitor):
    traced = ("Error in the window", "Window length")

    def __init__(self, delta: float) -> None:
        self.delta = delta
        self.window = np.zeros(WINDOW_SIZE)

    def _scan(self, errors: Floats, signals: Array, trace: Floats) -> None:
        _scan(self.window, self.delta, errors, signals, trace)


@kernel(inline=True)
def mean(window: Floats) -> float:
    return window[TOTAL] / window[WIDTH] if window[WIDTH] else 0.0


@kernel(inline=True)
def clear(window: Floats) -> None:
    for level in range(int(window[TOP]) + 1):
        window[STARTS[level]] = 0.0
    for field in range(HEAD):
        window[field] = 0.0


@kernel(inline=True)
def _merge(window: Floats) -> None:
    """Merge the oldest buckets of each level in pairs, until no level has too many."""
    for level in range(LEVELS):
        here = window[STARTS[level] :]
        count = int(here[0])
        if count <= BUCKETS:
            return
        merges = (count - BUCKETS + 1) >> 1
        if level + 1 < LEVELS:
            above = window[STARTS[level + 1] :]
            free = 1 + 2 * int(above[0])
            for k in range(merges):
                above[np.uint64(free + 2 * k)] = here[4 * k + 1] + here[4 * k + 3]
                above[np.uint64(free + 2 * k + 1)] = here[4 * k + 2] + here[4 * k + 4]
            above[0] += merges
            window[TOP] = max(window[TOP], level + 1)
        else:
            window[WIDTH] -= 2.0**LEVELS
            window[TOTAL] -= here[1] + here[3]
            window[SQUARES] -= here[2] + here[4]
        for k in range(1, 2 * (count - 2 * merges) + 1):
            here[k] = here[np.uint64(k + 4 * merges)]
        here[0] = count - 2 * merges


@kernel(inline=True)
def _drop_oldest(window: Floats) -> None:
    level = int(window[TOP])
    at = STARTS[level]
    window[WIDTH] -= 1 << level
    window[TOTAL] -= window[at + 1]
    window[SQUARES] -= window[at + 2]
    for k in range(1, 2 * BUCKETS - 1):
        window[at + k] = window[at + k + 2]
    window[at] -= 1
    if window[at] == 0:
        window[TOP] = level - 1


@kernel(inline=True)
def _find_cut(window: Floats, delta: float) -> int:
    """Whether some cut leaves a newer part that ROSE or FELL beyond the Bernstein bound."""
    width, total = window[WIDTH], window[TOTAL]
    variance = max(window[SQUARES] / width - (total / width) ** 2, 0.0)
    confidence = math.log(2 * math.log(width) / delta)
    old, old_total = 0.0, 0.0
    for level in range(int(window[TOP]), -1, -1):
        at = STARTS[level]
        for bucket in range(int(window[at])):
            old += 1 << level
            old_total += window[at + 1 + 2 * bucket]
            new = width - old
            if old <= MIN_SIDE or new <= MIN_SIDE:
                continue
            # All multiplied by old * new. The first test is a cheap part of the second.
            gap = total * old - old_total * width
            if gap * gap <= 2 * variance * confidence * width * old * new:
                continue
            m = 1 / (old - MIN_SIDE + 1) + 1 / (new - MIN_SIDE + 1)
            bound = math.sqrt(2 * m * variance * confidence) + 2 / 3 * confidence * m
            if abs(gap) > bound * old * new:
                return ROSE if gap > 0 else FELL
    return STEADY


@kernel(compact=True)
def _shrink(window: Floats, delta: float) -> int:
    _merge(window)
    first = STEADY
    while window[WIDTH] > 2 * MIN_SIDE:
        change = _find_cut(window, delta)
        if change == STEADY:
            break
        first = first or change
        _drop_oldest(window)
    return first


@kernel(inline=True)
def update(window: Floats, value: float, delta: float) -> int:
    """Add a value, drop what no longer fits the newest, and say ROSE, FELL or STEADY."""
    at = np.uint64(HEAD + 1 + 2 * int(window[HEAD]))
    window[at], window[at + np.uint64(1)] = value, value * value
    window[HEAD] += 1
    window[WIDTH] += 1
    window[TOTAL] += value
    window[SQUARES] += value * value
    window[SINCE_CHECK] += 1
    if window[SINCE_CHECK] < CHECK_EVERY:
        return STEADY
    window[SINCE_CHECK] = 0
    return _shrink(window, delta)


@kernel(compact=True)
def _scan(window: Floats, delta: float, errors: Floats, signals: Array, trace: Floats) -> None:
    for i in range(len(errors)):
        change = update(window, errors[i], delta)
        if len(trace):
            trace[i, 0], trace[i, 1] = mean(window), window[WIDTH]
        if change == ROSE:
            signals[i] = DRIFT
            clear(window)
