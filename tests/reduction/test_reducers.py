import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from workbench import CBF, CNN, ENN, RSP1, RSP2, RSP3, Block, ChenJozwik, DataError, Feature, Schema
from workbench.algorithms.reduction.groups import means

ALL = [ENN(), CNN(), ChenJozwik(5), RSP1(5), RSP2(5), RSP3()]
every_reducer = pytest.mark.parametrize("reducer", ALL, ids=repr)


def blobs(rows, classes=3, features=4, seed=0):
    random = np.random.default_rng(seed)
    y = random.integers(classes, size=rows)
    return random.normal(size=(rows, features)) + 1.5 * y[:, None], y


def pairs(X, y):
    return sorted(zip(np.round(X, 9).tolist(), np.asarray(y).tolist(), strict=True))


def test_enn_agrees_with_imbalanced_learn():
    from imblearn.under_sampling import EditedNearestNeighbours

    X, y = blobs(900, classes=2, features=3)  # three votes for two classes cannot tie
    expected = EditedNearestNeighbours(sampling_strategy="all", kind_sel="mode").fit_resample(X, y)
    assert pairs(*ENN().fit_resample(X, y)) == pairs(*expected)
    assert len(expected[1]) < 850


def test_a_tie_in_enn_goes_to_the_nearest():
    X, _ = ENN().fit_resample([[0], [1], [3], [7]], list("ccab"))
    assert X.ravel().tolist() == [0, 1]


@pytest.mark.parametrize(("distance", "metric"), [("euclidean",) * 2, ("manhattan", "cityblock")])
@pytest.mark.parametrize("on_a_grid", [False, True])
def test_cnn_is_the_plain_sweep_and_classifies_its_training_set(distance, metric, on_a_grid):
    X, y = blobs(900)
    if on_a_grid:  # many equal distances, but no conflicting duplicates
        first = np.sort(np.unique(X.round(), axis=0, return_index=True)[1])
        X, y = X.round()[first], y[first]
    D, kept, before = cdist(X, X, metric), [0], 0
    while len(kept) > before:
        before = len(kept)
        for i in range(len(y)):
            if y[kept[D[i, kept].argmin()]] != y[i]:
                kept = sorted([*kept, i])
    small, labels = CNN().fit_resample(X, y, distance=distance)
    np.testing.assert_array_equal(small, X[kept])
    np.testing.assert_array_equal(labels[cdist(X, small, metric).argmin(axis=1)], y)


# The first split parts 0..10 from 20..24. The left is wider; the right overlaps more.
LINE = np.array([[0], [1], [9], [10], [20], [21], [23], [24]]), list("aabbabba")


@pytest.mark.parametrize(
    ("reducer", "expected"),
    [
        (RSP1(1), [(11.25, "a"), (15.75, "b")]),
        (RSP1(3), [(0.5, "a"), (9.5, "b"), (22, "a"), (22, "b")]),
        (RSP2(3), [(0.5, "a"), (9.5, "b"), (20, "a"), (21, "b"), (23, "b"), (24, "a")]),
        (RSP3(), [(0.5, "a"), (9.5, "b"), (20, "a"), (21, "b"), (23, "b"), (24, "a")]),
        (ChenJozwik(3), [(0.5, "a"), (9.5, "b"), (22, "a")]),
        (ChenJozwik(99), list(zip(LINE[0].ravel(), LINE[1], strict=True))),
    ],
    ids=repr,
)
def test_a_worked_case(reducer, expected):
    assert pairs(*reducer.fit_resample(*LINE)) == [([x], label) for x, label in expected]


def plain_groups(X, y, n, by_overlap):
    D = cdist(X, X)

    def urgency(group):
        part, same = D[np.ix_(group, group)], y[group, None] == y[group]
        if same.all() or not by_overlap:
            return not same.all(), part.max()
        inside = part[same].sum() / max(same.sum() - len(group), 1)
        return True, inside / part[~same].mean()

    groups = [(urgency(np.arange(len(y))), np.arange(len(y)))]
    while len(groups) < n if n else groups[-1][0][0]:
        group = groups.pop()[1]
        a, b = group[list(divmod(D[np.ix_(group, group)].argmax(), len(group)))]
        nearer = D[group, a] <= D[group, b]
        groups += [(urgency(half), half) for half in (group[nearer], group[~nearer])]
        groups.sort(key=lambda entry: entry[0])
    return [group[y[group] == c] for _, group in groups for c in np.unique(y[group])]


