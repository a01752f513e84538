"""Running metrics for streams with one class per row."""

import math
from typing import Any, NamedTuple

import numpy as np

from workbench.core.arrays import Array, Floats, Ints
from workbench.core.block import Block
from workbench.core.errors import WorkbenchError
from workbench.core.kernel import kernel
from workbench.core.schema import Schema
from workbench.evaluation.auc import BINS, COARSE, COARSE_BINS, area, score_bin
from workbench.evaluation.scorer import Horizon, Scorer

# A tally has a row per class, with the weight of the rows that were of it, that were predicted as
# it, and that were of it and got right by the learner, by no-change and by the majority class.
TRUE, PREDICTED, RIGHT, REPEATED, MAJORITY, TALLIES = range(6)
PREVIOUS, COMMONEST, NEXT_SLOT = range(3)
NEGLIGIBLE = 1e-10  # of the total weight: what rounding leaves when rows leave the window


class ClassScores(NamedTuple):
    cursor: Ints  # by PREVIOUS, COMMONEST and NEXT_SLOT
    confusion: Floats
    whole: Floats  # a tally
    whole_scores: Floats  # a histogram per ranked class
    recent: Floats
    recent_scores: Floats
    coarse: Array
    # Fading makes each row count more than the last, which is the same and touches less memory.
    growth: float
    gain: Floats
    # The rows in the window, kept so that they can leave it.
    kept_weight: Floats
    kept_outcome: Array  # true class, predicted class, repeated, majority
    kept_bins: Array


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
        self.state = ClassScores(
            cursor=np.zeros(3, np.int64),
            confusion=np.zeros((classes, classes)),
            whole=np.zeros((classes, TALLIES)),
            whole_scores=np.zeros((ranked, BINS, 2)),
            recent=np.zeros((classes, TALLIES)),
            recent_scores=np.zeros((ranked, COARSE_BINS, 2)),
            coarse=COARSE,
            growth=1 / (horizon.fading or 1),
            gain=np.ones(1),
            kept_weight=np.zeros(window),
            kept_outcome=np.zeros((window, 4), np.uint16),
            kept_bins=np.zeros((window, ranked), np.uint8),
        )

    def add(self, block: Block, outputs: Array) -> tuple[Ints, Floats]:
        if outputs.shape != (len(block), self.schema.n_outputs):
            raise WorkbenchError(f"it gave outputs of shape {outputs.shape} for {len(block)} rows.")
        due = self.curve.due(block.ids)
        points = np.empty((len(due), len(self.keys)))
        errors = np.empty(len(block))
        outputs = np.ascontiguousarray(outputs, np.float64)
        scored = _score(self.state, block.y, block.w, outputs, errors, due, points)
        self.curve.add(block.ids[due], points)
        return block.ids if scored == len(block) else block.ids[block.learnable], errors[:scored]

    def whole(self) -> Floats:
        return self._summary(self.state.whole, self.state.whole_scores)

    def recent(self) -> Floats:
        return self._summary(self.state.recent, self.state.recent_scores)

    def _summary(self, tally: Floats, scores: Floats) -> Floats:
        values = np.empty(len(self.keys))
        _summarise(tally, scores, values)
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


@kernel
def _summarise(tally: Floats, scores: Floats, out: Floats) -> None:
    total = right = repeated = majority = chance = 0.0
    for c in range(len(tally)):
        total += tally[c, TRUE]
        right += tally[c, RIGHT]
        repeated += tally[c, REPEATED]
        majority += tally[c, MAJORITY]
        chance += tally[c, TRUE] * tally[c, PREDICTED]
    negligible = total * NEGLIGIBLE
    precision = recall = f1 = occurring = named = 0.0
    for c in range(len(tally)):
        true, predicted, hits = tally[c, TRUE], tally[c, PREDICTED], tally[c, RIGHT]
        if true > negligible:
            occurring += 1
            recall += hits / true
        if predicted > negligible:
            precision += hits / predicted
        if max(true, predicted) > negligible:
            named += 1
            f1 += 2 * hits / (true + predicted)
    auc = ranked = 0.0
    for k in range(len(scores)):
        one = area(scores[k], negligible)
        if not math.isnan(one):
            auc += one
            ranked += 1
    accuracy = ratio(right, total)
    plain = kappa(accuracy, ratio(chance, total * total))
    temporal = kappa(accuracy, ratio(repeated, total))
    out[0], out[1], out[2] = accuracy, plain, temporal
    out[3], out[4] = kappa(accuracy, ratio(majority, total)), combined_kappa(plain, temporal)
    out[5], out[6] = ratio(recall, occurring), ratio(precision, named)
    out[7], out[8], out[9] = ratio(recall, named), ratio(f1, named), ratio(auc, ranked)


