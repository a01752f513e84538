"""A model's outputs for each row both before and after it has learned that row."""

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.kernel import kernel
from workbench.core.learner import Model


def before_and_after(model: Model, block: Block) -> tuple[Floats, Floats]:
    """Test, train and test again: each row with weight is followed by a copy without."""
    sources, w = np.empty(2 * len(block), np.int64), np.empty(2 * len(block))
    before, after = np.empty((2, len(block)), np.int64)
    count = _repeat(block.w, sources, w, before, after)
    outputs = model.test_then_train(block.take(sources[:count]).with_weights(w[:count]))
    return outputs.take(before, axis=0), outputs.take(after, axis=0)


@kernel
def _repeat(w: Floats, sources: Ints, weights: Floats, before: Ints, after: Ints) -> int:
    count = 0
    for i in range(len(w)):
        sources[count] = sources[count + 1] = i
        weights[count], weights[count + 1] = w[i], 0.0
        before[i] = count
        count += w[i] > 0
        after[i] = count
        count += 1
    return count