@pytest.mark.parametrize("reducer", [RSP1(30), RSP2(30), RSP3(), RSP1(400)], ids=repr)
def test_rsp_matches_a_plain_version(reducer):
    X, y = blobs(800)
    cells = plain_groups(X, y, getattr(reducer, "n", None), isinstance(reducer, RSP2))
    expected = pairs([X[cell].mean(axis=0) for cell in cells], [y[cell[0]] for cell in cells])
    assert pairs(*reducer.fit_resample(X, y)) == expected


def test_identical_rows_with_different_classes():
    X, y = np.full((3000, 2), 0.1), np.arange(3000) % 3 > 0
    assert [part.tolist() for part in RSP3().fit_resample(X, y)] == [
        [[0.1, 0.1]] * 2,
        [True, False],
    ]
    assert ChenJozwik(9).fit_resample(X, y)[1].tolist() == [True]
    assert pairs(*RSP2(9).fit_resample(X, y)) == [([0.1, 0.1], False), ([0.1, 0.1], True)]
    assert set(CNN().fit_resample(X[:300], y[:300])[1]) == {False, True}
    assert set(ENN().fit_resample(X, y)[1]) == {True}


@pytest.mark.parametrize(
    ("reducer", "kept"), [*zip(ALL, [40, 1, 5, 5, 5, 1], strict=True)], ids=repr
)
def test_a_single_class_or_row(reducer, kept):
    X, _ = blobs(40)
    assert reducer.fit_resample(X, ["only"] * 40)[1].tolist() == ["only"] * kept
    assert pairs(*reducer.fit_resample(X[:1], [7])) == pairs(X[:1], [7])


@every_reducer
@pytest.mark.parametrize("distance", ["euclidean", "dtw", "cosine"])
def test_missing_values_and_padding(reducer, distance):
    X, y = blobs(240, classes=2, features=8)
    X = X + 9 * (y[:, None] - 0.5)
    X[::3, 5:] = X[::7, 1] = np.nan
    small, labels = reducer.fit_resample(X, y, distance=distance)
    assert set(labels) == {0, 1}
    assert ((np.nanmean(small, axis=1) > 0) == labels).all()
    X[::10] = np.nan
    assert 0 < len(reducer.fit_resample(X, y, distance=distance)[1]) <= len(y)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1, 2], [1]], [0, 1], "equal length"),
        ([[1], [2]], [0], "one class per row"),
        ([], [], "rows by features"),
        ([[1], [np.inf]], [0, 1], "finite"),
        ([[1], [2]], [0, np.nan], "missing class"),
    ],
)
def test_bad_arrays_get_a_clear_message(X, y, message):
    with pytest.raises(DataError, match=message):
        CNN().fit_resample(X, y)


def test_data_frames_and_imbalanced_learn_s_pipeline():
    from imblearn.pipeline import make_pipeline
    from sklearn.model_selection import cross_val_score
    from sklearn.neighbors import KNeighborsClassifier

    X, y = blobs(200)
    X, y = pd.DataFrame(X, columns=list("pqrs")), pd.Series(np.array(list("abc"))[y], name="kind")
    small, labels = RSP3().fit_resample(X, y)
    assert (list(small.columns), labels.name) == (list("pqrs"), "kind")
    pipeline = make_pipeline(ENN(), RSP3(), KNeighborsClassifier(1))
    assert cross_val_score(pipeline, X, y, cv=2, error_score="raise").mean() > 0.8


@pytest.mark.parametrize("reducer", [ENN(), CNN(), RSP3()], ids=repr)
def test_no_n_by_n_matrix(reducer):
    rows = CBF().open().take(12_000)
    X = rows.X[:, ::8]
    reducer.fit_resample(X[:900], rows.y[:900])
    tracemalloc.start()
    reducer.fit_resample(X, rows.y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(X) ** 2 / 4


def test_means_take_no_memory_for_values_that_do_not_occur():
    size = 200_000  # of rows and of values: a table of both would take 320 GB
    schema = Schema((Feature("id", tuple(map(str, range(size)))),), ("a", "b"))
    rows = Block.of(schema, np.arange(size)[:, None], np.zeros(size))
    np.testing.assert_array_equal(means(rows, np.arange(size), schema, True).X, rows.X)


def test_the_mean_of_huge_values_is_finite():
    assert ChenJozwik(1).fit_resample([[1.5e308], [-1.5e308]], [0, 0])[0].tolist() == [[0]]
