"""The area under the ROC curve in bounded memory, from histograms of the scores.

Bins follow a float's own bits, from both ends of [0, 1], so that they stay apart even for the
scores near 0 and 1 that naive Bayes gives. Scores in one bin count as tied.
"""

import math
from typing import Any

import numpy as np

from workbench.core.arrays import Array, Floats
from workbench.core.kernel import kernel

_FINE_OCTAVES = 12  # the halvings below 0.5 that get 256 bins each; the rest get one each
_FIRST_FINE = 1022 - _FINE_OCTAVES
_HALF = _FIRST_FINE + 256 * _FINE_OCTAVES
BINS = 2 * _HALF + 1


def _coarse_bins() -> np.ndarray:
    # Fewer bins for the curve, which reads them at every point: narrow near 0.5, wide at the ends.
    distance = np.arange(BINS) - _HALF
    edges = np.cumsum([0, *[24] * 22, *[64] * 8, *[256] * 8, *[12] * 4, 50, 100, 300])
    return (np.sign(distance) * edges.searchsorted(abs(distance)) + len(edges)).astype(np.uint8)


COARSE = _coarse_bins()
COARSE_BINS = int(COARSE[-1]) + 1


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


@kernel(inline=True, reorder=True)
def area(histogram: Floats, negligible: float) -> float:
    """The AUC of a histogram of shape (bins, 2): the weight of negatives, then of positives."""
    negatives = positives = pairs = 0.0
    for b in range(len(histogram)):
        pairs += histogram[b, 1] * (negatives + histogram[b, 0] / 2)
        negatives += histogram[b, 0]
        positives += histogram[b, 1]
    return pairs / (negatives * positives) if min(negatives, positives) > negligible else math.nan
