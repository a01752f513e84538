"""The area under the ROC curve in bounded memory, from histograms of the scores.

Bins follow a float's own bits, from both ends of [0, 1], so that they stay apart even for the
scores near 0 and 1 that naive Bayes gives. Scores in one bin count as tied.

A fine histogram has the shape (BINS, 2): the weight of negatives, then of positives. `area` reads
histograms that are `dealt` to lanes, as the coarse ones are kept.
"""

import math
from typing import Any

import numpy as np

from workbench.core import lanes
from workbench.core.arrays import Array, Floats
from workbench.core.kernel import kernel
from workbench.core.lanes import WIDTH, load

_FINE_OCTAVES = 12  # the halvings below 0.5 that get 256 bins each; the rest get one each
_FIRST_FINE = 1022 - _FINE_OCTAVES
_HALF = _FIRST_FINE + 256 * _FINE_OCTAVES
BINS = lanes.padded(2 * _HALF + 1)


def dealt(histograms: Array) -> Array:
    """Each histogram as a row: a lane has a stretch of the bins, and a step has both sides."""
    stretches = histograms.reshape(len(histograms), WIDTH, -1)
    return np.ascontiguousarray(stretches.swapaxes(1, 2)).reshape(len(histograms), -1)


def _coarse_places() -> tuple[Array, int]:
    # Fewer bins for the curve, which reads them at every point: narrow near 0.5, wide at the ends.
    distance = np.arange(BINS) - _HALF
    edges = np.cumsum([0, *[24] * 22, *[64] * 8, *[256] * 8, *[12] * 4, 50, 100, 300])
    bins = np.sign(distance) * edges.searchsorted(abs(distance)) + len(edges)
    size = 2 * lanes.padded(int(bins[-1]) + 1)
    places = dealt(np.arange(size)[None])[0].argsort().reshape(-1, 2)
    return places[bins].astype(np.uint8).ravel(), size


# For each place in a flattened fine histogram, its place in a coarse one; and that one's length.
COARSE, COARSE_SIZE = _coarse_places()


@kernel(inline=True)
def score_bin(score: float) -> int:
    """The bin of a score from 0 to 1. Higher scores never get lower bins."""
    nearer = min(score, 1 - score)
    bits: Any = np.float64(nearer if nearer > 0 else 0.0).view(np.int64)
    index = max((bits >> 44) - 255 * _FIRST_FINE, min(bits >> 52, _FIRST_FINE))
    return index if score <= 0.5 else 2 * _HALF - index


def score_bins(scores: Floats) -> Array:
    """The bins of many scores, in a loop of its own so that it vectorises."""
    bins = np.empty(scores.shape, np.uint16)
    _fill_bins(scores.ravel(), bins.ravel())
    return bins


@kernel
def _fill_bins(scores: Floats, bins: Array) -> None:
    for i in range(len(scores)):
        bins[i] = score_bin(scores[i])


@kernel(inline=True)
def area(histogram: Floats, negligible: float) -> float:
    """The AUC of a `dealt` histogram, or NaN if a side has no weight."""
    below = above = pairs = lanes.full(0)
    for at in range(0, len(histogram), 2 * WIDTH):
        negative, positive = load(histogram, at), load(histogram, at + WIDTH)
        pairs += positive * (below + 0.5 * negative)
        below, above = below + negative, above + positive
    pairs += above * (lanes.running(below) - below)  # with the stretches of earlier lanes
    negatives, positives = lanes.total(below), lanes.total(above)
    share = lanes.total(pairs) / (negatives * positives)
    return share if min(negatives, positives) > negligible else math.nan
