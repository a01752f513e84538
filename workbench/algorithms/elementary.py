"""Logarithms and the like in plain arithmetic, for floats or lanes.

Unlike calls to the C library, they vectorise.
"""

import math

from workbench.core import lanes
from workbench.core.kernel import kernel
from workbench.core.lanes import Lanes

LN2 = math.log(2)
_ROOT_TWO = math.sqrt(2)
_ROUNDER = 1.5 * 2.0**52


@kernel(inline=True, reorder=True)
def log(x: Lanes) -> Lanes:
    """The natural logarithm of |x|, within 1e-12. It is finite at 0, so that 0 * log(0) is 0."""
    scaled = x * _ROOT_TWO
    fraction = lanes.mantissa(scaled)
    t = (fraction - _ROOT_TWO) / (fraction + _ROOT_TWO)
    u = t * t
    tail = (2 / 7 + u * (2 / 9)) + u * u * (2 / 11 + u * (2 / 13))
    return lanes.exponent(scaled) * LN2 + t * (2 + u * (2 / 3 + u * (2 / 5 + u * tail)))


@kernel(inline=True, reorder=True)
def _exp_near_zero(r: Lanes) -> Lanes:
    u = r * r
    low = (1 + r) + u * (1 / 2 + r * (1 / 6))
    middle = (1 / 24 + r * (1 / 120)) + u * (1 / 720 + r * (1 / 5040))
    return low + (u * u) * (middle + (u * u) * (1 / 40320 + r * (1 / 362880)))


@kernel(inline=True)
def exp(x: Lanes) -> Lanes:
    """The exponential, within a factor of 1 + 1e-11. It is finite and above 0 whatever x is."""
    x = lanes.where(x > -700.0, x, -700.0)
    x = lanes.where(x < 700.0, x, 700.0)
    whole = (x * (1 / LN2) + _ROUNDER) - _ROUNDER  # adding a large number rounds
    return lanes.power_of_two(whole) * _exp_near_zero(x - whole * LN2)


@kernel(inline=True, reorder=True)
def normal_cdf(z: Lanes) -> Lanes:
    """The standard normal distribution, within 2e-7 (Abramowitz and Stegun, 26.2.19)."""
    a = abs(z)
    p = 0.0032776263 + a * (0.0000380036 + a * (0.0000488906 + a * 0.0000053830))
    p = 1 + a * (0.0498673470 + a * (0.0211410061 + a * p))
    p *= p
    p *= p
    p *= p
    tail = 0.5 / (p * p)
    return lanes.where(z > 0, 1 - tail, tail)
