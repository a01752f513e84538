"""Running metrics for streams with a set of labels per row. Unknown labels are left out."""

import math
from typing import Any, NamedTuple

import numpy as np

from workbench.core import clock
from workbench.core.arrays import Array, Floats, Ints
from workbench.core.block import Block
from workbench.core.errors import WorkbenchError
from workbench.core.kernel import kernel
from workbench.core.labels import decide
from workbench.core.lanes import WIDTH, full, load, store, table
from workbench.core.learner import Model
from workbench.core.schema import Schema
from workbench.evaluation.scorer import Horizon, Scorer
from workbench.evaluation.scorers.auc import BINS, COARSE, COARSE_SIZE, area, dealt, score_bin
from workbench.evaluation.scorers.classification import NEGLIGIBLE, combined_kappa, kappa, ratio
from workbench.evaluation.scorers.label_history import LabelHistory

# What is measured on each row, in the order of `LabelScorer.keys` from the second on.
HAMMING, EXACT, JACCARD, PRECISION, RECALL, F1 = range(6)
ONE_ERROR, COVERAGE, RANKING_LOSS, AVERAGE_PRECISION, ROWS, MEASURES = range(6, 12)
# A label's outcome in a row is the sum of these, or UNKNOWN.
PRESENT, PREDICTED, REPEATED, UNKNOWN = 1, 2, 4, 8
# Where the micro metrics other than F1, the macro metrics and the Kappas start among the keys.
MICRO, MACRO, KAPPAS = 11, 15, 20


class LabelTally(NamedTuple):
    """Sums of weights over some rows."""

    measures: Floats
    outcomes: Floats  # labels by outcomes
    histograms: Floats  # a row per label; see `auc`
    pooled: Floats  # room for the sum of the histograms


class LabelScores(NamedTuple):
    whole: LabelTally
    recent: LabelTally
    previous: Array  # each label's last known value
    coarse: Array
    growth: float  # fading makes each row count more than the last
    gain: Floats
    # The rows in the window, kept so that they can leave it. With fading, only the present row.
    slot: Ints
    kept_weight: Floats
    kept_measures: Floats
    kept_outcomes: Array
    kept_bins: Array


def _tally(labels: int, size: int) -> LabelTally:
    outcomes, histograms = np.zeros((labels, UNKNOWN)), table(labels, size)
    return LabelTally(np.zeros(MEASURES), outcomes, histograms, table(1, size)[0])


class LabelScorer(Scorer):
    """Outputs have the shape (rows, 2, labels): the scores, then the sets as 0 and 1."""

    keys = (
        *("micro_f1", "hamming_loss", "subset_accuracy", "example_accuracy", "example_precision"),
        *("example_recall", "example_f1", "one_error", "coverage", "ranking_loss"),
        *("average_precision", "micro_precision", "micro_recall", "micro_specificity", "micro_auc"),
        *("macro_f1", "macro_precision", "macro_recall", "macro_specificity", "macro_auc"),
        *("kappa", "kappa_t", "combined_kappa"),
    )

    def __init__(self, schema: Schema, horizon: Horizon, spacing: int) -> None:
        super().__init__(schema, horizon, spacing)
        labels = schema.n_outputs
        window = 1 if horizon.fading else horizon.window
        self.history = LabelHistory(labels, max(10 * spacing, 50))
        self.state = LabelScores(
            whole=_tally(labels, 2 * BINS),
            recent=_tally(labels, COARSE_SIZE),
            previous=np.zeros(labels, np.int8),
            coarse=COARSE,
            growth=1 / horizon.fading if horizon.fading else 0.0,
            gain=np.ones(1),
            slot=np.zeros(1, np.int64),
            kept_weight=np.zeros(window),
            kept_measures=np.zeros((window, MEASURES)),
            kept_outcomes=np.zeros((window, labels), np.uint8),
            kept_bins=np.zeros((window, labels), np.uint8),
        )

    def predict(self, model: Model, block: Block) -> Array:
        return np.stack(decide(model, block), axis=1)

    def test_then_train(self, model: Model, block: Block) -> Array:
        return np.stack(decide(model, block, True), axis=1)

    def add(self, block: Block, outputs: Array) -> tuple[Ints, Floats]:
        if outputs.shape != (len(block), 2, self.schema.n_outputs):
            raise WorkbenchError(f"it gave outputs of shape {outputs.shape} for {len(block)} rows.")
        due = self.curve.due(block.ids)
        points = np.empty((len(due), len(self.keys)))
        errors = np.empty(len(block))
        outputs = np.ascontiguousarray(outputs, np.float64)
        learnable = block.learnable
        _score(self.state, block.y, block.w * learnable, outputs, errors, due, points)
        self.curve.add(block.ids[due], points)
        with clock.uncounted():  # like the detectors, views are no part of the learner's cost
            self.history.add(block, outputs)
        return block.ids[learnable], errors[learnable]

    def whole(self) -> Floats:
        whole = self.state.whole
        return self._summary(whole._replace(histograms=dealt(whole.histograms)))

    def recent(self) -> Floats:
        return self._summary(self.state.recent)

    def _summary(self, tally: LabelTally) -> Floats:
        values = np.empty(len(self.keys))
        _summarise(tally, values)
        return values

    def details(self) -> dict[str, Any]:
        outcomes = self.state.whole.outcomes
        # Per label: true negatives, false negatives, false positives and true positives.
        return {"label_counts": outcomes[:, :4] + outcomes[:, 4:], **self.history.details()}


