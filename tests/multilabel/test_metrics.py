"""Multi-label metrics against scikit-learn and hand calculations."""

import numpy as np
import pytest
from sklearn import metrics as sk

from workbench import Block, Schema
from workbench.evaluation.scorer import Horizon
from workbench.evaluation.scorers.multi_label import LabelScorer


def made_up(rows=400, labels=6):
    """Scores with many ties, and rows whose true or predicted sets are empty or full."""
    random = np.random.default_rng(0)
    y = (random.random((rows, labels)) < np.linspace(0.5, 0.05, labels)).astype(np.int8)
    y[::50] = 1
    scores = np.round(4 * np.clip(0.3 * y + 0.7 * random.random(y.shape), 0, 1)) / 4
    return y, scores, scores > 0.5, random.choice([0.5, 1, 2], rows)


def score(y, scores, sets, w=None, horizon=Horizon(), size=1000):  # noqa: B008
    schema = Schema(Schema.numeric(1).features, labels=tuple(map(str, range(y.shape[1]))))
    scorer, outputs = LabelScorer(schema, horizon, 10), np.stack([scores, sets], axis=1)
    for piece in Block.of(schema, np.zeros((len(y), 1)), y, w).pieces(size):
        scorer.add(piece, outputs[piece.ids])
    return scorer


def named(values):
    return dict(zip(LabelScorer.keys, values, strict=True))


def oracle(y, scores, sets, w):
    given = {"sample_weight": w}
    expected = {
        "hamming_loss": sk.hamming_loss(y, sets, **given),
        "subset_accuracy": sk.accuracy_score(y, sets, **given),
        "example_accuracy": sk.jaccard_score(y, sets, average="samples", zero_division=1, **given),
        "coverage": sk.coverage_error(y, scores, **given),
        "ranking_loss": sk.label_ranking_loss(y, scores, **given),
        "average_precision": sk.label_ranking_average_precision_score(y, scores, **given),
        "one_error": np.average(1 - y[np.arange(len(y)), scores.argmax(axis=1)], weights=w),
    }
    rightly_empty = np.average(~(y.any(axis=1) | sets.any(axis=1)), weights=w)
    for ours, average in (("example", "samples"), ("micro", "micro"), ("macro", "macro")):
        found = sk.precision_recall_fscore_support(
            y, sets, average=average, zero_division=0, **given
        )
        for name, value in zip(("precision", "recall", "f1"), found, strict=False):
            expected[f"{ours}_{name}"] = value + rightly_empty * (ours == "example")
    for mean in ("micro", "macro"):
        expected[f"{mean}_specificity"] = sk.recall_score(1 - y, ~sets, average=mean, **given)
        expected[f"{mean}_auc"] = sk.roc_auc_score(y, scores, average=mean, **given)
    return expected


def assert_agrees(values, expected):
    assert {key: named(values)[key] for key in expected} == pytest.approx(expected)


def test_the_whole_run_agrees_with_scikit_learn():
    y, scores, sets, w = made_up()
    assert not y.any(axis=1).all() and not sets.any(axis=1).all()
    assert_agrees(score(y, scores, sets, w).whole(), oracle(y, scores, sets, w))


def test_a_window_is_its_last_rows():
    parts = made_up()
    assert_agrees(score(*parts, Horizon(150)).recent(), oracle(*(part[-150:] for part in parts)))


@pytest.mark.parametrize("fading", [0.5, 0.99])
def test_fading_is_a_weighted_mean(fading):
    y, scores, sets, w = made_up()
    faded = oracle(y, scores, sets, w * fading ** np.arange(len(y))[::-1])
    if fading == 0.5:  # a label last seen long ago has faded out of the macro means
        faded = {key: value for key, value in faded.items() if not key.startswith("macro")}
    assert_agrees(score(y, scores, sets, w, Horizon(fading=fading)).recent(), faded)


def test_kappas_average_over_labels_before_the_ratio():
    y, scores, sets, _ = made_up()
    right, true, predicted = np.mean(y == sets), y.mean(axis=0), sets.mean(axis=0)
    chance = np.mean(true * predicted + (1 - true) * (1 - predicted))
    repeated = np.mean(y == np.vstack([np.zeros(6), y[:-1]]))
    plain, temporal = (right - chance) / (1 - chance), (right - repeated) / (1 - repeated)
    expected = {"kappa": plain, "kappa_t": temporal, "combined_kappa": np.sqrt(plain * temporal)}
    assert_agrees(score(y, scores, sets).whole(), expected)


def test_a_missing_label_counts_for_nothing_and_an_absent_one_does_no_harm():
    y, scores, sets, w = made_up()
    before = named(score(y, scores, sets, w).whole())

    def with_label(value, given):
        column = np.ones((len(y), 1))
        wider = np.hstack([y, value * column]), np.hstack([scores, given * column])
        return named(score(*wider, wider[1] > 0.5, w).whole())

    assert with_label(-1, 1.0) == pytest.approx(before)
    for key in ("micro_f1", "macro_f1", "macro_auc", "example_f1", "kappa", "kappa_t"):
        assert with_label(0, 0.0)[key] == pytest.approx(before[key])


def test_block_size_changes_no_curve_and_no_view():
    whole, pieces = (score(*made_up(15_000), size=size) for size in (15_000, 777))
    np.testing.assert_array_equal(whole.curve.values, pieces.curve.values)
    np.testing.assert_equal(whole.details(), pieces.details())


def test_the_views_arrays():
    y, scores, sets, _ = made_up(15_000)
    details = score(y, scores, sets).details()
    assert details["label_period"] == 200  # merged once
    np.testing.assert_allclose(
        details["label_f1"][:, 3], sk.f1_score(y[600:800], sets[600:800], average=None)
    )
    np.testing.assert_array_equal(details["label_pairs"], y.T.astype(float) @ y)
    confusions = sk.multilabel_confusion_matrix(y, sets)
    np.testing.assert_array_equal(details["label_counts"], confusions.swapaxes(1, 2).reshape(-1, 4))


def test_a_drift_mark_falls_on_the_label_whose_errors_rise():
    y, scores, sets, _ = made_up(8000)
    sets[5000:, 2] = ~sets[5000:, 2]
    ((row, label),) = score(y, scores, sets).details()["label_alarms"]
    assert label == 2 and 5000 < row < 5200
