"""Timelines of concepts, and drift planted in a stream."""

from dataclasses import replace

import numpy as np
import pytest

import workbench as wb
from tests.support import easy_rows
from workbench import Block, DriftStream, InjectedDrift, Segment
from workbench.core.stream import Drift
from workbench.streams.in_memory import stream_of

SCHEMA, ROWS = easy_rows(3000)


def numbered(tmp_path, first, rows):
    """A file whose one feature counts up from `first`."""
    path = tmp_path / f"from{first}.csv"
    path.write_text("n,class\n" + "".join(f"{first + i},{'ab'[i % 2]}\n" for i in range(rows)))
    return path


def read(stream, size=4096):
    with stream.open() as reader:
        return Block.join(list(reader.blocks(None, size)))


def test_a_recurring_file_goes_on_where_it_left_off(tmp_path):
    a, b = numbered(tmp_path, 0, 50), numbered(tmp_path, 100, 50)
    stream = DriftStream([Segment(a, 3), Segment(b, 2), Segment(a, 1)], repeat=2)
    assert read(stream).X.ravel().tolist() == [0, 1, 2, 100, 101, 3, 4, 5, 6, 102, 103, 7]
    with stream.open() as reader:
        assert reader.expected_rows() == 12
        starts = [(drift.start, drift.concept) for drift in reader.drifts(99)]
        assert starts == [(3, "B"), (5, "A"), (9, "B"), (11, "A")]
        assert len(reader.drifts(9)) == 2


def test_a_gradual_change_goes_from_none_to_all_and_loses_no_row(tmp_path):
    a, b = numbered(tmp_path, 0, 5000), numbered(tmp_path, 10_000, 5000)
    stream = DriftStream([Segment(a, 500), Segment(b, 4500, width=4000)])
    values = read(stream).X.ravel()
    np.testing.assert_array_equal(values, read(stream, 33).X.ravel())
    new = values >= 10_000
    assert not new[:501].any() and new[4500:].all()
    shares = new[500:4500].reshape(4, -1).mean(axis=1)
    np.testing.assert_allclose(shares, [0.055, 0.32, 0.68, 0.945], atol=0.04)
    assert (np.diff(values[new]) == 1).all() and (np.diff(values[~new]) == 1).all()


@pytest.mark.parametrize("width", [0, 300])
def test_a_file_may_end_the_last_segment_early_but_no_other(tmp_path, width):
    long, short = numbered(tmp_path, 0, 2000), numbered(tmp_path, 10_000, 40)
    segments = [Segment(long, 100), Segment(short, 500, width=width)]
    whole, pieces = read(DriftStream(segments)), read(DriftStream(segments), 7)
    np.testing.assert_array_equal(whole.X, pieces.X)
    assert whole.X.max() == 10_039
    with pytest.raises(wb.DataError, match="Concept B has only 40 rows"):
        read(DriftStream([*segments, Segment(long, 100)]))


def test_a_generator_in_a_segment_holds_still_and_repeats_no_rows():
    noisier = Segment(wb.Hyperplane(noise=0.3), 100)
    with DriftStream([Segment(wb.Hyperplane(), 30_000), noisier]).open() as reader:
        assert reader.drifts(10**6) == [Drift(30_000, 30_000, "B")]
        rows = reader.take()
        assert np.mean(reader.truth(rows.X) == rows.y) > 0.94  # one plane throughout
    assert len(np.unique(rows.X[:, 0])) == 30_100


def test_uncertain_tuples_stay_whole_in_a_transition():
    a, b = (wb.Uncertain(stream=wb.SEA(function=f)) for f in (1, 2))
    rows = read(DriftStream([Segment(a, 20), Segment(b, 200, width=200)]), 17)
    np.testing.assert_allclose(np.bincount(rows.ids, rows.w), np.ones(220))


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ("SEA", "Sine", "segment 2 .* 4 features, not 3"),
        ("SEA", "STAGGER", r"feature 1 is 'size' \(small, medium, large\), not 'x1' \(numeric\)"),
        ("RandomRBF", "RandomRBF(classes=3)", "class count is 3, not 2"),
        ("SEA", "Uncertain(stream=SEA)", "only one of them is uncertain"),
        ("SEA", "Filtered(SEA(concepts=2, period=50))", "drifts by itself, at its row 50"),
        ("SEA", "SEA(concepts=2)", "one concept"),
    ],
)
def test_segments_that_do_not_fit_are_refused(first, second, words):
    with pytest.raises(wb.ParameterError, match=words):
        DriftStream([Segment(first), Segment(second)]).open()


