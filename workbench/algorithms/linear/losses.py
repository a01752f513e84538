"""From a linear model's scores to probabilities, and to the way in which each score should move.

Two classes share one score, that of the second. More classes have a score each.
"""

import math

from workbench.algorithms.elementary import exp
from workbench.core import lanes
from workbench.core.arrays import Floats
from workbench.core.kernel import kernel
from workbench.core.lanes import WIDTH, load_within, store_within

HINGE, LOGISTIC, SQUARED = range(3)


@kernel(inline=True)
def sigmoid(score: float) -> float:
    return 1 / (1 + exp(-score))


@kernel(inline=True)
def softmax(scores: Floats, sharpness: float, out: Floats) -> None:
    best = scores[0]
    for c in range(1, len(scores)):
        best = max(best, scores[c])
    sums = lanes.full(0)
    for at in range(0, len(scores), WIDTH):
        weights = exp(sharpness * (load_within(scores, at) - best))
        sums += lanes.where(lanes.positions() < len(scores) - at, weights, 0.0)
    share = 1 / lanes.total(sums)
    for at in range(0, len(scores), WIDTH):  # working it out again beats storing and loading it
        store_within(out, at, exp(sharpness * (load_within(scores, at) - best)) * share)


@kernel(inline=True)
def chances(loss: int, scores: Floats, p: Floats) -> None:
    """A probability for each score. A hinge's margin of 1 reads as 88%."""
    sharpness = 2.0 if loss == HINGE else 1.0
    if len(scores) == 1:
        p[0] = sigmoid(sharpness * scores[0])
    else:
        softmax(scores, sharpness, p)


@kernel(inline=True)
def report(p: Floats, out: Floats) -> None:
    if len(out) == 2:
        out[0], out[1] = 1 - p[0], p[0]
    elif len(out) == 1:
        out[0] = 1.0
    else:
        for c in range(len(out)):
            out[c] = p[c]


@kernel(inline=True)
def pull(loss: int, score: float, p: float, true: int) -> float:
    """The negative gradient of the loss, for a single score whose probability is p."""
    if loss == HINGE:
        sign = 2.0 * true - 1
        return sign if sign * score < 1 else 0.0
    if loss == LOGISTIC:
        return true - p
    # The true slope, p(1 - p), vanishes on a confident mistake; Fahlman's offset keeps it alive.
    return (true - p) * (3 * p * (1 - p) + 0.25)


@kernel(inline=True)
def close_rival(scores: Floats, true: int) -> int:
    """The strongest other class, if it is within the hinge's margin (Crammer and Singer); or -1."""
    rival, best = 0, -math.inf
    for c in range(len(scores)):
        score = -math.inf if c == true else scores[c]
        rival, best = c if score > best else rival, max(best, score)
    return rival if scores[true] - best < 1 else -1


@kernel(inline=True)
def pulls(loss: int, scores: Floats, p: Floats, true: int, out: Floats) -> None:
    """The negative gradients for all the scores, whose `chances` are p."""
    if len(scores) == 1:
        out[0] = pull(loss, scores[0], p[0], true)
    elif loss == HINGE:
        for c in range(len(scores)):
            out[c] = 0.0
        rival = close_rival(scores, true)
        if rival >= 0:
            out[true], out[rival] = 1.0, -1.0
    else:
        for c in range(len(scores)):
            out[c] = pull(loss, scores[c], p[c], c == true)
