"""The splits that a record of statistics offers, and the weight that each would send each way.

A nominal feature offers a branch per value. A numeric one offers evenly spaced cuts, with each
class's weight below a cut estimated from its Gaussian and its range.
"""

from typing import Any

from workbench.algorithms.bayes.statistics import FeatureStatistics, value_range
from workbench.algorithms.elementary import normal_cdf
from workbench.core import lanes
from workbench.core.kernel import kernel
from workbench.core.lanes import WIDTH, Lanes, load, where

CUTS = 10


@kernel(inline=True)
def cut_spacing(s: FeatureStatistics, r: int, group: int) -> tuple[Lanes, Lanes]:
    """The cuts of a group of numeric slots are low + step, low + 2 * step, and so on."""
    low, high = value_range(s, r, group)
    return low, (high - low) / (CUTS + 1)


@kernel(inline=True)
def sharpness(g: Any) -> Lanes:
    """One over the standard deviations of one class's Gaussians."""
    weight = load(g.weight, 0)
    return lanes.sqrt(where(weight > 2, weight - 1, weight / 2) / load(g.squares, 0))


@kernel(inline=True)
def weight_below(g: Any, sharp: Lanes, cuts: Lanes) -> Lanes:
    """The weight of one class at or below a cut in each slot."""
    share = normal_cdf((cuts - load(g.mean, 0)) * sharp)
    share = where(cuts >= load(g.low, 0), where(cuts < load(g.high, 0), share, 1), 0)
    return share * load(g.weight, 0)


@kernel(inline=True)
def value_weight(s: FeatureStatistics, r: int, c: int, nominal_slot: int, value: int) -> float:
    return s.cells[r, int(s.starts[r, nominal_slot]) + value * s.seen.shape[1] + c] - 1


@kernel(inline=True)
def branch_weight(
    s: FeatureStatistics, r: int, c: int, slot: int, threshold: float, branch: int
) -> float:
    """The weight of class c that a split on this slot would send down one branch."""
    numeric = s.records[r].numeric
    if slot >= numeric:
        return value_weight(s, r, c, slot - numeric, branch)
    g = s.gaussians[r, c, slot // WIDTH]
    below = weight_below(g, sharpness(g), lanes.full(threshold))
    weights = load(g.weight, 0) - below if branch else below
    return lanes.total(where(lanes.positions() == slot % WIDTH, weights, 0))