@kernel(inline=True)
def _share(part: float, whole: float, negligible: float) -> float:
    return part / whole if whole > negligible else 0.0


@kernel
def _summarise(t: LabelTally, out: Floats) -> None:
    negligible = t.measures[ROWS] * NEGLIGIBLE
    for m in range(ROWS):
        out[1 + m] = ratio(max(t.measures[m], 0.0), t.measures[ROWS])
    hits = true = predicted = cells = 0.0
    f1 = precision = recall = specificity = named = refutable = 0.0
    right = chance = repeated = known = 0.0
    for j in range(len(t.outcomes)):
        o = t.outcomes[j]
        tn, fn, fp, tp = o[0] + o[4], o[1] + o[5], o[2] + o[6], o[3] + o[7]
        total = tn + fn + fp + tp
        hits, true, predicted, cells = hits + tp, true + tp + fn, predicted + tp + fp, cells + total
        if tp + fn + fp > negligible:
            named += 1
            f1 += 2 * tp / (2 * tp + fp + fn)
            precision += _share(tp, tp + fp, negligible)
            recall += _share(tp, tp + fn, negligible)
            refutable += tn + fp > negligible
            specificity += _share(tn, tn + fp, negligible)
        if total > negligible:
            known += 1
            right += (tp + tn) / total
            chance += ((tp + fn) * (tp + fp) + (tn + fp) * (tn + fn)) / (total * total)
            repeated += (o[4] + o[5] + o[6] + o[7]) / total
    undefined = 0.0 if named else math.nan
    out[0] = _share(2 * hits, true + predicted, negligible) + undefined
    out[MICRO] = _share(hits, predicted, negligible) + undefined
    out[MICRO + 1] = _share(hits, true, negligible) + undefined
    out[MICRO + 2] = (
        1 - (predicted - hits) / (cells - true) if cells - true > negligible else math.nan
    )
    out[MACRO], out[MACRO + 1] = ratio(f1, named), ratio(precision, named)
    out[MACRO + 2], out[MACRO + 3] = ratio(recall, named), ratio(specificity, refutable)
    out[MICRO + 3], out[MACRO + 4] = _areas(t, negligible)
    plain = kappa(ratio(right, known), ratio(chance, known))
    temporal = kappa(ratio(right, known), ratio(repeated, known))
    out[KAPPAS], out[KAPPAS + 1], out[KAPPAS + 2] = plain, temporal, combined_kappa(plain, temporal)


@kernel(inline=True)
def _areas(t: LabelTally, negligible: float) -> tuple[float, float]:
    """The AUC of all labels' scores together, and the mean of those that are defined."""
    total = ranked = 0.0
    for j in range(len(t.histograms)):
        for at in range(0, len(t.pooled), WIDTH):
            store(t.pooled, at, load(t.histograms[j], at) + (load(t.pooled, at) if j else full(0)))
        one = area(t.histograms[j], negligible)
        if not math.isnan(one):
            total += one
            ranked += 1
    return area(t.pooled, negligible), ratio(total, ranked)


