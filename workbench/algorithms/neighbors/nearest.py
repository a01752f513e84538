"""Picking the nearest k, and their vote."""

import math

import numpy as np

from workbench.core.arrays import Array, Floats, Ints
from workbench.core.kernel import kernel

RUN = 32  # values that are tested at once; most runs hold nothing near enough
TIE_BREAK = 1e-9  # of the top vote: enough to win, too little to show


@kernel(inline=True)
def any_below(values: Array, bound: float) -> bool:
    below = False
    for i in range(len(values)):
        below |= values[i] < bound
    return below


@kernel(inline=True)
def insert(rank: float, row: int, ranks: Floats, rows: Ints) -> None:
    """Put a row into a sorted list, behind its equals. The last drops out."""
    place = len(ranks) - 1
    while place > 0 and rank < ranks[place - 1]:
        ranks[place], rows[place] = ranks[place - 1], rows[place - 1]
        place -= 1
    ranks[place], rows[place] = rank, row


@kernel
def nearest(distances: Floats, ranks: Floats, rows: Ints) -> int:
    """Put the `len(rows)` smallest distances and their positions in `ranks` and `rows`, in order.

    Returns how many there are; the other places hold infinity and -1. Of equal distances the
    earlier comes first. An infinite distance is never picked, so it can mask a row.
    """
    for place in range(len(rows)):
        ranks[place], rows[place] = math.inf, -1
    bound, found = math.inf, 0
    for first in range(0, len(distances), RUN):
        run = distances[first : first + RUN]
        if any_below(run, bound):
            for i in range(len(run)):
                if run[i] < bound:
                    insert(run[i], first + i, ranks, rows)
                    bound, found = ranks[len(ranks) - 1], found + 1
    return min(found, len(rows))


@kernel(inline=True)
def settle(votes: Floats, rows: Ints, y: Ints) -> None:
    """Turn votes into probabilities. A tie goes to the class of the nearest of `rows`."""
    top = 0.0
    for c in range(len(votes)):
        top = max(top, votes[c])
    leaders = 0
    for c in range(len(votes)):
        leaders += votes[c] == top
    if leaders > 1:
        for row in rows:
            if row >= 0 and votes[y[row]] == top:
                votes[y[row]] += top * TIE_BREAK
                break
    total = 0.0
    for c in range(len(votes)):
        total += votes[c]
    for c in range(len(votes)):
        votes[c] = votes[c] / total if total > 0 else 1 / len(votes)


def vote(neighbours: Ints, y: Ints, w: Floats, classes: int) -> Floats:
    """Class probabilities for each row of neighbours: positions, nearest first, or -1."""
    out = np.zeros((len(neighbours), classes))
    _vote(neighbours, y, w, out)
    return out


@kernel
def _vote(neighbours: Ints, y: Ints, w: Floats, out: Floats) -> None:
    for i in range(len(out)):
        for row in neighbours[i]:
            if row >= 0:
                out[i, y[row]] += w[row]
        settle(out[i], neighbours[i], y)
