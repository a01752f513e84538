"""Running metrics for streams with a set of labels per row. Unknown labels are left out."""

import math
from typing import Any, NamedTuple

import numpy as np

from workbench.core import clock
from workbench.core.arrays import Array, Floats, Ints
from workbench.core.block import Block
from workbench.core.errors import WorkbenchError
from workbench.core.kernel import kernel
from workbench.core.labels import Decision, decide
from workbench.core.lanes import WIDTH, Lanes, count, full, load, store, table, total, where
from workbench.core.learner import Model
from workbench.core.schema import Schema
from workbench.evaluation.scorer import Horizon, Scorer
from workbench.evaluation.scorers.auc import BINS, COARSE, COARSE_SIZE, area, dealt, score_bins
from workbench.evaluation.scorers.classification import NEGLIGIBLE, combined_kappa, kappa, ratio
from workbench.evaluation.scorers.label_history import LabelHistory
from workbench.evaluation.scorers.label_measures import (
    HAMMING,
    MEASURES,
    ROWS,
    list_true,
    measure_ranking,
    measure_set,
    truths,
)

# A label's outcome in a row is the sum of these, or UNKNOWN.
PRESENT, PREDICTED, REPEATED, UNKNOWN = 1, 2, 4, 8
# Where the micro metrics other than F1, the macro metrics and the Kappas start among the keys.
MICRO, MACRO, KAPPAS = 11, 15, 20


class LabelTally(NamedTuple):
    """Sums of weights over some rows."""

    measures: Floats
    outcomes: Floats  # outcomes by labels
    histograms: Floats  # a row per label; see `auc`
    pooled: Floats  # room for the sum of the histograms


class LabelScores(NamedTuple):
    whole: LabelTally
    recent: LabelTally
    previous: Array  # each label's last known value
    true: Array  # room for a row's true labels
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
    outcomes, histograms = table(UNKNOWN, labels), table(labels, size)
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
            true=np.zeros(labels, np.uint32),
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
        return _paired(decide(model, block))

    def test_then_train(self, model: Model, block: Block) -> Array:
        return _paired(decide(model, block, True))

    def add(self, block: Block, outputs: Array) -> tuple[Ints, Floats]:
        if outputs.shape != (len(block), 2, self.schema.n_outputs):
            raise WorkbenchError(f"it gave outputs of shape {outputs.shape} for {len(block)} rows.")
        due = self.curve.due(block.ids)
        points = np.empty((len(due), len(self.keys)))
        errors = np.empty(len(block))
        outputs = np.ascontiguousarray(outputs, np.float64)
        learnable = block.learnable
        rows = block.y, truths(block.y), block.w * learnable, outputs, score_bins(outputs)
        _score(self.state, *rows, errors, due, points)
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
        outcomes = self.state.whole.outcomes.T[: self.schema.n_outputs]
        # Per label: true negatives, false negatives, false positives and true positives.
        return {"label_counts": outcomes[:, :4] + outcomes[:, 4:], **self.history.details()}


def _paired(decision: Decision) -> Floats:
    """`np.stack`, which is slow on short rows."""
    outputs = np.empty((len(decision.sets), 2, decision.sets.shape[1]))
    scores = np.ascontiguousarray(decision.scores, np.float64)
    _pair(scores, np.ascontiguousarray(decision.sets, np.bool_), outputs)
    return outputs


@kernel(compact=True)
def _pair(scores: Floats, sets: Array, outputs: Floats) -> None:
    for i in range(len(outputs)):
        for j in range(outputs.shape[2]):
            outputs[i, 0, j], outputs[i, 1, j] = scores[i, j], sets[i, j]


@kernel(inline=True)
def _share(part: Lanes, whole: Lanes, negligible: float) -> Lanes:
    return where(whole > negligible, part / whole, 0.0)


@kernel(inline=True)
def _weights(t: LabelTally, at: int, outcome: int) -> Lanes:
    """For the labels from `at` on, the weight of an outcome, repeated or not."""
    return load(t.outcomes[outcome], at) + load(t.outcomes[outcome + REPEATED], at)


