"""Running metrics for streams with one class per row."""

import math
from typing import Any, NamedTuple

import numpy as np

from workbench.algorithms.scores import favourite
from workbench.core import lanes
from workbench.core.arrays import Array, Floats, Ints
from workbench.core.block import Block
from workbench.core.errors import WorkbenchError
from workbench.core.kernel import kernel
from workbench.core.lanes import WIDTH, Lanes, count, load, total, where
from workbench.core.schema import Schema
from workbench.evaluation.scorer import Horizon, Scorer
from workbench.evaluation.scorers.auc import BINS, COARSE, COARSE_SIZE, area, dealt, score_bins

# A row's outcome has a bit for each that got it right: the learner, no-change and the majority.
RIGHT, REPEATED, MAJORITY, OUTCOMES = 1, 2, 4, 8
# Looked up, because a comparison would compile to a branch that each error mispredicts.
WRONG = np.array([float(not outcome & RIGHT) for outcome in range(OUTCOMES)])
PREVIOUS, COMMONEST, NEXT_SLOT = range(3)
KEPT_ROW = np.dtype([("weight", "f8"), ("cell", "u4"), ("predicted", "u4")])
NEGLIGIBLE = 1e-10  # of the total weight: what rounding leaves when rows leave the window


class ClassScores(NamedTuple):
    cursor: Ints  # by PREVIOUS, COMMONEST and NEXT_SLOT
    totals: Floats  # by true class
    confusion: Floats
    whole: (
        Floats  # a tally: the weight in each cell, which is outcomes by padded classes, flattened
    )
    whole_scores: Floats  # a histogram per ranked class, flattened: constant strides are faster
    recent: Floats
    recent_predicted: Floats
    recent_scores: Floats
    coarse: Array
    # Fading makes each row count more than the last, which is the same and touches less memory.
    growth: float
    gain: Floats
    # The rows in the window, kept so that they can leave it.
    kept: Array
    kept_bins: Array  # by row and ranked class: its place in the flattened histogram


class ClassScorer(Scorer):
    """Precision, recall, F1 and AUC are unweighted means over the classes that occur."""

    keys = (
        *("accuracy", "kappa", "kappa_t", "kappa_m", "combined_kappa", "balanced_accuracy"),
        *("precision", "recall", "f1", "auc"),
    )

    def __init__(self, schema: Schema, horizon: Horizon, spacing: int) -> None:
        super().__init__(schema, horizon, spacing)
        classes = schema.n_outputs
        ranked = 1 if classes == 2 else classes  # two classes have the same AUC
        window = 0 if horizon.fading else horizon.window
        padded = lanes.padded(classes)
        self.state = ClassScores(
            cursor=np.zeros(3, np.int64),
            totals=np.zeros(classes),
            confusion=np.zeros((classes, classes)),
            whole=np.zeros(OUTCOMES * padded),
            whole_scores=np.zeros(ranked * BINS * 2),
            recent=np.zeros(OUTCOMES * padded),
            recent_predicted=np.zeros(padded),
            recent_scores=lanes.table(ranked, COARSE_SIZE).ravel(),
            coarse=COARSE,
            growth=1 / (horizon.fading or 1),
            gain=np.ones(1),
            kept=np.zeros(window, KEPT_ROW),
            kept_bins=np.zeros((window, ranked), np.uint8),
        )

    def add(self, block: Block, outputs: Array) -> tuple[Ints, Floats]:
        if outputs.shape != (len(block), self.schema.n_outputs):
            raise WorkbenchError(f"it gave outputs of shape {outputs.shape} for {len(block)} rows.")
        due = self.curve.due(block.ids)
        points = np.empty((len(due), len(self.keys)))
        errors = np.empty(len(block))
        outputs = np.ascontiguousarray(outputs, np.float64)
        histograms = self._recent_histograms()
        rows = block.y, block.w, outputs, score_bins(outputs), errors
        scored = _score(self.state, histograms, *rows, due, points)
        self.curve.add(block.ids[due], points)
        return block.ids if scored == len(block) else block.ids[block.learnable], errors[:scored]

    def whole(self) -> Floats:
        s = self.state
        predictions = np.zeros_like(s.recent_predicted)
        predictions[: len(s.totals)] = s.confusion.sum(axis=0)
        return self._summary(s.whole, predictions, dealt(s.whole_scores.reshape(-1, 2 * BINS)))

    def recent(self) -> Floats:
        s = self.state
        return self._summary(s.recent, s.recent_predicted, self._recent_histograms())

    def _recent_histograms(self) -> Floats:
        return self.state.recent_scores.reshape(-1, COARSE_SIZE)

    def _summary(self, tally: Floats, predictions: Floats, scores: Floats) -> Floats:
        values = np.empty(len(self.keys))
        _summarise(tally, predictions, scores, values)
        return values

    def details(self) -> dict[str, Any]:
        return {"confusion": self.state.confusion.copy()}