@kernel(inline=True)
def _count(tally: Floats, true: int, predicted: int, repeated: int, common: int, w: float) -> None:
    tally[true, TRUE] += w
    tally[predicted, PREDICTED] += w
    tally[true, RIGHT] += w * (true == predicted)
    tally[true, REPEATED] += w * repeated
    tally[true, MAJORITY] += w * common


@kernel(inline=True)
def _forget(s: ClassScores, slot: int) -> None:
    w, outcome = s.kept_weight[slot], s.kept_outcome[slot]
    _count(s.recent, outcome[0], outcome[1], outcome[2], outcome[3], -w)
    first = len(s.recent) - len(s.recent_scores)
    for k in range(len(s.recent_scores)):
        s.recent_scores[k, s.kept_bins[slot, k], np.uint8(outcome[0] == first + k)] -= w


@kernel(inline=True)
def _fade(s: ClassScores) -> None:
    s.gain[0] *= s.growth
    if s.gain[0] > 1e100:
        for c in range(len(s.recent)):
            for column in range(TALLIES):
                s.recent[c, column] /= s.gain[0]
        for k in range(len(s.recent_scores)):
            for b in range(COARSE_BINS):
                s.recent_scores[k, b, 0] /= s.gain[0]
                s.recent_scores[k, b, 1] /= s.gain[0]
        s.gain[0] = 1.0


@kernel(inline=True)
def _majority_after(s: ClassScores, true: int, w: float) -> int:
    """The commonest class once this row is counted, as in MOA; a tie goes to the first."""
    best = s.cursor[COMMONEST]
    lead = s.whole[true, TRUE] + w - s.whole[best, TRUE]
    if (true != best) & ((lead > 0) | ((lead == 0) & (true < best))):
        best = s.cursor[COMMONEST] = true
    return best


@kernel(inline=True)
def _add_row(s: ClassScores, true: int, w: float, scores: Floats) -> bool:
    predicted, highest = 0, scores[0]
    for c in range(1, len(scores)):
        predicted = c if scores[c] > highest else predicted
        highest = max(highest, scores[c])
    repeated, common = true == s.cursor[PREVIOUS], true == _majority_after(s, true, w)
    s.cursor[PREVIOUS] = true
    row, column, slot = np.uint64(true), np.uint64(predicted), np.uint64(s.cursor[NEXT_SLOT])
    s.confusion[row, column] += w
    _count(s.whole, row, column, repeated, common, w)  # type: ignore[arg-type]
    window = len(s.kept_weight)
    if window:
        _forget(s, slot)  # type: ignore[arg-type]
        outcome = s.kept_outcome[slot]
        outcome[0], outcome[1], outcome[2], outcome[3] = true, predicted, repeated, common
        s.kept_weight[slot] = w
        s.cursor[NEXT_SLOT] = s.cursor[NEXT_SLOT] + 1 if s.cursor[NEXT_SLOT] + 1 < window else 0
    else:
        _fade(s)
    recent_weight = w * s.gain[0]
    _count(s.recent, row, column, repeated, common, recent_weight)  # type: ignore[arg-type]
    first = len(scores) - len(s.whole_scores)
    for k in range(len(s.whole_scores)):
        fine, positive = np.uint64(score_bin(scores[first + k])), np.uint8(true == first + k)
        s.whole_scores[k, fine, positive] += w
        s.recent_scores[k, s.coarse[fine], positive] += recent_weight
        if window:
            s.kept_bins[slot, k] = s.coarse[fine]
    return predicted != true


@kernel
def _score(
    s: ClassScores, y: Ints, w: Floats, outputs: Floats, errors: Floats, due: Ints, points: Floats
) -> int:
    scored = point = 0
    for i in range(len(y)):
        if y[i] >= 0 and w[i] > 0:
            errors[scored] = _add_row(s, y[i], w[i], outputs[i])
            scored += 1
        if point < len(due) and i == due[point]:
            _summarise(s.recent, s.recent_scores, points[point])
            point += 1
    return scored
