"""Online boosting, after Oza and Russell (2001)."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from workbench.algorithms.ensembles.committee import (
    LEAST_WEIGHT,
    Committee,
    Ensemble,
    blend,
    recruit,
)
from workbench.algorithms.ensembles.hindsight import before_and_after
from workbench.algorithms.ensembles.members import Member
from workbench.algorithms.ensembles.resampling import poisson
from workbench.algorithms.scores import favourite
from workbench.algorithms.trees.hoeffding_tree import HoeffdingTree
from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.learner import Learner, Model
from workbench.core.schema import Schema
from workbench.core.seeds import generator
from workbench.core.threads import share_out

SEEN, RIGHT, WRONG, WEIGHT = range(4)  # a member's record
_STAGE_ROWS = 1024


class OzaBoost(Ensemble):
    """Online boosting: each member learns most from the rows that those before it got wrong.

    Oza and Russell (2001). A member's vote grows with the log-odds of its being right.

    >>> from workbench import Experiment
    >>> result = Experiment(stream="Hyperplane", learners=[OzaBoost()], rows=5000).run()
    >>> result.learners[0].metrics["accuracy"] > 0.8
    True
    """

    base: Learner = param(HoeffdingTree(), "What each member is.")
    resample: bool = param(True, "Draw whole counts, instead of using exact weights.", rare=True)

    def _build(self, schema: Schema, seed: int) -> Model:
        members = recruit(partial(self.base.build, schema), self.size, seed)
        return _Boosted(schema, members, self.resample, seed)


class _Boosted(Committee):
    def __init__(self, schema: Schema, members: Sequence[Member], draw: bool, seed: int) -> None:
        super().__init__(schema, members)
        self.draw = draw
        self.randoms = [generator(seed, "resampling", m) for m in range(len(members))]
        self.records = np.zeros((len(members), 4))
        self.weights[:] = self.records[:, WEIGHT] = LEAST_WEIGHT

    def _step(self, block: Block) -> Floats:
        size = len(self.members)
        votes = np.empty((size, len(block), self.schema.n_outputs))
        history = np.empty((size, len(block)))
        rates = np.ones(len(block))
        spans = [slice(i, i + _STAGE_ROWS) for i in range(0, len(block), _STAGE_ROWS)]
        pieces = [(span, block[span], int(np.sum(block.y[span] >= 0))) for span in spans]

        def teach(job: tuple[int, int]) -> None:
            m, (span, piece, taught) = job[0], pieces[job[1]]
            w = np.zeros(len(piece))
            _draw(self.draw, self.randoms[m].random(taught), rates[span], piece.y, piece.w, w)
            votes[m, span], learned = before_and_after(self.members[m].model, piece.with_weights(w))
            _pass_on(self.records[m], learned, piece.y, piece.w, rates[span], history[m, span])
            self.members[m].age += taught

        # Each member waits for the one before it, so the cores work as on an assembly line.
        for beat in range(size + len(pieces) - 1):
            jobs = [(beat - k, k) for k in range(len(pieces)) if 0 <= beat - k < size]
            share_out(teach, jobs, len(block))
        self.weights[:] = self.records[:, WEIGHT]
        return blend(votes, history)


@kernel
def _draw(draw: bool, uniform: Floats, rates: Floats, y: Ints, w: Floats, out: Floats) -> None:
    drawn = 0
    for i in range(len(y)):
        if y[i] >= 0:
            out[i] = w[i] * (poisson(rates[i], uniform[drawn]) if draw else rates[i])
            drawn += 1


@kernel
def _pass_on(
    record: Floats, outputs: Floats, y: Ints, w: Floats, rates: Floats, history: Floats
) -> None:
    """Rescale the rates so that this member's mistakes make up half of what the next one sees."""
    for i in range(len(y)):
        history[i] = record[WEIGHT]
        if y[i] < 0:
            continue
        side = RIGHT if favourite(outputs[i]) == y[i] else WRONG
        record[SEEN] += w[i]
        record[side] += rates[i] * w[i]
        if record[side] > 0:
            rates[i] *= record[SEEN] / (2 * record[side])
        # Half a row on each side keeps the odds of a faultless member finite.
        odds = (record[RIGHT] + 0.5) / (record[WRONG] + 0.5)
        record[WEIGHT] = max(math.log(odds), LEAST_WEIGHT)
