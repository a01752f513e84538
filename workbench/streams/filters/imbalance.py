"""Changes the balance of the classes by dropping rows."""

from typing import ClassVar

import numpy as np
from pydantic import NonNegativeFloat

from workbench.core.arrays import Bools, Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.schema import Schema
from workbench.core.stream import Transform
from workbench.streams.filters.noise import RandomTransform, RowFilter


class Imbalance(RowFilter):
    """Drops rows until the classes come in the proportions that you ask for.

    It keeps as many rows as it can, judging by how common each class has been so far.

    >>> from workbench import SEA, Filtered
    >>> rows = Filtered(SEA(), [Imbalance(ratio=4)]).open().take(20_000)
    >>> rows.y.mean().round(1).item()
    0.2
    """

    stream_only: ClassVar[str] = "drops rows"

    ratio: float = param(
        9.0,
        "How many times as common the first class is as the last; 1 balances them.",
        ge=1e-4,
        le=1e4,
    )
    shares: tuple[NonNegativeFloat, ...] | None = param(
        None, "Instead of a ratio, a share for each class, such as [0.7, 0.2, 0.1]."
    )

    def objection(self, schema: Schema) -> str | None:
        if schema.multi_label:
            return "Imbalance needs one class per row. Remove it from this multi-label stream."
        if self.shares is not None and not (
            len(self.shares) == schema.n_outputs and any(self.shares)
        ):
            return f"Imbalance: give {schema.n_outputs} shares, one per class and not all 0."
        return super().objection(schema)

    def build(self, schema: Schema, seed: int = 1) -> Transform:
        shares = self.shares or np.geomspace(self.ratio, 1, schema.n_outputs)
        return _Thinning(schema, seed, np.array(shares, np.float64))


class _Thinning(RandomTransform):
    def __init__(self, schema: Schema, seed: int, shares: Floats) -> None:
        super().__init__(schema, seed)
        self.shares, self.counts = shares, np.zeros(len(shares))

    def apply(self, block: Block, learn: bool = True) -> Block:
        draws, kept = self.random(learn).random(len(block)), np.ones(len(block), np.bool_)
        _thin(self.shares, self.counts, block.y, block.learnable & learn, draws, kept)
        return block.take(np.flatnonzero(kept))


@kernel
def _thin(
    shares: Floats, counts: Floats, y: Ints, teaches: Bools, draws: Floats, kept: Bools
) -> None:
    for i in range(len(y)):
        if y[i] < 0:
            continue
        # The class in shortest supply keeps every row. One that has never come is not waited for.
        own = scarcest = shares[y[i]] / (counts[y[i]] + 1)
        for c in range(len(shares)):
            if counts[c] > 0 and c != y[i]:
                scarcest = max(scarcest, shares[c] / counts[c])
        kept[i] = draws[i] * scarcest < own
        counts[y[i]] += teaches[i]
