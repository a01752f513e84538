"""Each ensemble against a plain version that takes one row at a time, as its paper does."""

import itertools

import numpy as np
import pytest
from scipy import stats

import workbench as w
from tests.support import easy_rows, in_blocks
from workbench import Block
from workbench.algorithms.ensembles.resampling import Resampler
from workbench.core.detector import DRIFT, WARNING
from workbench.core.seeds import generator

SCHEMA, EASY = easy_rows(1500)
BASE = w.NaiveBayes()


def drifting():
    noisy = np.random.default_rng(2).random(len(EASY)) < 0.15
    return EASY.with_targets((EASY.y + noisy + np.arange(len(EASY)) // 500) % 3)


ROWS = drifting()


def fresh(rows=None):
    model = BASE.build(SCHEMA)
    if rows is not None:
        model.learn(rows)
    return model


def wrong(output, row):
    return float(output.argmax() != row.y[0])


def check(learner, expected):
    model = learner.build(SCHEMA, 7)
    np.testing.assert_allclose(in_blocks(model, ROWS, 611), expected, atol=1e-7)
    return model


def resampled(rate, size):
    return [Resampler(rate, 7, m)(ROWS, ROWS.learnable) for m in range(size)]


@pytest.mark.parametrize("rate", [0.01, 1, 6, 100])
def test_resampling_is_poisson(rate):
    rows = Block.plain(np.zeros((50_000, 1)), np.zeros(50_000, np.int64), np.full(50_000, 0.5))
    counts = 2 * Resampler(rate, 1, 0)(rows, rows.learnable).w
    values = np.arange(200)
    seen = np.searchsorted(np.sort(counts), values, side="right") / len(counts)
    np.testing.assert_allclose(seen, stats.poisson.cdf(values, rate), atol=0.01)


def test_reset_on_drift():
    model, background, monitor, expected, events = fresh(), None, w.DDM().build(), [], []
    for i, row in enumerate(ROWS.pieces(1)):
        expected.append(model.test_then_train(row)[0])
        signal = monitor.watch([wrong(expected[-1], row)])[0]
        if signal == WARNING and not background:
            events.append((i, "warning"))
        background = (background or fresh()) if signal else None
        if background:
            background.learn(row)
        if signal == DRIFT:
            model, background = background, None
            events.append((i, "reset"))
    assert [event[:2] for event in check(w.ResetOnDrift(), expected).take_events()] == events
    assert {row // 100 for row, kind in events if kind == "reset"} >= {5, 10}


def test_bagging():
    votes = [fresh().test_then_train(rows) for rows in resampled(1, 4)]
    check(w.OzaBag(base=BASE, size=4), np.mean(votes, axis=0))


@pytest.mark.parametrize("resample", [True, False])
def test_boosting(resample):
    models, randoms = [fresh() for _ in range(3)], [generator(7, "resampling", m) for m in range(3)]
    draws = [random.random(len(ROWS)) for random in randoms]
    tallies, expected = np.zeros((3, 2)), []
    for i, row in enumerate(ROWS.pieces(1)):
        weights = np.log((tallies[:, 0] + 0.5) / (tallies[:, 1] + 0.5)).clip(1e-9)
        rate, votes = 1.0, []
        for m, model in enumerate(models):
            count = np.searchsorted(stats.poisson._cdf(np.arange(150), rate), draws[m][i])
            weight = np.array([count if resample else rate], float)
            votes.append(model.test_then_train(row.with_weights(weight))[0])
            side = int(wrong(model.predict(row)[0], row))
            tallies[m, side] += rate
            rate *= (i + 1) / (2 * tallies[m, side])
        expected.append(np.average(votes, axis=0, weights=weights))
    check(w.OzaBoost(base=BASE, size=3, resample=resample), expected)


def test_adwin_bagging_replaces_a_member_soon_after_each_drift():
    model = w.LeveragingBag(base=BASE, size=3).build(SCHEMA, 7)
    outputs, events = in_blocks(model, ROWS, 611), model.take_events()
    assert {event.row // 500 for event in events} == {1, 2}
    assert 500 < events[0].row < 600
    votes = []
    for m, rows in enumerate(resampled(6, 3)):
        cuts = [0, *(e.row + 1 for e in events if e.detail == f"member {m + 1}"), len(rows)]
        lives = [rows[a:b] for a, b in itertools.pairwise(cuts)]
        votes.append(np.concatenate([fresh().test_then_train(life) for life in lives]))
        assert model.describe()[0].values[m, 1:].tolist() == [len(lives[-1]), len(lives) - 1]
    np.testing.assert_allclose(outputs, np.mean(votes, axis=0))


def test_random_patches_with_all_features():
    votes, weights = np.zeros((2, len(ROWS), 3)), np.zeros((2, len(ROWS), 1))
    early, late = w.ADWIN(delta=0.5), w.ADWIN(delta=1e-12)
    inherited = 0
    for m, rows in enumerate(resampled(6, 2)):
        model, background, errors, warner, monitor = fresh(), None, [], early.build(), late.build()
        for i, row in enumerate(rows.pieces(1)):
            weights[m, i] = (len(errors) - sum(errors) + 1) / (sum(errors) + 1)
            votes[m, i] = model.test_then_train(row)[0]
            errors.append(wrong(votes[m, i], row))
            drift = monitor.watch(errors[-1:])[0] == DRIFT
            if warner.watch(errors[-1:])[0] == DRIFT and not drift:
                background = fresh()
            if background:
                background.learn(row)
            if drift:
                inherited += background is not None
                model, background, errors = background or fresh(row), None, []
                warner, monitor = early.build(), late.build()
    learner = w.StreamingRandomPatches(
        base=BASE, size=2, feature_share=1, detector=late, warning_detector=early
    )
    check(learner, (votes * weights).sum(axis=0) / weights.sum(axis=0))
    assert inherited


def test_dynamic_weighted_majority():
    experts, expected, most = [[fresh(), 1.0]], [], 0
    for i, row in enumerate(ROWS.pieces(1)):
        choices = [model.test_then_train(row)[0].argmax() for model, _ in experts]
        tally = np.bincount(choices, [weight for _, weight in experts], 3)
        expected.append(tally / tally.sum())
        if i % 10 == 9:
            for expert, choice in zip(experts, choices, strict=True):
                expert[1] *= 0.5 if choice != row.y[0] else 1
            weights = [weight for _, weight in experts]
            experts = [[model, weight / max(weights)] for model, weight in experts]
            experts = [expert for expert in experts if expert[1] >= 0.01]
            if np.bincount(choices, weights, 3).argmax() != row.y[0]:
                experts.append([fresh(row), 1.0])
        most = max(most, len(experts))
    assert 3 < most < 50
    check(w.DynamicWeightedMajority(period=10, size=50), expected)


def squared_error(outputs, rows):
    return np.mean((1 - outputs[np.arange(len(rows)), rows.y]) ** 2)


def guessing(rows):
    shares = np.bincount(rows.y) / len(rows)
    return np.sum(shares * (1 - shares) ** 2)


def by_chunks(renew):
    members, weights = [fresh()], [1]
    expected = [members[0].test_then_train(ROWS[:100])]
    for chunk in ROWS[100:].pieces(100):
        votes = [member.predict(chunk) for member in members]
        expected.append(np.average(votes, axis=0, weights=weights))
        weights = renew(members, np.array([squared_error(v, chunk) for v in votes]), chunk)
    return np.concatenate(expected)


def test_accuracy_updated_ensemble():
    def renew(members, errors, chunk):
        if len(members) == 4:
            del members[errors.argmax()]
            errors = np.delete(errors, errors.argmax())
        members.append(fresh())
        for member in members:
            member.learn(chunk)
        return 1 / (guessing(chunk) + np.append(errors, 0))

    check(w.AccuracyUpdatedEnsemble(base=BASE, size=4, chunk_size=100), by_chunks(renew))


def test_accuracy_weighted_ensemble():
    random = generator(7, "folds")

    def renew(members, errors, chunk):
        mixed = chunk[random.permutation(100)]
        held = [fresh(mixed[50:]).predict(mixed[:50]), fresh(mixed[:50]).predict(mixed[50:])]
        members.append(fresh(chunk))
        errors = np.append(errors, squared_error(np.concatenate(held), mixed))
        order = errors.argsort()[:5]
        members[:] = [members[k] for k in order]
        return (guessing(chunk) - errors[order]).clip(1e-9) * (np.arange(len(order)) < 3)

    learner = w.AccuracyWeightedEnsemble(base=BASE, size=3, reserve=2, chunk_size=100, folds=2)
    check(learner, by_chunks(renew))


def test_temporally_augmented():
    lagged = [np.concatenate([np.full(lag, np.nan), ROWS.y[:-lag]]) for lag in (1, 2)]
    added = (w.Feature("one", SCHEMA.classes), w.Feature("two", SCHEMA.classes))
    schema = w.Schema(SCHEMA.features + added, SCHEMA.classes)
    rows = Block.of(schema, np.column_stack([ROWS.X, *lagged]), ROWS.y)
    check(w.TemporallyAugmented(base=BASE, lags=2), BASE.build(schema).test_then_train(rows))
