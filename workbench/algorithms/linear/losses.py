"""From a linear model's scores to probabilities, and to the way in which each score should move.

Two classes share one score, that of the second. More classes have a score each.
"""

import math

from workbench.algorithms.elementary import exp
from workbench.core import lanes
from workbench.core.arrays import Floats
from workbench.core.kernel import kernel
from workbench.core.lanes import WIDTH, Lanes, load, load_within, store, store_within, where

HINGE, LOGISTIC, SQUARED = range(3)
SHARPNESS = 2.0  # a hinge's margin of 1 reads as 88%


@kernel(inline=True)
def sigmoid(score: float) -> float:
    return 1 / (1 + exp(-score))


@kernel(inline=True)
def _rivals(scores: Floats, at: int, true: int) -> Lanes:
    """Eight scores, with -inf for the true class and past the end."""
    place = lanes.positions() + at
    return where((place < len(scores)) & (place != true), load_within(scores, at), -math.inf)


@kernel(inline=True)
def _best_rival(scores: Floats, true: int) -> float:
    top = _rivals(scores, 0, true)
    for at in range(WIDTH, len(scores), WIDTH):
        top = where(_rivals(scores, at, true) > top, _rivals(scores, at, true), top)
    return lanes.highest(top)


@kernel(inline=True)
def softmax(scores: Floats, sharpness: float, room: Floats) -> None:
    """Probabilities, into a padded array: lanes that were stored in part are slow to load."""
    best, sums = _best_rival(scores, -1), lanes.full(0)
    for at in range(0, len(scores), WIDTH):
        weights = exp(sharpness * (_rivals(scores, at, -1) - best))
        store(room, at, weights)
        sums += weights
    share = 1 / lanes.total(sums)
    for at in range(0, len(scores), WIDTH):
        store(room, at, load(room, at) * share)


@kernel(inline=True)
def copy_out(room: Floats, out: Floats) -> None:
    for at in range(0, len(out), WIDTH):
        store_within(out, at, load(room, at))


def finish(loss: int, out: Floats) -> None:
    """A hinge learns without probabilities, so `judge_one` leaves them to be done here in bulk."""
    if loss == HINGE and out.shape[1] == 2:
        _read_margins(out.ravel())


@kernel(compact=True)
def _read_margins(margins: Floats) -> None:
    for at in range(0, len(margins), WIDTH):
        margin = load_within(margins, at)
        odds = exp(-SHARPNESS * abs(margin))
        store_within(margins, at, where(margin > 0, 1.0, odds) / (1 + odds))


@kernel(inline=True)
def _smooth_pull(loss: int, p: Lanes, true: Lanes) -> Lanes:
    if loss == LOGISTIC:
        return true - p
    # The true slope, p(1 - p), vanishes on a confident mistake; Fahlman's offset keeps it alive.
    return (true - p) * (3 * p * (1 - p) + 0.25)


@kernel(inline=True)
def judge_one(loss: int, score: float, true: int, predicts: bool, out: Floats) -> float:
    """Report a single score if the model `predicts`. Returns the negative gradient of its loss."""
    if loss == HINGE:
        sign = 2.0 * true - 1
        first, second, pull = -score, score, where(sign * score < 1, sign, 0.0)
    else:
        p = sigmoid(score)
        first, second, pull = 1 - p, p, _smooth_pull(loss, p, true)
    if predicts:
        out[0], out[1] = first, second
    return pull


@kernel(inline=True)
def close_rival(scores: Floats, true: int) -> int:
    """The strongest other class, if it is within the hinge's margin (Crammer and Singer); or -1."""
    best, rival = _best_rival(scores, true), -1
    if scores[true] - best < 1:
        for at in range((len(scores) - 1) & -WIDTH, -1, -WIDTH):
            lane = lanes.first(_rivals(scores, at, true) == best)
            rival = at + lane if lane < WIDTH else rival
    return rival


@kernel(inline=True)
def report_many(loss: int, scores: Floats, room: Floats, predicts: bool, out: Floats) -> None:
    """Report probabilities if the model `predicts`. A smooth loss leaves them in `room`."""
    if predicts or loss != HINGE:
        softmax(scores, SHARPNESS if loss == HINGE else 1.0, room)
    if predicts:
        copy_out(room, out)


@kernel(inline=True)
def pull_many(loss: int, scores: Floats, true: int, room: Floats) -> None:
    """After `report_many`, put the negative gradient for each score in `room`."""
    rival = close_rival(scores, true) if loss == HINGE else -1
    for at in range(0, len(scores), WIDTH):
        target = where(lanes.positions() == true - at, 1.0, 0.0)
        if loss == HINGE:
            pulls = where(lanes.positions() == rival - at, -1.0, target)
            store(room, at, pulls if rival >= 0 else lanes.full(0))
        else:
            store(room, at, _smooth_pull(loss, load(room, at), target))
