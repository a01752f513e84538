"""The network of an extreme learning machine (Huang, Zhu and Siew, 2006).

None of this uses BLAS: its threads escape the CPU clock, and its rounding varies with their
number and with the rows in a call.
"""

import math
from typing import NamedTuple

import numpy as np

from workbench.algorithms.columns import value_columns
from workbench.algorithms.elementary import exp
from workbench.core.arrays import Floats, Ints
from workbench.core.kernel import kernel
from workbench.core.moments import MEAN, MOMENTS, SQUARES, add_moments, deviations
from workbench.core.schema import Schema
from workbench.core.seeds import generator

CLIP = 6.0  # deviations
TILE = 64  # rows whose products are summed at once


class HiddenLayer(NamedTuple):
    mean: Floats
    scale: Floats
    first: Ints  # for a feature with a column per value, the first of them; else 0
    weights: Floats  # columns by nodes: A
    bias: Floats  # b

    @classmethod
    def draw(cls, schema: Schema, nodes: int, X: Floats, seed: int) -> HiddenLayer:
        """Random weights, over inputs that are standardised as the rows X suggest."""
        first, width = value_columns(schema)
        mean, deviation = _standard(X)
        # A feature that has not varied yet may do so later.
        scale = 1 / np.where(deviation > 0, deviation, np.maximum(abs(mean), 1))
        random = generator(seed, "hidden layer")
        weights = random.standard_normal((width, nodes)) / math.sqrt(schema.n_features)
        first = first if len(first) else np.zeros(schema.n_features, np.int64)
        return cls(mean, scale, first, weights, random.standard_normal(nodes))


def _standard(X: Floats) -> tuple[Floats, Floats]:
    """Each feature's mean and deviation, also where its squares would overflow."""
    moments = np.zeros((MOMENTS, X.shape[1]))
    add_moments(moments, X)
    unit = np.where(abs(moments[[MEAN, SQUARES]]).max(axis=0) < 1e300, 1.0, 2.0**600)
    if unit.max() > 1:
        moments[:] = 0
        add_moments(moments, X / unit)
    return moments[MEAN] * unit, deviations(moments) * unit


class Network(NamedTuple):
    layer: HiddenLayer
    beta: Floats  # classes by nodes

    def predict(self, X: Floats) -> Floats:
        """The outputs, clipped to [0, 1] and made to sum to 1."""
        out = np.empty((len(X), len(self.beta)))
        _predict(self.layer, self.beta, X, np.empty(len(self.layer.bias)), out)
        return out


def sums(layer: HiddenLayer, classes: int, X: Floats, y: Ints, w: Floats) -> Floats:
    """The lower triangle of HᵀPH, with TᵀPH below it. Those of separate rows add up."""
    nodes = len(layer.bias)
    even = nodes + nodes % 2
    total = np.zeros((even + classes, even))
    _add_rows(layer, X, y, w, np.empty(nodes), np.zeros((even, TILE)), total)
    return np.concatenate([total[:nodes, :nodes], total[even:, :nodes]])


def solve(total: Floats, c: float) -> Floats:
    """β = (HᵀPH + I/C)⁻¹ HᵀPT, as classes by nodes, from the `sums` of all rows."""
    work = total.copy()
    _solve(work, 1 / c)
    return work[work.shape[1] :].copy()


@kernel(reorder=True)
def _activate(layer: HiddenLayer, x: Floats, h: Floats) -> None:
    for n in range(len(h)):
        h[n] = layer.bias[n]
    for j in range(len(x)):
        if x[j] != x[j]:
            continue
        if layer.first[j]:
            weights, z = layer.weights[layer.first[j] + int(x[j])], 1.0
        else:
            weights = layer.weights[j]
            z = min(max((x[j] - layer.mean[j]) * layer.scale[j], -CLIP), CLIP)
        for n in range(len(h)):
            h[n] += z * weights[n]
    for n in range(len(h)):
        h[n] = 1 / (1 + exp(-h[n]))


@kernel(inline=True, reorder=True)
def _dot(a: Floats, b: Floats, length: int) -> float:
    total = 0.0
    for n in range(length):
        total += a[n] * b[n]
    return total


@kernel
def _predict(layer: HiddenLayer, beta: Floats, X: Floats, h: Floats, out: Floats) -> None:
    for i in range(len(X)):
        _activate(layer, X[i], h)
        total = 0.0
        for c in range(len(beta)):
            out[i, c] = min(max(_dot(beta[c], h, len(h)), 0.0), 1.0)
            total += out[i, c]
        for c in range(len(beta)):
            out[i, c] = out[i, c] / total if total > 0 else 1 / len(beta)


@kernel(reorder=True)
def _add_tile(tile: Floats, total: Floats) -> None:
    """Add the products of the nodes, two by two so that each value read serves twice."""
    for a in range(0, len(tile), 2):
        a0, a1 = tile[a], tile[a + 1]
        for b in range(0, a + 1, 2):
            b0, b1 = tile[b], tile[b + 1]
            s00 = s01 = s10 = s11 = 0.0
            for t in range(TILE):
                s00 += a0[t] * b0[t]
                s01 += a0[t] * b1[t]
                s10 += a1[t] * b0[t]
                s11 += a1[t] * b1[t]
            total[a, b] += s00
            total[a, b + 1] += s01 if b < a else 0.0
            total[a + 1, b] += s10
            total[a + 1, b + 1] += s11


@kernel
def _add_rows(
    layer: HiddenLayer, X: Floats, y: Ints, w: Floats, h: Floats, tile: Floats, total: Floats
) -> None:
    for start in range(0, len(X), TILE):
        for t in range(TILE):
            if start + t < len(X):
                _activate(layer, X[start + t], h)
                root, targets = math.sqrt(w[start + t]), total[len(tile) + y[start + t]]
                for n in range(len(h)):
                    targets[n] += w[start + t] * h[n]
            else:
                root = 0.0
            for n in range(len(h)):
                tile[n, t] = root * h[n]
        _add_tile(tile, total)


@kernel
def _solve(m: Floats, ridge: float) -> None:
    """Cholesky's factor L in the square, and the solution in place of each row below it."""
    nodes = m.shape[1]
    for a in range(len(m)):  # below the square, the same steps solve Lz = b
        for b in range(min(a, nodes)):
            m[a, b] = (m[a, b] - _dot(m[a], m[b], b)) / m[b, b]
        if a < nodes:  # rounding must not take away the ridge, as over millions of like rows
            least = max(ridge, 1e-12 * m[a, a])
            m[a, a] = math.sqrt(max(m[a, a] + least - _dot(m[a], m[a], a), least))
    for beta in m[nodes:]:
        for a in range(nodes - 1, -1, -1):
            beta[a] /= m[a, a]
            for b in range(a):
                beta[b] -= beta[a] * m[a, b]
