"""Logarithms and the like in plain arithmetic. Unlike calls to the C library, they vectorise."""

import math
from typing import Any

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.kernel import kernel

LN2 = math.log(2)
_FRACTION = (1 << 52) - 1
_ONE = 1023 << 52
_ROUNDER = 1.5 * 2.0**52
_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))


@kernel(inline=True, reorder=True)
def log(x: float) -> float:
    """The natural logarithm, within 1e-12. It stays finite at 0, so that 0 * log(0) is 0."""
    bits: Any = np.float64(x).view(np.int64)
    exponent = (bits - _ROOT_HALF) >> 52
    near_one: Any = np.int64(bits - (exponent << 52)).view(np.float64)
    t = (near_one - 1) / (near_one + 1)
    u = t * t
    tail = (2 / 7 + u * (2 / 9)) + u * u * (2 / 11 + u * (2 / 13))
    return np.int32(exponent) * LN2 + t * (2 + u * (2 / 3 + u * (2 / 5 + u * tail)))


@kernel(inline=True, reorder=True)
def log_product(factors: Floats, count: int) -> float:
    """The sum of the logarithms of the first factors, for the price of one in 1,000."""
    total, start = 0.0, 0
    while start < count:
        product, exponents = 1.0, 0
        for k in range(min(count - start, 1000)):
            bits: Any = np.float64(factors[np.uint64(start + k)]).view(np.int64)
            exponents += (bits >> 52) - 1023
            product *= np.int64(bits & _FRACTION | _ONE).view(np.float64)
        total += log(product) + exponents * LN2
        start += 1000
    return total


@kernel(inline=True, reorder=True)
def normal_cdf(z: float) -> float:
    """The standard normal distribution, within 2e-7 (Abramowitz and Stegun, 26.2.19)."""
    a = abs(z)
    p = 0.0032776263 + a * (0.0000380036 + a * (0.0000488906 + a * 0.0000053830))
    p = 1 + a * (0.0498673470 + a * (0.0211410061 + a * p))
    p *= p
    p *= p
    p *= p
    tail = 0.5 / (p * p)
    return 1 - tail if z > 0 else tail


@kernel(inline=True)
def exp(x: float) -> float:
    """The exponential, within a factor of 1 + 1e-11. It is finite and above 0 whatever x is."""
    x = x if x > -700.0 else -700.0
    x = x if x < 700.0 else 700.0
    # Adding a large number rounds to a whole power of 2, which lands in the lowest bits.
    shifted = x * (1 / LN2) + _ROUNDER
    r = x - (shifted - _ROUNDER) * LN2
    bits: Any = np.float64(shifted).view(np.int64)
    power: Any = np.int64((bits << 52) + _ONE).view(np.float64)
    return power * _exp_near_zero(r)


@kernel(inline=True, reorder=True)
def _exp_near_zero(r: float) -> float:
    u = r * r
    low = (1 + r) + u * (1 / 2 + r * (1 / 6))
    middle = (1 / 24 + r * (1 / 120)) + u * (1 / 720 + r * (1 / 5040))
    return low + (u * u) * (middle + (u * u) * (1 / 40320 + r * (1 / 362880)))
