"""Dynamic weighted majority, after Kolter and Maloof (2007)."""

from functools import partial

import numpy as np

from workbench.algorithms.bayes.naive_bayes import NaiveBayes
from workbench.algorithms.ensembles.committee import Committee, Ensemble, recruit
from workbench.algorithms.ensembles.members import Member
from workbench.algorithms.scores import favourite
from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.learner import Learner, Model
from workbench.core.schema import Schema
from workbench.core.seeds import derive


class DynamicWeightedMajority(Ensemble):
    """Cuts the weight of members that err, drops the weakest, and adds one when the vote errs.

    It does so at one row in every `period`; all members learn every row (Kolter and Maloof, 2007).

    >>> from workbench import Experiment
    >>> result = Experiment(stream="Hyperplane", learners=DynamicWeightedMajority).run()
    >>> result.learners[0].metrics["accuracy"] > 0.85
    True
    """

    base: Learner = param(NaiveBayes(), "What each member is.")
    period: int = param(50, "Rows between changes to weights and members.", ge=1, le=10**9)
    penalty: float = param(0.5, "The factor on the weight of a member that errs.", ge=1e-6, le=1)
    threshold: float = param(0.01, "Drop members below this share of the top weight.", ge=0, le=1)

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Majority(schema, self, seed)


class _Majority(Committee):
    """A place of weight 0 is free."""

    def __init__(self, schema: Schema, spec: DynamicWeightedMajority, seed: int) -> None:
        self.build, self.seed = partial(spec.base.build, schema), seed
        super().__init__(schema, recruit(self.build, 1, seed))
        self.weights = np.eye(1, spec.size)[0]
        self.settings = (spec.period, spec.penalty, spec.threshold)
        self.since_review = np.zeros(1, np.int64)
        self.rows = 0  # learned so far
        self.births = np.zeros(spec.size, np.int64)

    def _count(self, votes: Floats) -> Floats:
        out = np.zeros(votes.shape[1:])
        self._tally(votes, np.full(len(out), -1, np.int64), 0, out)
        return out

    def _tally(self, votes: Floats, y: Ints, start: int, out: Floats) -> int:
        scores = np.empty(self.schema.n_outputs)
        return _tally(self.weights, self.since_review, self.settings, votes, y, start, scores, out)

    def _step(self, block: Block) -> Floats:
        block = block[: 12 * self.settings[0] + 100]
        seated = np.flatnonzero(self.weights).tolist()
        votes = self._ask(lambda m: self.members[m].model.test_then_train(block), block, seated)
        counts = self.rows + np.cumsum(block.y >= 0)
        out = np.zeros(votes.shape[1:])
        row = self._tally(votes, block.y, 0, out)
        while row >= 0:
            m = int(self.weights.argmin())
            if m == len(self.members):
                self.members.append(Member(self.build, derive(self.seed, "member", m)))
            else:
                self.members[m].replace(self.members[m].successor())
            self.weights[m], self.births[m] = 1.0, counts[row]
            votes[m, row:] = self.members[m].model.test_then_train(block[row:])
            row = self._tally(votes, block.y, row + 1, out)
        self.rows = int(counts[-1])
        for member, weight, birth in zip(self.members, self.weights, self.births, strict=False):
            member.age = self.rows - int(birth) if weight else 0
        return out


@kernel(inline=True)
def _vote(weights: Floats, votes: Floats, i: int, scores: Floats) -> None:
    """Add to each class the share of the weight whose members choose it."""
    total = 0.0
    for m in range(len(weights)):
        if weights[m] > 0:
            scores[favourite(votes[m, i])] += weights[m]
            total += weights[m]
    for c in range(len(scores)):
        scores[c] /= total


@kernel
def _tally(
    weights: Floats,
    since_review: Ints,
    settings: tuple[int, float, float],
    votes: Floats,
    y: Ints,
    start: int,
    scores: Floats,
    out: Floats,
) -> int:
    """Vote on rows from `start`. Returns the first that calls for a new member, or -1."""
    period, penalty, threshold = settings
    for i in range(start, len(y)):
        _vote(weights, votes, i, out[i])
        since_review[0] += y[i] >= 0
        if since_review[0] < period:
            continue
        since_review[0], top = 0, 0.0
        for m in range(len(weights)):
            if weights[m] > 0 and favourite(votes[m, i]) != y[i]:
                weights[m] *= penalty
            top = max(top, weights[m])
        for c in range(len(scores)):
            scores[c] = 0.0
        _vote(weights, votes, i, scores)
        for m in range(len(weights)):
            weights[m] = weights[m] / top if weights[m] / top >= threshold else 0.0
        if favourite(scores) != y[i]:
            return i
    return -1
