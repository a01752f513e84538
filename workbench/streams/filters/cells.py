"""Dense and sparse inputs as one flat run of cells, so that one kernel serves both."""

from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Array, Bools, Floats, Ints
from workbench.core.block import Block
from workbench.core.kernel import kernel

LARGEST = float(np.finfo(np.float64).max)  # for a sum that overflows: blocks hold no infinity


class FilterCells(NamedTuple):
    values: Floats
    out: Floats  # for the new values
    starts: Ints  # where each row begins, then the end
    features: Array  # each cell's feature; empty for dense rows
    sparse: bool
    teaches: Bools  # per row

    @classmethod
    def of(cls, block: Block, learn: bool) -> FilterCells:
        X = block.X
        if block.sparse:
            values, starts = X.data, X.indptr.astype(np.int64)
            features = X.indices.astype(np.uint32)
        else:
            values, starts = X.ravel(), np.arange(0, X.size + 1, X.shape[1])
            features = np.empty(0, np.uint32)
        teaches = block.learnable & learn
        return cls(values, np.empty(len(values)), starts, features, block.sparse, teaches)

    def into(self, block: Block) -> Block:
        """The block with the new values."""
        X = block.X
        if block.sparse:
            return block.with_inputs(type(X)((self.out, X.indices, X.indptr), shape=X.shape))
        return block.with_inputs(self.out.reshape(X.shape))


@kernel(inline=True)
def row_of(cells: FilterCells, row: int) -> tuple[Floats, Floats, Array]:
    """A row's values, the room for its new values and, if it is sparse, its features."""
    start, end = cells.starts[row], cells.starts[row + 1]
    return cells.values[start:end], cells.out[start:end], cells.features[start:end]