@kernel(inline=True)
def ratio(part: float, whole: float) -> float:
    return part / whole if whole > 0 else math.nan


@kernel(inline=True)
def kappa(accuracy: float, baseline: float) -> float:
    return (accuracy - baseline) / (1 - baseline) if baseline < 1 - NEGLIGIBLE else math.nan


@kernel(inline=True)
def combined_kappa(plain: float, temporal: float) -> float:
    if math.isnan(plain + temporal):
        return math.nan
    return math.sqrt(max(plain, 0.0) * max(temporal, 0.0))


@kernel(inline=True)
def _weights(tally: Floats, at: int, bits: int) -> Lanes:
    """For the classes from `at` on, the weight of the rows whose outcomes have these bits."""
    weights = lanes.full(0)
    for outcome in range(OUTCOMES):
        if outcome & bits == bits:
            weights += load(tally, outcome * (len(tally) // OUTCOMES) + at)
    return weights


@kernel
def _summarise(tally: Floats, predictions: Floats, scores: Floats, out: Floats) -> None:
    rows = right = repeated = majority = chance = 0.0
    for at in range(0, len(predictions), WIDTH):
        rows += total(_weights(tally, at, 0))
        right += total(_weights(tally, at, RIGHT))
        repeated += total(_weights(tally, at, REPEATED))
        majority += total(_weights(tally, at, MAJORITY))
        chance += total(_weights(tally, at, 0) * load(predictions, at))
    negligible = rows * NEGLIGIBLE
    precision = recall = f1 = occurring = named = 0.0
    for at in range(0, len(predictions), WIDTH):
        true, hits = _weights(tally, at, 0), _weights(tally, at, RIGHT)
        predicted = load(predictions, at)
        either = where(true > predicted, true, predicted) > negligible
        occurring += count(true > negligible)
        named += count(either)
        recall += total(where(true > negligible, hits / true, 0))
        precision += total(where(predicted > negligible, hits / predicted, 0))
        f1 += total(where(either, 2 * hits / (true + predicted), 0))
    auc = ranked = 0.0
    for k in range(len(scores)):
        one = area(scores[k], negligible)
        if not math.isnan(one):
            auc += one
            ranked += 1
    accuracy = ratio(right, rows)
    plain = kappa(accuracy, ratio(chance, rows * rows))
    temporal = kappa(accuracy, ratio(repeated, rows))
    out[0], out[1], out[2] = accuracy, plain, temporal
    out[3], out[4] = kappa(accuracy, ratio(majority, rows)), combined_kappa(plain, temporal)
    out[5], out[6] = ratio(recall, occurring), ratio(precision, named)
    out[7], out[8], out[9] = ratio(recall, named), ratio(f1, named), ratio(auc, ranked)


@kernel(inline=True)
def _rescale(s: ClassScores, gain: float) -> None:
    for cell in range(len(s.recent)):
        s.recent[cell] /= gain
    for c in range(len(s.recent_predicted)):
        s.recent_predicted[c] /= gain
    for place in range(len(s.recent_scores)):
        s.recent_scores[place] /= gain


@kernel(inline=True)
def _majority_after(
    totals: Floats, best: int, most: float, true: int, w: float
) -> tuple[int, float]:
    """The commonest class and its weight with this row counted, as in MOA; ties go to the first."""
    own = totals[np.uint64(true)] = totals[np.uint64(true)] + w
    if own == most:
        return min(best, true), most
    return true if own > most else best, own if own > most else most


@kernel(inline=True)
def _rank(s: ClassScores, k: int, fine: int, positive: bool, w: float, gain: float) -> int:
    """Count a bin in both histograms of a ranked class. Returns its place in the recent one."""
    spot = 2 * np.int64(fine) + positive
    s.whole_scores[np.uint64(k * 2 * BINS + spot)] += w
    place = s.coarse[np.uint64(spot)]
    s.recent_scores[np.uint64(k * COARSE_SIZE + place)] += w * gain
    return place


@kernel(inline=True)
def _add_rows(
    s: ClassScores, ranked: int, y: Ints, w: Floats, outputs: Floats, bins: Array, errors: Floats
) -> int:
    previous, commonest, slot = s.cursor[PREVIOUS], s.cursor[COMMONEST], s.cursor[NEXT_SLOT]
    gain, window, scored, most = s.gain[0], len(s.kept), 0, s.totals[commonest]
    first, padded = outputs.shape[1] - ranked, len(s.recent_predicted)
    for i in range(len(y)):
        true, weight = y[i], w[i]
        if true < 0 or not weight > 0:
            continue
        predicted = favourite(outputs[i])
        commonest, most = _majority_after(s.totals, commonest, most, true, weight)
        outcome = RIGHT * (true == predicted) + REPEATED * (true == previous)
        cell = np.uint64((outcome + MAJORITY * (true == commonest)) * padded + true)
        errors[np.uint64(scored)] = WRONG[np.uint64(outcome)]
        previous, scored = true, scored + 1
        s.whole[cell] += weight
        s.confusion[np.uint64(true), np.uint64(predicted)] += weight
        if window:
            oldest, places = s.kept[np.uint64(slot)], s.kept_bins[np.uint64(slot)]
            leaving = oldest.weight
            s.recent[oldest.cell] -= leaving
            s.recent_predicted[oldest.predicted] -= leaving
            oldest.weight, oldest.cell, oldest.predicted = weight, cell, predicted
            for k in range(ranked):
                s.recent_scores[np.uint64(k * COARSE_SIZE + places[k])] -= leaving
                places[k] = _rank(
                    s, k, bins[i, np.uint64(first + k)], true == first + k, weight, 1.0
                )
            slot = slot + 1 if slot + 1 < window else 0
        else:
            gain *= s.growth
            if gain > 1e100:
                _rescale(s, gain)
                gain = 1.0
            for k in range(ranked):
                _rank(s, k, bins[i, np.uint64(first + k)], true == first + k, weight, gain)
        s.recent[cell] += weight * gain
        s.recent_predicted[np.uint64(predicted)] += weight * gain
    s.cursor[PREVIOUS], s.cursor[COMMONEST], s.cursor[NEXT_SLOT] = previous, commonest, slot
    s.gain[0] = gain
    return scored


@kernel(compact=True)
def _score(
    s: ClassScores,
    histograms: Floats,
    y: Ints,
    w: Floats,
    outputs: Floats,
    bins: Array,
    errors: Floats,
    due: Ints,
    points: Floats,
) -> int:
    scored = start = 0
    for point in range(len(due) + 1):
        end = due[point] + 1 if point < len(due) else len(y)
        rows = y[start:end], w[start:end], outputs[start:end], bins[start:end], errors[scored:]
        if outputs.shape[1] == 2:  # a constant lets the compiler do away with the inner loops
            scored += _add_rows(s, 1, *rows)
        else:
            scored += _add_rows(s, outputs.shape[1], *rows)
        if point < len(due):
            _summarise(s.recent, s.recent_predicted, histograms, points[point])
        start = end
    return scored
