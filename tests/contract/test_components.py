"""What every component, generator and detector promises, checked over the registry."""

import pickle

import numpy as np
import pytest

from workbench.core import registry
from workbench.core.block import Block
from workbench.core.detector import DRIFT
from workbench.core.parameters import parameters
from workbench.core.spec import parse


def each(kind=None):
    """The components that need no argument. The others have tests of their own."""
    classes = registry.components(kind)
    ready = [cls for cls in classes if not any(p.required for p in parameters(cls).values())]
    return pytest.mark.parametrize("cls", ready, ids=lambda cls: cls.__name__)


@pytest.mark.parametrize("cls", registry.components(), ids=lambda cls: cls.__name__)
def test_it_explains_itself(cls):
    assert cls.summary().endswith(".")
    assert all(parameter.help.endswith(".") for parameter in parameters(cls).values())


@each()
def test_the_spec_round_trips(cls):
    explicit = ", ".join(f"{p.name}={p.default!r}" for p in parameters(cls).values())
    assert parse(repr(cls())) == parse(f"{cls.__name__}({explicit})") == cls()
    assert pickle.loads(pickle.dumps(cls())) == cls()


@each("stream")
def test_a_stream_gives_the_same_valid_rows_at_any_block_size(cls):
    with cls().open(3) as first, cls().open(3) as second:
        whole, pieces = first.take(600), Block.join(list(second.blocks(600, 7)))
    checked = Block.of(first.schema, whole.X, whole.y, whole.w)
    for block in (pieces, checked):
        np.testing.assert_array_equal(whole.dense().X, block.dense().X)
        np.testing.assert_array_equal(whole.y, block.y, strict=True)
        np.testing.assert_array_equal(whole.w, block.w, strict=True)
    np.testing.assert_array_equal(whole.ids, pieces.ids)
    assert whole.sparse == first.schema.sparse
    assert whole.sparse or (whole.X.flags.c_contiguous and whole.X.dtype == np.float64)


@each("detector")
def test_a_detector_finds_a_rise_at_any_block_size(cls):
    errors = np.random.default_rng(0).random(4000) < np.repeat([0.1, 0.7], 2000)
    whole = cls().build().watch(errors)
    monitor = cls().build()
    first = [monitor.watch(piece) for piece in np.array_split(errors[:2010], 97)]
    monitor = pickle.loads(pickle.dumps(monitor))
    trace = np.full((1990, len(monitor.traced)), -7.0)
    np.testing.assert_array_equal(
        np.concatenate([*first, monitor.watch(errors[2010:], trace)]), whole
    )
    assert DRIFT in whole[2000:2600]
    assert trace.size and not (trace == -7).any()


@each("detector")
def test_improvement_is_no_drift(cls):
    errors = np.concatenate([np.arange(2000) % 2, np.arange(2000) % 20 == 19])
    assert DRIFT not in cls().build().watch(errors)[2000:]
