"""Online bagging, plain and with trees of different sizes."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

import numpy as np

from workbench.algorithms.ensembles.committee import Committee, Ensemble, blend, recruit
from workbench.algorithms.ensembles.members import Member, needs_tree
from workbench.algorithms.ensembles.resampling import Resampler
from workbench.algorithms.scores import favourite
from workbench.algorithms.trees.hoeffding_tree import HoeffdingTree
from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.learner import Learner, Model
from workbench.core.schema import Schema
from workbench.core.seeds import derive

_ERROR_FADING = 0.01
_LEAST_ERROR = 1e-3


class OzaBag(Ensemble):
    """Online bagging: each member learns each row a random number of times, once on average.

    Oza and Russell (2001). The counts are Poisson, which is what a bootstrap sample tends to.

    >>> from workbench import Experiment
    >>> result = Experiment(stream="Hyperplane", learners=[OzaBag(size=5)], rows=5000).run()
    >>> result.learners[0].metrics["accuracy"] > 0.8
    True
    """

    multi_label: ClassVar[bool] = True

    base: Learner = param(HoeffdingTree(), "What each member is.")

    def _build(self, schema: Schema, seed: int) -> Model:
        return Bag(schema, recruit(partial(self.base.build, schema), self.size, seed), 1.0, seed)


class OzaBagASHT(Ensemble):
    """Bagging over trees of doubling sizes: small ones adapt quickly, large ones remember.

    Bifet, Holmes, Pfahringer, Kirkby and Gavaldà (2009).

    >>> from workbench import Experiment
    >>> result = Experiment(stream="Hyperplane", learners=[OzaBagASHT()], rows=5000).run()
    >>> result.learners[0].metrics["accuracy"] > 0.8
    True
    """

    base: Learner = param(HoeffdingTree(), "The tree. Its max_nodes is set for each member.")
    first_size: int = param(1, "The max_nodes of the first tree; each next doubles.", ge=1, le=1000)
    weighted: bool = param(False, "Weigh votes by the inverse square of the recent error.")

    def objection(self, schema: Schema) -> str | None:
        return needs_tree(self, "max_nodes", "OzaBag") or super().objection(schema)

    def _build(self, schema: Schema, seed: int) -> Model:
        limits = [min(self.first_size << m, 10**6) for m in range(self.size)]
        members = [
            Member(partial(self.base.replace(max_nodes=n).build, schema), derive(seed, "member", m))
            for m, n in enumerate(limits)
        ]
        return (_WeightedBag if self.weighted else Bag)(schema, members, 1.0, seed)


class Bag(Committee):
    def __init__(self, schema: Schema, members: Sequence[Member], rate: float, seed: int) -> None:
        super().__init__(schema, members)
        self.resamplers = [Resampler(rate, seed, m) for m in range(len(members))]

    def _step(self, block: Block) -> Floats:
        return self._count(self._teach(block))

    def _teach(self, block: Block) -> Floats:
        learnable = block.learnable
        rows = int(np.count_nonzero(learnable))

        def teach(m: int) -> Floats:
            self.members[m].age += rows
            return self.members[m].model.test_then_train(self.resamplers[m](block, learnable))

        return self._ask(teach, block)


class _WeightedBag(Bag):
    def __init__(self, schema: Schema, members: Sequence[Member], rate: float, seed: int) -> None:
        super().__init__(schema, members, rate, seed)
        self.errors = np.ones(len(members))

    def _step(self, block: Block) -> Floats:
        votes = self._teach(block)
        history = np.empty(votes.shape[:2])
        _weigh_by_error(self.errors, self.weights, votes, block.y, history)
        return blend(votes, history)


@kernel
def _weigh_by_error(
    errors: Floats, weights: Floats, votes: Floats, y: Ints, history: Floats
) -> None:
    for m in range(len(errors)):
        for i in range(len(y)):
            history[m, i] = weights[m]
            if y[i] >= 0:
                errors[m] += _ERROR_FADING * ((favourite(votes[m, i]) != y[i]) - errors[m])
                weights[m] = max(errors[m], _LEAST_ERROR) ** -2
