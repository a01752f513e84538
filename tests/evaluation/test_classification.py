"""The running metrics of single-label streams, against scikit-learn."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics

from workbench import Block, Schema
from workbench.evaluation.curve import MAX_POINTS
from workbench.evaluation.scorer import Horizon
from workbench.evaluation.scorers.classification import ClassScorer

ROWS = 3000


def scored(classes, weighted, sharpness=1.0, rows=ROWS):
    random = np.random.default_rng(classes)
    shares = random.dirichlet(np.full(classes, 5))
    y = random.choice(classes, rows // 2, p=shares).repeat(2)  # runs, for no-change to get right
    logits = random.normal(size=(rows, classes)) + 1.5 * np.eye(classes)[y]
    w = random.choice([0.25, 1, 2.7], rows) if weighted else np.ones(rows)
    return Block.plain(np.empty((rows, 0)), y, w), softmax(sharpness * logits, axis=1)


def run(block, outputs, horizon, size=700, spacing=500):
    scorer = ClassScorer(Schema.numeric(0, outputs.shape[1]), horizon, spacing)
    for start in range(0, len(block), size):
        scorer.add(block[start : start + size], outputs[start : start + size])
    return scorer


def expected(block, outputs, w):
    """Every metric under the weights w. The baselines learn from the block's own weights."""
    y, predicted, classes = block.y, outputs.argmax(axis=1), outputs.shape[1]
    accuracy = metrics.accuracy_score(y, predicted, sample_weight=w)
    majority = (np.eye(classes)[y] * block.w[:, None]).cumsum(axis=0).argmax(axis=1)
    temporal, common = (
        (accuracy - np.average(y == baseline, weights=w)) / np.average(y != baseline, weights=w)
        for baseline in (np.r_[0, y[:-1]], majority)
    )
    kappa = metrics.cohen_kappa_score(y, predicted, sample_weight=w)
    return [
        *(accuracy, kappa, temporal, common, np.sqrt(max(kappa, 0) * max(temporal, 0))),
        metrics.balanced_accuracy_score(y, predicted, sample_weight=w),
        *metrics.precision_recall_fscore_support(y, predicted, average="macro", sample_weight=w)[
            :3
        ],
        np.mean(
            [metrics.roc_auc_score(y == c, outputs[:, c], sample_weight=w) for c in range(classes)]
        ),
    ]


def check(values, answers, auc_within):
    np.testing.assert_allclose(values[:-1], answers[:-1], atol=1e-9)
    assert values[-1] == pytest.approx(answers[-1], abs=auc_within)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("classes", [2, 3, 11])
class TestAgainstScikitLearn:
    def test_whole_run(self, classes, weighted):
        block, outputs = scored(classes, weighted)
        scorer = run(block, outputs, Horizon())
        check(scorer.whole(), expected(block, outputs, block.w), 1e-4)
        confusion = metrics.confusion_matrix(block.y, outputs.argmax(axis=1), sample_weight=block.w)
        np.testing.assert_allclose(scorer.details()["confusion"], confusion)

    def test_window(self, classes, weighted):
        block, outputs = scored(classes, weighted)
        curve = run(block, outputs, Horizon(window=800)).curve
        assert curve.rows.tolist() == list(range(500, ROWS + 1, 500))
        for end, values in zip(curve.rows[::2], curve.values[::2], strict=True):
            inside = (block.ids < end) & (block.ids >= end - 800)
            check(values, expected(block, outputs, block.w * inside), 3e-3)

    @pytest.mark.parametrize("fading", [0.999, 1])
    def test_fading(self, classes, weighted, fading):
        block, outputs = scored(classes, weighted)
        w = block.w * fading ** block.ids[::-1]
        check(
            run(block, outputs, Horizon(fading=fading)).recent(), expected(block, outputs, w), 3e-3
        )


def test_fast_fading_outlasts_the_range_of_floats():
    block, outputs = scored(2, True, rows=30_000)
    w = block.w * 0.97 ** block.ids[::-1]
    check(run(block, outputs, Horizon(fading=0.97)).recent(), expected(block, outputs, w), 1e-2)


def test_auc_tells_apart_scores_near_zero_and_one():
    block, outputs = scored(2, False, sharpness=6)
    answer = metrics.roc_auc_score(block.y, outputs[:, 1])
    assert run(block, outputs, Horizon()).whole()[-1] == pytest.approx(answer, abs=1e-3)


@pytest.mark.parametrize("horizon", [Horizon(window=50), Horizon(fading=0.9)])
def test_block_size_and_idle_rows_change_nothing(horizon):
    block, outputs = scored(3, True)
    block.y[::7], block.w[::11] = -1, 0
    whole, pieces = (run(block, outputs, horizon, size, spacing=1) for size in (ROWS, 13))
    assert len(whole.curve.rows) <= MAX_POINTS
    np.testing.assert_array_equal(whole.curve.values, pieces.curve.values)
    kept = block.learnable
    without = run(Block.plain(block.X[kept], block.y[kept], block.w[kept]), outputs[kept], horizon)
    np.testing.assert_array_equal(
        [whole.whole(), whole.recent()], [without.whole(), without.recent()]
    )


def test_errors_are_those_of_the_labelled_rows_and_undefined_metrics_are_nan():
    scorer = ClassScorer(Schema.numeric(0), Horizon(), 10)
    assert np.isnan(scorer.whole()).all()
    block = Block.plain(np.empty((3, 0)), np.array([0, -1, 0]))
    ids, errors = scorer.add(block, np.array([[1.0, 0], [1, 0], [0, 1]]))
    assert (ids.tolist(), errors.tolist()) == ([0, 2], [0, 1])
    values = dict(zip(scorer.keys, scorer.whole(), strict=True))
    assert values["accuracy"] == 0.5
    assert np.isnan([values["auc"], values["kappa_t"], values["kappa_m"]]).all()
