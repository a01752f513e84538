"""Generators against their definitions, and against MOA's figures."""

import csv

import numpy as np
import pytest

import workbench as wb
from tests.support import shared
from workbench.core import registry
from workbench.core.block import Block
from workbench.core.seeds import retake
from workbench.core.stream import Drift
from workbench.streams.generators.base import Switching
from workbench.streams.generators.plane import Turning

FAMILIES = [cls for cls in registry.components("stream") if issubclass(cls, Switching | Turning)]
RULED = [
    cls for cls in FAMILIES if "noise" in cls.model_fields and cls not in (wb.LED, wb.RandomRBF)
]
MOA_NAMES = {
    "SEAGenerator": "SEA",
    "SEAGenerator -f 3": "SEA(function=3)",
    "STAGGERGenerator": "STAGGER",
    "AgrawalGenerator": "Agrawal",
    "AgrawalGenerator -f 3": "Agrawal(function=3)",
    "AgrawalGenerator -f 7": "Agrawal(function=7)",
    "LEDGenerator": "LED",
    "WaveformGenerator": "Waveform",
    "SineGenerator": "Sine",
    "MixedGenerator": "Mixed",
}


def each(classes):
    return pytest.mark.parametrize("cls", classes, ids=lambda cls: cls.__name__)


@pytest.mark.parametrize("name", MOA_NAMES)
def test_learners_score_as_on_moas_generator(name):
    with shared("reference/moa-generators.tsv").open() as file:
        row = next(row for row in csv.reader(file, delimiter="\t") if row[0] == name)
    learners = ["MajorityClass", "NaiveBayes", "HoeffdingTree"]
    result = wb.Experiment(stream=MOA_NAMES[name], learners=learners, detector=None).run()
    ours = [100 * learner.metrics["accuracy"] for learner in result.learners]
    np.testing.assert_allclose(ours, [float(value) for value in row[1:]], atol=1)


@each(FAMILIES)
def test_a_drifting_stream_is_the_same_at_any_block_size(cls):
    more = {"concepts": 2} if issubclass(cls, Switching) else {}
    more |= {"RandomRBF": {"speed": 0.01}, "Hyperplane": {"rotation": 0.01}}.get(cls.__name__, {})
    stream = cls(period=200, width=80, **more)
    whole, pieces = stream.open().take(700), Block.join(list(stream.open().blocks(700, 13)))
    np.testing.assert_array_equal(whole.dense().X, pieces.dense().X)
    np.testing.assert_array_equal(whole.y, pieces.y)
    assert [(d.start, d.end) for d in stream.open().drifts(600)] == [(200, 280), (400, 480)]


@each(FAMILIES)
def test_the_following_generator_starts_at_the_next_concept(cls):
    first, second = (cls().open_concept(1, index).take(50).dense() for index in (0, 1))
    np.testing.assert_array_equal(cls().following().open().take(50).dense().X, second.X)
    assert not np.array_equal(first.X, second.X)


@each(RULED)
def test_noise_is_the_share_of_classes_that_differ_from_the_truth(cls):
    sharp = {"Agrawal": {"perturbation": 0}, "MovingBlobs": {"spread": 0.01}}.get(cls.__name__, {})
    for noise in (0, 0.2):
        reader = cls(noise=noise, **sharp).open()
        rows = reader.take(10_000)
        assert np.mean(rows.y != reader.truth(rows.X)) == pytest.approx(noise, rel=0.06)
    assert np.mean(reader.truth(rows.X) != cls().open_concept(1, 1).truth(rows.X)) > 0.05


def test_a_retake_has_the_same_concept_and_other_rows():
    first, again = wb.RandomTree().open(4), wb.RandomTree().open(retake(4, 1))
    rows = again.take(500)
    np.testing.assert_array_equal(first.truth(rows.X), rows.y)
    assert not np.array_equal(first.take(500).X, rows.X)


