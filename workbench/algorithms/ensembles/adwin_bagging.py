"""Bagging that replaces its worst member whenever a member's error rises."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

import numpy as np

from workbench.algorithms.drift import adwin
from workbench.algorithms.ensembles.bagging import Bag
from workbench.algorithms.ensembles.committee import Ensemble, recruit
from workbench.algorithms.ensembles.hindsight import before_and_after
from workbench.algorithms.ensembles.members import Member, mistakes
from workbench.algorithms.ensembles.resampling import MAX_RATE
from workbench.algorithms.trees.hoeffding_tree import HoeffdingTree
from workbench.core.arrays import Floats
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.learner import Learner, Model
from workbench.core.schema import Schema


class _Watched(Ensemble):
    multi_label: ClassVar[bool] = True

    base: Learner = param(HoeffdingTree(), "What each member is.")
    delta: float = param(0.002, "ADWIN's confidence; smaller means fewer resets.", gt=0, lt=1)

    def _bag(self, schema: Schema, seed: int, rate: float) -> Model:
        members = recruit(partial(self.base.build, schema), self.size, seed)
        return _WatchedBag(schema, members, rate, seed, self.delta)


class OzaBagADWIN(_Watched):
    """Online bagging that replaces its worst member when ADWIN finds a rise in any one's errors.

    Bifet, Holmes, Pfahringer, Kirkby and Gavaldà (2009).

    >>> from workbench import Experiment
    >>> result = Experiment(stream="Hyperplane", learners=[OzaBagADWIN()], rows=40_000).run()
    >>> result.learners[0].metrics["resets"] > 0
    True
    """

    def _build(self, schema: Schema, seed: int) -> Model:
        return self._bag(schema, seed, 1.0)


class LeveragingBag(_Watched):
    """ADWIN bagging with heavier resampling, so that members grow sooner and differ more.

    Bifet, Holmes and Pfahringer (2010).

    >>> from workbench import Experiment
    >>> result = Experiment(stream="Hyperplane", learners=[LeveragingBag()], rows=5000).run()
    >>> result.learners[0].metrics["accuracy"] > 0.8
    True
    """

    rate: float = param(6.0, "How often a member learns a row, on average.", ge=0.01, le=MAX_RATE)

    def _build(self, schema: Schema, seed: int) -> Model:
        return self._bag(schema, seed, self.rate)


class _WatchedBag(Bag):
    def __init__(
        self, schema: Schema, members: Sequence[Member], rate: float, seed: int, delta: float
    ) -> None:
        super().__init__(schema, members, rate, seed)
        self.delta = delta
        self.windows = np.zeros((len(members), adwin.WINDOW_SIZE))

    def _step(self, block: Block) -> Floats:
        block = block[: self._stride()]
        learnable = block.learnable
        rows = np.flatnonzero(learnable)
        lessons = [resample(block, learnable) for resample in self.resamplers]
        errors = np.empty((len(self.members), len(rows)))

        def teach(m: int, start: int = 0, done: int = 0) -> Floats:
            lesson = lessons[m][start:] if start else lessons[m]
            # Judged after learning: before it, the newest member would always look the worst.
            outputs, learned = before_and_after(self.members[m].model, lesson)
            errors[m, done:] = mistakes(learned, lesson.y)[1]
            self.members[m].age += len(rows) - done
            return outputs

        votes = self._ask(teach, block)
        done, worst = _watch(self.windows, self.delta, errors, 0)
        while worst >= 0:
            row, member = int(rows[done - 1]), self.members[worst]
            member.replace(member.successor())
            self._note_reset(block.ids[row], worst)
            if row + 1 < len(block):
                votes[worst, row + 1 :] = teach(worst, row + 1, done)
            done, worst = _watch(self.windows, self.delta, errors, done)
        return self._count(votes)


@kernel
def _watch(windows: Floats, delta: float, errors: Floats, start: int) -> tuple[int, int]:
    """Feed errors until one rises. Returns the rows done, and the worst member then, or -1."""
    for i in range(start, errors.shape[1]):
        rose = False
        for m in range(len(windows)):
            rose |= adwin.update(windows[m], errors[m, i], delta) == adwin.ROSE
        if rose:
            worst = 0
            for m in range(len(windows)):
                if adwin.mean(windows[m]) > adwin.mean(windows[worst]):
                    worst = m
            adwin.clear(windows[worst])
            return i + 1, worst
    return errors.shape[1], -1
