"""What every filter promises, checked over the registry."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from tests.support import easy_rows
from workbench.core import registry
from workbench.core.block import Block
from workbench.core.parameters import parameters
from workbench.core.schema import Feature
from workbench.core.spec import parse
from workbench.streams.in_memory import stream_of

FILTERS = [
    *(
        cls.__name__
        for cls in registry.components("filter")
        if not any(p.required for p in parameters(cls).values())
    ),
    "Scale(method='range')",
    "FillMissing(method='last')",
    "BestFeatures(count=2, period=100)",
    "HashFeatures(size=2000, signed=True)",
]


def stream_rows(kind):
    """Rows with missing values, zeros and a constant, as a stream of this kind would have them."""
    schema, rows = easy_rows(1300)
    random = np.random.default_rng(2)
    X = np.column_stack([rows.X, random.normal(size=(1300, 15))])
    X[random.random(X.shape) < 0.3] = 0
    X[random.random(X.shape) < 0.03] = np.nan
    features, y = (*schema.features, *(Feature(f"t{j}") for j in range(15))), rows.y
    if kind == "numeric":
        features, X = tuple(Feature(name) for name, _ in features), np.nan_to_num(X)
    schema = replace(schema, features=features, sparse=kind == "sparse")
    if kind == "multi-label":
        schema = replace(schema, classes=(), labels=tuple("pqr"))
        y = (y[:, None] >= np.arange(1, 4)) | (random.random((1300, 3)) < 0.1)
    return schema, Block.of(schema, X, y)


ROWS = {kind: stream_rows(kind) for kind in ("numeric", "mixed", "sparse", "multi-label")}
CASES = [(f, kind) for f in FILTERS for kind in ROWS if not parse(f).objection(ROWS[kind][0])]


@pytest.fixture(params=CASES, ids=lambda case: "-".join(case))
def case(request):
    spec, kind = request.param
    return parse(spec).prepared(stream_of(*ROWS[kind]).open), *ROWS[kind]


def assert_same(first, second):
    np.testing.assert_array_equal(first.dense().X, second.dense().X)
    np.testing.assert_array_equal(first.y, second.y, strict=True)
    np.testing.assert_array_equal(first.ids, second.ids)


def test_every_filter_fits_some_stream():
    assert {spec for spec, _ in CASES} == set(FILTERS)


def test_the_rows_fit_the_new_schema_and_the_old_are_left_alone(case):
    one, schema, rows = case
    before, transform = pickle.dumps(rows), one.build(schema)
    out = transform.apply(rows)
    assert pickle.dumps(rows) == before
    assert out.sparse == transform.schema.sparse
    assert out.sparse or (out.X.flags.c_contiguous and out.X.dtype == np.float64)
    assert_same(out, replace(Block.of(transform.schema, out.X, out.y, out.w), ids=out.ids))


def test_no_row_depends_on_later_rows_or_on_block_size(case):
    one, schema, rows = case
    transform = one.build(schema, 3)
    pieces = [transform.apply(piece) for piece in rows[:12].pieces(1)]
    transform = pickle.loads(pickle.dumps(transform))
    pieces += [transform.apply(piece) for piece in rows[12:].pieces(173)]
    assert_same(Block.join(pieces), one.build(schema, 3).apply(rows))


def test_without_learning_nothing_changes(case):
    one, schema, rows = case
    looked, plain = one.build(schema), one.build(schema)
    for transform in (looked, plain):
        transform.apply(rows[:150])
    looked.apply(rows[900:], learn=False)
    assert_same(looked.apply(rows[150:]), plain.apply(rows[150:]))


def test_a_filter_for_pipelines_ignores_test_rows_and_keeps_every_row(case):
    one, schema, rows = case
    if one.stream_only:
        assert parse(f"Pipeline(filters=[{one}])").objection(schema).startswith(type(one).__name__)
        return
    expected = one.build(schema).apply(rows)
    doubled = one.build(schema).apply(rows.test_before_train())
    tested = np.arange(0, 2 * len(rows), 2)
    assert_same(doubled[tested + 1], expected)
    # Nor does a row's own label reach its inputs.
    np.testing.assert_array_equal(doubled[tested].dense().X, expected.dense().X)
    np.testing.assert_array_equal(expected.ids, rows.ids)
