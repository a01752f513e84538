"""Eight floats at once, for kernels whose loops are too short for the compiler to vectorise.

Inside a kernel, `Lanes` behave like a small NumPy array that lives in registers: + - * / abs and
the comparisons work lane by lane, and a plain number stands for eight copies of itself. Only
kernels can call the functions here; `lanes_compiler` gives them their bodies. All eight places
must lie inside an array, so arrays are `padded`.
"""

import ctypes
import math
from typing import Any

import numpy as np

from workbench.core.arrays import Array, Floats

WIDTH = 8
type Lanes = Any
type Mask = Any  # the result of a comparison; combine with &
_LINE = 64  # bytes in a line of the processor's cache


def groups(count: int) -> int:
    return -(-count // WIDTH)


def padded(count: int) -> int:
    return groups(count) * WIDTH


def zeros(shape: tuple[int, ...], dtype: np.dtype) -> Array:
    """An array that starts on a cache line, so that its lanes do not straddle two."""
    raw = np.zeros(math.prod(shape) * dtype.itemsize + _LINE, np.uint8)
    address = ctypes.addressof(ctypes.c_char.from_buffer(raw.data))  # sooner than `raw.ctypes`
    return np.ndarray(shape, dtype, raw, -address % _LINE)


def table(rows: int, columns: int) -> Floats:
    """Zeros, in rows that are padded."""
    return zeros((rows, padded(columns)), np.dtype(np.float64))


def full(value: float) -> Lanes:
    """The value in every lane."""


def positions() -> Lanes:
    """0, 1, ... 7."""


def load(array: Floats, at: int) -> Lanes:
    """The eight values from a position on."""


def store(array: Array, at: int, values: Lanes) -> None:
    """Write eight values from a position on, to an array of float64 or uint32."""


def load_within(array: Floats, at: int) -> Lanes:
    """`load`, with zeros past the array's end."""


def store_within(array: Floats, at: int, values: Lanes) -> None:
    """`store`, stopping at the array's end."""


def gather(array: Floats, indices: Array, at: int) -> Lanes:
    """`array[indices[at : at + 8]]`, for unsigned indices."""


def where(mask: Mask, chosen: Lanes, other: Lanes) -> Lanes:
    """As in NumPy. It takes plain values too."""


def sqrt(values: Lanes) -> Lanes:
    """The square roots."""


def exponent(values: Lanes) -> Lanes:
    """The e in value = 2**e * mantissa, or -1023 for 0. It ignores signs, and takes a float too."""


def mantissa(values: Lanes) -> Lanes:
    """From 1 to 2. It takes a float too."""


def power_of_two(whole: Lanes) -> Lanes:
    """2**n, for whole n from -1022 to 1023, or 0 for -1023. It takes a float too."""


def total(values: Lanes) -> Any:
    """The sum of the lanes."""


def highest(values: Lanes) -> Any:
    """The largest of the lanes, which must not be NaN."""


def running(values: Lanes) -> Lanes:
    """The cumulative sums."""


def prefetch(array: Array, at: int) -> None:
    """Start to fetch an element's cache line from memory. It may lie past the array's end."""


def count(mask: Mask) -> Any:
    """How many lanes are true."""


def first(mask: Mask) -> Any:
    """The first lane that is true, or WIDTH."""
