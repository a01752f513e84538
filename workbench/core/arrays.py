"""Names for the array types that cross module boundaries."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.int64]
type Bools = NDArray[np.bool_]
type Array = NDArray[Any]
# A float64 array or a SciPy `csr_array`. SciPy is slow to import, so it is not named here.
type Matrix = Any