def planted(schema=SCHEMA, rows=ROWS, **settings):
    stream = InjectedDrift(stream_of(schema, rows), start=1000, **settings)
    whole, pieces = read(stream).dense(), read(stream, 91).dense()
    np.testing.assert_array_equal(whole.X, pieces.X)
    np.testing.assert_array_equal(whole.y, pieces.y)
    np.testing.assert_array_equal(whole.X[:1000], rows.dense().X[:1000])
    np.testing.assert_array_equal(whole.y[:1000], rows.y[:1000])
    return whole


def test_swapped_labels_come_and_go_with_the_period():
    changed = planted(period=600, width=200).y != ROWS.y
    assert changed[1200:1600].all() and not changed[1800:2200].any() and changed[2400:2800].all()
    assert 0.3 < changed[1000:1200].mean() < 0.7 and 0.3 < changed[1600:1800].mean() < 0.7
    drifts = InjectedDrift(start=1000, period=600, width=200).open().drifts(2200)
    assert drifts == [Drift(1000, 1200, "B"), Drift(1600, 1800, "A")]


def test_only_the_chosen_classes_swap():
    y = planted(among="class 0, 3").y
    np.testing.assert_array_equal(y[1000:], 2 - ROWS.y[1000:])


def test_the_labels_of_a_multi_label_row_change_places():
    schema = replace(SCHEMA, classes=(), labels=tuple("pqr"))
    y = planted(schema, Block.of(schema, ROWS.X, np.eye(3)[ROWS.y])).y
    np.testing.assert_array_equal(y[1000:].argmax(axis=1), (ROWS.y[1000:] + 1) % 3)


def test_features_change_places_within_their_kind_in_dense_and_sparse_rows():
    X, sparse = planted(change="permute features").X, replace(SCHEMA, sparse=True)
    assert (X[1000:] == ROWS.X[1000:]).all(axis=0).tolist() == [False, False, False, True, False]
    np.testing.assert_array_equal(np.sort(X), np.sort(ROWS.X))
    rows = Block.of(sparse, ROWS.X, ROWS.y)
    np.testing.assert_array_equal(planted(sparse, rows, change="permute features").X, X)


def test_a_shift_is_measured_in_deviations_before_it():
    moved = planted(change="shift features", among="b", shift=2).X - ROWS.X
    np.testing.assert_allclose(
        moved[1000:] - [0, 2 * ROWS.X[:1000, 1].std(), 0, 0, 0], 0, atol=1e-9
    )


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"among": "class 1"}, "two classes"),
        ({"among": "class 9, 1"}, "not among the classes"),
        ({"change": "shift features", "among": "kind"}, "only numeric"),
        ({"change": "permute features", "among": "a, b, kind"}, "of its kind"),
        ({"start": 3000}, "ended after 3,000 rows"),
    ],
)
def test_a_change_that_cannot_be_made_is_refused(settings, words):
    with pytest.raises(wb.WorkbenchError, match=words):
        read(InjectedDrift(stream_of(SCHEMA, ROWS), **settings))


def test_a_planted_drift_is_found_and_scored():
    stream = InjectedDrift(stream_of(SCHEMA, ROWS), start=2000)
    score = wb.Experiment(stream=stream, learners=["NaiveBayes"]).run().learners[0].watches[0].score
    assert (score.hits, score.false_alarms) == (1, 0) and score.delay < 50


def test_a_bare_stream_is_a_segment_of_the_default_length():
    assert wb.parse("DriftStream([SEA, Sine])") == DriftStream([Segment("SEA"), Segment("Sine")])
