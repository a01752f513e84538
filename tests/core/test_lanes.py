"""Vector lanes and the elementary functions on them, against NumPy and SciPy."""

import numpy as np
from scipy.special import ndtr

from workbench.algorithms.elementary import exp, log, normal_cdf
from workbench.core import lanes
from workbench.core.kernel import kernel


@kernel(compact=True)
def _functions(x, out):
    for at in range(0, len(x), lanes.WIDTH):
        values = lanes.load_within(x, at)
        lanes.store_within(out[0], at, log(values))
        lanes.store_within(out[1], at, exp(values))
        lanes.store_within(out[2], at, normal_cdf(values))
    for k in range(len(x)):
        out[3, k] = log(x[k])


@kernel(compact=True)
def _operations(x, indices, out):
    values = lanes.gather(x, indices, 1)
    chosen = (values > 2) & (values != 9)
    lanes.store(out, 0, lanes.where(chosen, lanes.sqrt(values), -abs(values) / 2))
    lanes.store(out, 8, lanes.running(values))
    lanes.prefetch(x, 1_000_000)
    return (
        lanes.highest(values - 20),
        lanes.total(lanes.load(x, 2) * lanes.positions()),
        lanes.first(chosen),
        lanes.first(values > 99),
        lanes.count(chosen),
    )


def test_elementary_functions_keep_their_stated_precision():
    x = np.concatenate(
        [np.geomspace(1e-300, 1e300, 999), np.linspace(-690, 690, 1002), np.linspace(-6, 6, 500)]
    )
    out = np.empty((4, len(x)))
    _functions(x, out)
    np.testing.assert_allclose(out[[0, 3]], [np.log(abs(x))] * 2, rtol=0, atol=1e-12)
    np.testing.assert_allclose(out[1], np.exp(np.minimum(x, 700)), rtol=1e-11)
    np.testing.assert_allclose(out[2], ndtr(x), rtol=0, atol=2e-7)


def test_a_partial_store_stops_at_the_end():
    memory = np.full(40, -7.0)
    _functions(np.ones(3), memory[:12].reshape(4, 3))
    assert (memory[:12] != -7).all() and (memory[12:] == -7).all()


def test_operations_match_numpy():
    x, out = np.arange(10.0), np.empty(16)
    indices = np.array([0, 1, 9, 4, 2, 8, 8, 0, 3], np.uint32)
    assert _operations(x, indices, out) == (-11, x[2:] @ np.arange(8), 2, lanes.WIDTH, 4)
    values = x[indices[1:]]
    np.testing.assert_array_equal(
        out[:8], np.where((values > 2) & (values != 9), values**0.5, -values / 2)
    )
    np.testing.assert_array_equal(out[8:], values.cumsum())
