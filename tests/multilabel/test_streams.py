"""The multi-label generators and the label filter."""

import numpy as np
import pytest

from workbench import (
    Filtered,
    KeepLabels,
    MultiLabelGenerator,
    MultiLabelText,
    ParameterError,
)


def halves(stream, rows=6000):
    reader = stream.replace(period=rows).open()
    return reader.schema, reader.take(rows), reader.take(rows)


@pytest.mark.parametrize("cardinality", [0.3, 2, 7.5])
def test_the_cardinality_is_as_asked(cardinality):
    y = MultiLabelGenerator(cardinality=cardinality).open().take(10_000).y
    assert y.sum(axis=1).mean() == pytest.approx(cardinality, abs=0.05)


@pytest.mark.parametrize(("dependence", "low", "high"), [(0, 0, 0.05), (0.5, 0.3, 1)])
def test_dependence_ties_labels(dependence, low, high):
    y = MultiLabelGenerator(dependence=dependence).open().take(10_000).y
    assert low < np.abs(np.triu(np.corrcoef(y.T), 1)).max() < high


@pytest.mark.parametrize(
    "stream",
    [
        MultiLabelGenerator(base="RandomRBF(centroids=2)", dependence=0),
        MultiLabelText(labels=8, features=500),
    ],
    ids=repr,
)
def test_a_drift_in_concept_changes_only_the_touched_labels(stream):
    _, before, after = halves(stream)
    effects = [np.linalg.lstsq(np.c_[b.y, b.w], b.dense().X)[0][:8] for b in (before, after)]
    change = np.linalg.norm(effects[0] - effects[1], axis=1) / np.linalg.norm(effects[0], axis=1)
    if before.sparse:  # labels share a document's words, so only each one's top word is steady
        change = effects[0].argmax(axis=1) != effects[1].argmax(axis=1)
    np.testing.assert_array_equal(change > 0.35, stream.touched(1))


def test_a_drift_in_cardinality_doubles_the_touched_labels():
    stream = MultiLabelGenerator(drift="cardinality", cardinality=1.5)
    _, before, after = halves(stream)
    np.testing.assert_allclose(
        after.y.mean(axis=0) / before.y.mean(axis=0), 1 + stream.touched(1), rtol=0.15
    )


def test_a_drift_in_dependencies_keeps_the_frequencies():
    _, before, after = halves(MultiLabelGenerator(drift="dependencies", drifting=1))
    np.testing.assert_allclose(after.y.mean(axis=0), before.y.mean(axis=0), atol=0.03)
    assert np.abs(np.corrcoef(after.y.T) - np.corrcoef(before.y.T)).max() > 0.25


@pytest.mark.parametrize("base", ["SEA", "Agrawal", "RandomTree", "Hyperplane", "STAGGER"])
@pytest.mark.parametrize("copies", [None, 1])
def test_any_binary_generator_is_a_base(base, copies):
    stream = MultiLabelGenerator(base=base, copies=copies, period=50, width=20)
    reader = stream.open()
    width = stream.base.open().schema.n_features * (copies or 10)
    assert reader.take(120).X.shape == (120, width)


@pytest.mark.parametrize("base", ["LED", "MultiLabelText"])
def test_other_bases_are_refused(base):
    with pytest.raises(ParameterError, match="two classes"):
        MultiLabelGenerator(base=base).open()


def test_the_filter_keeps_the_commonest_and_the_rarest_that_occur():
    stream = MultiLabelText(labels=300, cardinality=1)
    y = stream.open().take(200).y
    counts = y.sum(axis=0)
    assert (counts == 0).any()
    reader = Filtered(stream, [KeepLabels(frequent=3, rare=2, rows=200)]).open()
    kept = [int(name.split()[1]) - 1 for name in reader.schema.labels]
    np.testing.assert_array_equal(reader.take(200).y, y[:, kept])
    assert sorted(counts[kept]) == [1, 1, *np.sort(counts)[-3:]]


def test_the_filter_needs_labels():
    with pytest.raises(ParameterError, match="multi-label"):
        Filtered("SEA", [KeepLabels()]).open()