@kernel(compact=True)
def _summarise(t: LabelTally, out: Floats) -> None:
    negligible = t.measures[ROWS] * NEGLIGIBLE
    for m in range(ROWS):
        out[1 + m] = ratio(max(t.measures[m], 0.0), t.measures[ROWS])
    hits = true = predicted = cells = 0.0
    f1 = precision = recall = specificity = named = refutable = 0.0
    right = chance = repeated = known = 0.0
    for at in range(0, t.outcomes.shape[1], WIDTH):
        tn, fn = _weights(t, at, 0), _weights(t, at, PRESENT)
        fp, tp = _weights(t, at, PREDICTED), _weights(t, at, PRESENT + PREDICTED)
        rows, occurs = tn + fn + fp + tp, tp + fn + fp > negligible
        hits, cells = hits + total(tp), cells + total(rows)
        true, predicted = true + total(tp + fn), predicted + total(tp + fp)
        named += count(occurs)
        f1 += total(where(occurs, 2 * tp / (2 * tp + fp + fn), 0.0))
        precision += total(where(occurs, _share(tp, tp + fp, negligible), 0.0))
        recall += total(where(occurs, _share(tp, tp + fn, negligible), 0.0))
        refutable += count(occurs & (tn + fp > negligible))
        specificity += total(where(occurs, _share(tn, tn + fp, negligible), 0.0))
        known += count(rows > negligible)
        right += total(_share(tp + tn, rows, negligible))
        agreement = ((tp + fn) * (tp + fp) + (tn + fp) * (tn + fn)) / (rows * rows)
        chance += total(where(rows > negligible, agreement, 0.0))
        again = full(0)
        for outcome in range(REPEATED, UNKNOWN):
            again += load(t.outcomes[outcome], at)
        repeated += total(_share(again, rows, negligible))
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
    summed = ranked = 0.0
    for j in range(len(t.histograms)):
        for at in range(0, len(t.pooled), WIDTH):
            store(t.pooled, at, load(t.histograms[j], at) + (load(t.pooled, at) if j else full(0)))
        one = area(t.histograms[j], negligible)
        if not math.isnan(one):
            summed += one
            ranked += 1
    return area(t.pooled, negligible), ratio(summed, ranked)


@kernel(inline=True)
def _fade(s: LabelScores) -> None:
    s.gain[0] *= s.growth
    if s.gain[0] > 1e100:
        for m in range(MEASURES):
            s.recent.measures[m] /= s.gain[0]
        for j in range(len(s.previous)):
            for outcome in range(UNKNOWN):
                s.recent.outcomes[outcome, j] /= s.gain[0]
            for b in range(COARSE_SIZE):
                s.recent.histograms[j, b] /= s.gain[0]
        s.gain[0] = 1.0


@kernel(inline=True)
def _add_row(
    s: LabelScores, y: Array, truth: Floats, w: float, outputs: Floats, bins: Array
) -> float:
    slot = np.uint64(s.slot[0])
    s.slot[0] = s.slot[0] + 1 if s.slot[0] + 1 < len(s.kept_weight) else 0
    if s.growth:
        _fade(s)
    leaving, entering = 0.0 if s.growth else s.kept_weight[slot], w * s.gain[0]
    s.kept_weight[slot] = w
    measures, outcomes, places = s.kept_measures[slot], s.kept_outcomes[slot], s.kept_bins[slot]
    for m in range(MEASURES):
        s.recent.measures[m] -= leaving * measures[m]
    true = list_true(y, s.true)
    known = measure_set(truth, outputs[1], true, measures)
    measure_ranking(truth, outputs[0], s.true[:true], known, measures)
    for j in range(len(y)):
        if outcomes[j] != UNKNOWN:
            s.recent.outcomes[outcomes[j], j] -= leaving
            s.recent.histograms[j, places[j]] -= leaving
        label, outcome = y[j], np.uint64(UNKNOWN)
        if label >= 0:
            chosen, repeated = outputs[1, j] > 0, label == s.previous[j]
            outcome = np.uint64(label + PREDICTED * chosen + REPEATED * repeated)
            fine = np.uint64(2 * np.int64(bins[0, j]) + label)
            place = places[j] = s.coarse[fine]
            s.previous[j] = label
            s.whole.outcomes[outcome, j] += w
            s.whole.histograms[j, fine] += w
            s.recent.outcomes[outcome, j] += entering
            s.recent.histograms[j, place] += entering
        outcomes[j] = outcome
    for m in range(MEASURES):
        s.whole.measures[m] += w * measures[m]
        s.recent.measures[m] += entering * measures[m]
    return measures[HAMMING]


@kernel(compact=True)
def _score(
    s: LabelScores,
    y: Array,
    truth: Floats,
    w: Floats,
    outputs: Floats,
    bins: Array,
    errors: Floats,
    due: Ints,
    points: Floats,
) -> None:
    point = 0
    for i in range(len(y)):
        if w[i] > 0:
            errors[i] = _add_row(s, y[i], truth[i], w[i], outputs[i], bins[i])
        if point < len(due) and i == due[point]:
            _summarise(s.recent, points[point])
            point += 1
