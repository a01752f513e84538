"""Poisson weights: the stream's stand-in for drawing rows with replacement."""

import math
from functools import lru_cache

import numpy as np

from workbench.core.arrays import Array, Bools, Floats
from workbench.core.block import Block
from workbench.core.kernel import kernel
from workbench.core.seeds import generator

MAX_RATE = 100.0
_QUANTILES = 1 << 13  # looking a draw up is many times faster than computing it


class Resampler:
    """One member's draws. Only rows that can be learned use one up."""

    def __init__(self, rate: float, seed: int, place: int) -> None:
        self.rate = rate
        self.random = generator(seed, "resampling", place)

    def __call__(self, block: Block, learnable: Bools) -> Block:
        uniform = self.random.random(np.count_nonzero(learnable))
        weights = np.zeros(len(block))
        _resample(_quantiles(self.rate), uniform, learnable, block.w, weights)
        return block.with_weights(weights)


@lru_cache(maxsize=64)
def _quantiles(rate: float) -> Array:
    table = np.empty(_QUANTILES, np.uint8)
    _tabulate(rate, table)
    return table


@kernel(inline=True)
def poisson(rate: float, uniform: float) -> float:
    """The Poisson quantile at `uniform`. Past MAX_RATE, a draw at MAX_RATE is scaled up."""
    scale = max(1.0, rate / MAX_RATE)
    rate /= scale
    count, mass = 0, math.exp(-rate)
    while uniform > mass > 0:
        uniform -= mass
        count += 1
        mass *= rate / count
    return count * scale


@kernel
def _tabulate(rate: float, table: Array) -> None:
    for k in range(len(table)):
        table[k] = poisson(rate, (k + 0.5) / len(table))


@kernel
def _resample(table: Array, uniform: Floats, learnable: Bools, w: Floats, out: Floats) -> None:
    drawn = 0
    for i in range(len(w)):
        if learnable[i]:
            out[i] = w[i] * table[int(uniform[drawn] * len(table))]
            drawn += 1