def agrawal_group_a(function, salary, commission, age, level, _car, _zone, house, years, loan):
    def by_age(young, middle, old):
        return young if age < 40 else middle if age < 60 else old

    def paid(low, amount=salary):
        return low * 1000 <= amount <= (low + 50) * 1000

    def owes(low):
        return low * 1000 <= loan <= (low + 200) * 1000

    income = salary + commission
    equity = house * (years - 20) / 10 if years >= 20 else 0
    return [
        age < 40 or age >= 60,
        by_age(paid(50), paid(75), paid(25)),
        level in by_age((0, 1), (1, 2, 3), (2, 3, 4)),
        by_age(
            paid(25) if level in (0, 1) else paid(50),
            paid(50) if level in (1, 2, 3) else paid(75),
            paid(50) if level in (2, 3, 4) else paid(25),
        ),
        by_age(
            owes(100 if paid(50) else 200),
            owes(200 if paid(75) else 300),
            owes(300 if paid(25) else 100),
        ),
        paid(by_age(50, 75, 25), income),
        2 * income / 3 - loan / 5 > 20_000,
        2 * income / 3 - 5000 * level > 20_000,
        2 * income / 3 - 5000 * level - loan / 5 > 10_000,
        2 * income / 3 - 5000 * level + equity / 5 > 10_000,
    ][function - 1]


@pytest.mark.parametrize("function", range(1, 11))
def test_agrawal_follows_its_ten_rules(function):
    rows = wb.Agrawal(function=function, perturbation=0).open().take(1500)
    assert [agrawal_group_a(function, *x) for x in rows.X.tolist()] == (rows.y == 0).tolist()


def test_stagger_rules_hold_for_their_share_of_objects():
    shares = [wb.STAGGER(function=f).open().take(20_000).y.mean() for f in (1, 2, 3)]
    np.testing.assert_allclose(shares, [1 / 9, 5 / 9, 2 / 3], atol=0.01)


def test_a_sound_display_lights_the_usual_number_of_segments():
    rows = wb.LED(noise=0, irrelevant=70).open().take(4000)
    lit = np.array([6, 2, 5, 5, 4, 5, 6, 3, 7, 6])
    np.testing.assert_array_equal(rows.X[:, :7].sum(axis=1), lit[rows.y])
    assert np.abs(np.corrcoef(rows.X[:, 7:].T) - np.eye(70)).max() < 0.08


@pytest.mark.parametrize(
    "shape",
    [{"numeric": 0, "nominal": 2}, {"nominal": 0, "depth": 1}, {"values": 1000, "depth": 30}],
)
def test_a_random_tree_of_any_shape_gives_valid_rows_of_both_classes(shape):
    reader = wb.RandomTree(**shape).open()
    rows = reader.take(3000)
    assert set(Block.of(reader.schema, rows.X, rows.y).y) == {0, 1}
    assert len(reader.truth(np.full((2, reader.schema.n_features), [[np.nan], [1e30]]))) == 2


def test_centroids_move_only_with_a_speed_and_stay_in_the_cube():
    def centres(speed):
        rows = wb.RandomRBF(centroids=2, speed=speed).open().take(40_000)
        return np.array([np.median(p.X[p.y == 0], axis=0) for p in rows.pieces(4000)])

    assert np.ptp(centres(0), axis=0).max() < 0.05
    moving = centres(0.0001)
    assert np.ptp(moving, axis=0).max() > 0.5
    assert moving.min() > 0 and moving.max() < 1
    assert wb.RandomRBF(speed=0.001).open().drifts(1000) is None


def test_a_line_is_half_turned_half_way_through_its_drift():
    reader = wb.RotatingLine(period=1000, width=400, turn=90).open()
    points = np.array([[0.9, 0.6], [0.6, 0.9], [0.1, 0.4]])
    sides = [reader.take(rows) and reader.truth(points).tolist() for rows in (1000, 200, 200)]
    assert sides == [[1, 1, 0], [0, 1, 1], [0, 0, 1]]
    assert wb.RotatingLine(turn=0).open().drifts(10**6) == []


def test_concepts_come_back():
    reader = wb.Hyperplane(concepts=2, period=100).open()
    X = np.random.default_rng(0).random((300, 10))
    a, b, again = (reader.take(100) and reader.truth(X).tolist() for _ in range(3))
    assert a == again != b
    assert reader.drifts(300) == [Drift(100, 100, "B"), Drift(200, 200, "A")]


@pytest.mark.parametrize(
    ("spec", "parameter"),
    [
        ("SEA(concepts=5)", "concepts"),
        ("SEA(period=10, width=11)", "width"),
        ("RandomTree(nominal=0, numeric=0)", "numeric"),
        ("Checkerboard(period=10)", "width"),
    ],
)
def test_parameters_that_do_not_fit_are_named(spec, parameter):
    with pytest.raises(wb.ParameterError) as caught:
        wb.parse(spec)
    assert caught.value.parameter == parameter