@kernel(inline=True)
def _measure_set(y: Array, chosen: Floats, out: Floats) -> tuple[int, int]:
    known = true = predicted = hits = 0
    for j in range(len(y)):
        known += y[j] >= 0
        true += y[j] > 0
        predicted += (y[j] >= 0) & (chosen[j] > 0)
        hits += (y[j] > 0) & (chosen[j] > 0)
    wrong = true + predicted - 2 * hits
    out[HAMMING], out[EXACT], out[ROWS] = wrong / known, wrong == 0, 1.0
    nothing = true + predicted == 0  # rightly predicting no label is a full score
    out[JACCARD] = hits / max(hits + wrong, 1) + nothing
    out[PRECISION] = hits / max(predicted, 1) + nothing
    out[RECALL] = hits / max(true, 1) + nothing
    out[F1] = 2 * hits / max(true + predicted, 1) + nothing
    return known, true


@kernel(inline=True)
def _measure_ranking(y: Array, scores: Floats, known: int, true: int, out: Floats) -> None:
    """Labels with the same score all take the worst of their ranks."""
    deepest = misordered = 0
    precision, highest, top_is_wrong = 0.0, -math.inf, True
    for j in range(len(y)):
        if (y[j] >= 0) & (scores[j] > highest):
            highest, top_is_wrong = scores[j], y[j] == 0
        if y[j] > 0:
            rank = relevant = 0
            for k in range(len(y)):
                rank += (y[k] >= 0) & (scores[k] >= scores[j])
                relevant += (y[k] > 0) & (scores[k] >= scores[j])
            deepest = max(deepest, rank)
            misordered += rank - relevant
            precision += relevant / max(rank, 1)
    out[ONE_ERROR], out[COVERAGE] = top_is_wrong, deepest
    out[RANKING_LOSS] = misordered / max(true * (known - true), 1)
    out[AVERAGE_PRECISION] = precision / true if true else 1.0


@kernel(inline=True)
def _count_kept(s: LabelScores, slot: int, w: float) -> None:
    for m in range(MEASURES):
        s.recent.measures[m] += w * s.kept_measures[slot, m]
    for j in range(len(s.previous)):
        outcome = s.kept_outcomes[slot, j]
        if outcome != UNKNOWN:
            s.recent.outcomes[j, outcome] += w
            s.recent.histograms[j, s.kept_bins[slot, j]] += w


@kernel(inline=True)
def _fade(s: LabelScores) -> None:
    s.gain[0] *= s.growth
    if s.gain[0] > 1e100:
        for m in range(MEASURES):
            s.recent.measures[m] /= s.gain[0]
        for j in range(len(s.previous)):
            for outcome in range(UNKNOWN):
                s.recent.outcomes[j, outcome] /= s.gain[0]
            for b in range(COARSE_SIZE):
                s.recent.histograms[j, b] /= s.gain[0]
        s.gain[0] = 1.0


@kernel(inline=True)
def _add_row(s: LabelScores, y: Array, w: float, scores: Floats, chosen: Floats) -> float:
    slot = s.slot[0]
    s.slot[0] = slot + 1 if slot + 1 < len(s.kept_weight) else 0
    if s.growth:
        _fade(s)
    else:
        _count_kept(s, slot, -s.kept_weight[slot])
    measures = s.kept_measures[slot]
    known, true = _measure_set(y, chosen, measures)
    _measure_ranking(y, scores, known, true, measures)
    for m in range(MEASURES):
        s.whole.measures[m] += w * measures[m]
    for j in range(len(y)):
        outcome = np.uint8(UNKNOWN)
        if y[j] >= 0:
            outcome = np.uint8(
                y[j] + PREDICTED * (chosen[j] > 0) + REPEATED * (y[j] == s.previous[j])
            )
            fine = np.uint64(2 * score_bin(scores[j]) + y[j])
            s.previous[j] = y[j]
            s.whole.outcomes[j, outcome] += w
            s.whole.histograms[j, fine] += w
            s.kept_bins[slot, j] = s.coarse[fine]
        s.kept_outcomes[slot, j] = outcome
    s.kept_weight[slot] = w
    _count_kept(s, slot, w * s.gain[0])
    return measures[HAMMING]


@kernel
def _score(
    s: LabelScores, y: Array, w: Floats, outputs: Floats, errors: Floats, due: Ints, points: Floats
) -> None:
    point = 0
    for i in range(len(y)):
        if w[i] > 0:
            errors[i] = _add_row(s, y[i], w[i], outputs[i, 0], outputs[i, 1])
        if point < len(due) and i == due[point]:
            _summarise(s.recent, points[point])
            point += 1
