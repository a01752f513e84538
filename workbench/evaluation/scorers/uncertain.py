"""Running metrics for uncertain streams, which are scored by the tuple."""

import numpy as np

from workbench.algorithms.scores import favourite
from workbench.core.arrays import Array, Floats, Ints
from workbench.core.block import UNLABELLED, Block
from workbench.core.errors import WorkbenchError
from workbench.core.kernel import kernel
from workbench.core.learner import Model
from workbench.core.tuples import first_rows
from workbench.evaluation.scorers.classification import ClassScorer


class TupleScorer(ClassScorer):
    """A tuple's probability of a class is that of its rows which the model assigns to the class.

    The outputs repeat the tuple's probabilities on each of its rows.
    """

    def predict(self, model: Model, block: Block) -> Array:
        return self._pooled(block, model.predict(block))

    def test_then_train(self, model: Model, block: Block) -> Array:
        later = np.flatnonzero(~first_rows(block.ids))
        if model.learns_whole_tuples or not len(later):
            return self._pooled(block, model.test_then_train(block))
        # A tuple's first row would give its class away to the others. So an unlabelled copy of
        # each of those goes before it, to be predicted in its place.
        sources = np.concatenate([later, np.arange(len(block))])
        order = np.argsort(block.ids[sources], kind="stable")
        doubled = block.take(sources[order])
        doubled.y[order < len(later)] = UNLABELLED
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        tested = places[len(later) :]
        tested[later] = places[: len(later)]
        return self._pooled(block, model.test_then_train(doubled).take(tested, axis=0))

    def _pooled(self, block: Block, outputs: Array) -> Floats:
        if outputs.shape != (len(block), self.schema.n_outputs):
            raise WorkbenchError(f"it gave outputs of shape {outputs.shape} for {len(block)} rows.")
        pooled = np.array(outputs, np.float64, order="C")
        _pool(_bounds(block), block.w, pooled, np.empty(self.schema.n_outputs))
        return pooled

    def add(self, block: Block, outputs: Array) -> tuple[Ints, Floats]:
        bounds = _bounds(block)
        starts = bounds[:-1]
        y, w = np.empty(len(starts), np.int64), np.empty(len(starts))
        _true_classes(bounds, block.y, block.w, y, w, np.zeros(self.schema.n_outputs))
        tuples = Block(np.empty((len(starts), 0)), y, w, block.ids[starts])
        return super().add(tuples, outputs.take(starts, axis=0))


def _bounds(block: Block) -> Ints:
    return np.append(np.flatnonzero(first_rows(block.ids)), len(block))


@kernel
def _pool(bounds: Ints, w: Floats, outputs: Floats, votes: Floats) -> None:
    for t in range(len(bounds) - 1):
        for c in range(len(votes)):
            votes[c] = 0.0
        total, possible, only = 0.0, 0, bounds[t]
        for i in range(bounds[t], bounds[t + 1]):
            votes[favourite(outputs[i])] += w[i]
            total += w[i]
            if w[i] > 0:
                possible, only = possible + 1, i
        for c in range(len(votes)):
            # A certain row keeps the model's own probabilities, as in any other stream.
            share = votes[c] / total if possible > 1 else outputs[only, c]
            for i in range(bounds[t], bounds[t + 1]):
                outputs[i, c] = share


@kernel
def _true_classes(
    bounds: Ints, y: Ints, w: Floats, classes: Ints, weights: Floats, votes: Floats
) -> None:
    """A tuple whose rows differ in class is of the most probable one."""
    for t in range(len(classes)):
        total = 0.0
        for i in range(bounds[t], bounds[t + 1]):
            if y[i] >= 0:
                votes[y[i]] += w[i]
                total += w[i]
        classes[t] = favourite(votes) if total > 0 else UNLABELLED
        weights[t] = 1.0 if abs(total - 1) < 1e-9 else total
        for c in range(len(votes)):
            votes[c] = 0.0
