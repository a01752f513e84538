"""What is measured on one row of a multi-label stream: its predicted set, and its ranking."""

import math

import numpy as np

from workbench.core import lanes
from workbench.core.arrays import Array, Floats
from workbench.core.kernel import kernel
from workbench.core.lanes import WIDTH, count, load_within, where

# In the order of `LabelScorer.keys` from the second on.
HAMMING, EXACT, JACCARD, PRECISION, RECALL, F1 = range(6)
ONE_ERROR, COVERAGE, RANKING_LOSS, AVERAGE_PRECISION, ROWS, MEASURES = range(6, 12)
ABSENT, TRUE = 1.0, 2.0  # a `truth`; 0 is an unknown label, as are the lanes past the last


def truths(y: Array) -> Floats:
    return (y + 1).astype(np.float64)


@kernel(inline=True)
def list_true(y: Array, places: Array) -> int:
    """Put a row's true labels first in `places`, without a branch that would be mispredicted."""
    true = 0
    for j in range(len(y)):
        places[np.uint64(true)] = j
        true += y[j] > 0
    return true


@kernel(inline=True)
def measure_set(truth: Floats, chosen: Floats, true: int, out: Floats) -> int:
    """Returns the number of known labels."""
    known = predicted = hits = 0
    for at in range(0, len(truth), WIDTH):
        labels, named = load_within(truth, at), load_within(chosen, at) > 0
        known += count(labels >= ABSENT)
        predicted += count((labels >= ABSENT) & named)
        hits += count((labels == TRUE) & named)
    wrong = true + predicted - 2 * hits
    out[HAMMING], out[EXACT], out[ROWS] = wrong / known, wrong == 0, 1.0
    nothing = true + predicted == 0  # rightly predicting no label is a full score
    out[JACCARD] = hits / max(hits + wrong, 1) + nothing
    out[PRECISION] = hits / max(predicted, 1) + nothing
    out[RECALL] = hits / max(true, 1) + nothing
    out[F1] = 2 * hits / max(true + predicted, 1) + nothing
    return known


@kernel(inline=True)
def _top_is_wrong(truth: Floats, scores: Floats) -> bool:
    """Of labels with the same score, the first is the top."""
    highest, wrong = -math.inf, True
    for at in range(0, len(truth), WIDTH):
        labels, some = load_within(truth, at), load_within(scores, at)
        some = where((labels >= ABSENT) & (some == some), some, -math.inf)
        top = lanes.highest(some)
        first = lanes.first(some == top) != lanes.first((some == top) & (labels == TRUE))
        highest, wrong = max(highest, top), first if top > highest else wrong
    return wrong


@kernel(inline=True)
def measure_ranking(truth: Floats, scores: Floats, true: Array, known: int, out: Floats) -> None:
    """Labels with the same score all take the worst of their ranks."""
    deepest = misordered = 0
    precision = 0.0
    for k in range(len(true)):
        rank = relevant = 0
        for at in range(0, len(truth), WIDTH):
            labels, above = load_within(truth, at), load_within(scores, at) >= scores[true[k]]
            rank += count(above & (labels >= ABSENT))
            relevant += count(above & (labels == TRUE))
        deepest = max(deepest, rank)
        misordered += rank - relevant
        precision += relevant / max(rank, 1)
    out[ONE_ERROR], out[COVERAGE] = _top_is_wrong(truth, scores), deepest
    out[RANKING_LOSS] = misordered / max(len(true) * (known - len(true)), 1)
    out[AVERAGE_PRECISION] = precision / len(true) if len(true) else 1.0
