"""From a linear model's scores to probabilities, and to the way in which each score should move.

Two classes share one score, that of the second. More classes have a score each.
"""

import math

from workbench.core.arrays import Floats
from workbench.core.kernel import kernel

HINGE, LOGISTIC, SQUARED = range(3)


@kernel(inline=True)
def sigmoid(score: float) -> float:
    return 1 / (1 + math.exp(-score))


@kernel(inline=True)
def softmax(scores: Floats, sharpness: float, out: Floats) -> None:
    best = scores[0]
    for c in range(1, len(scores)):
        best = max(best, scores[c])
    total = 0.0
    for c in range(len(scores)):
        out[c] = math.exp(sharpness * (scores[c] - best))
        total += out[c]
    for c in range(len(scores)):
        out[c] *= 1 / total


@kernel(inline=True)
def chance(loss: int, score: float) -> float:
    """The probability of the second of two classes. A hinge's margin of 1 reads as 88%."""
    return sigmoid(2 * score if loss == HINGE else score)


@kernel(inline=True)
def pull(loss: int, score: float, p: float, true: int) -> float:
    """The negative gradient of the loss, for a single score whose `chance` is p."""
    if loss == HINGE:
        sign = 2.0 * true - 1
        return sign if sign * score < 1 else 0.0
    if loss == LOGISTIC:
        return true - p
    # The true slope, p(1 - p), vanishes on a confident mistake; Fahlman's offset keeps it alive.
    return (true - p) * (3 * p * (1 - p) + 0.25)


@kernel(inline=True)
def chances(loss: int, scores: Floats, out: Floats) -> None:
    softmax(scores, 2.0 if loss == HINGE else 1.0, out)


@kernel(inline=True)
def pulls(loss: int, scores: Floats, p: Floats, true: int, out: Floats) -> None:
    """The negative gradients for a score per class, whose `chances` are p."""
    if loss == HINGE:  # Crammer and Singer: the true class against its strongest rival
        rival, best = 0, -math.inf
        for c in range(len(scores)):
            out[c] = 0.0
            score = -math.inf if c == true else scores[c]
            rival, best = c if score > best else rival, max(best, score)
        if scores[true] - best < 1:
            out[true], out[rival] = 1.0, -1.0
    else:
        for c in range(len(scores)):
            out[c] = pull(loss, scores[c], p[c], c == true)
