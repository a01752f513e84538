"""Methods whose classes are label sets: label powerset, Pruned Sets, class-incremental."""

import math
from typing import Literal

import numpy as np

from workbench.algorithms.bayes.naive_bayes import NaiveBayes
from workbench.algorithms.multilabel.label_sets import SetClasses, as_sets, set_name
from workbench.algorithms.multilabel.transform import (
    LOGISTIC,
    Transformation,
    batches,
    with_classes,
)
from workbench.algorithms.scores import favourite
from workbench.core.arrays import Array, Floats, Ints
from workbench.core.block import UNLABELLED, Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.labels import Decision, LabelModel, decide
from workbench.core.learner import Learner, Model
from workbench.core.schema import MAX_CLASSES, Schema
from workbench.core.views import TableView


class SetLearner(Transformation):
    """A learner whose classes are label sets."""

    base: Learner = param(NaiveBayes(), "What learns the sets as classes.")
    max_sets: int = param(100, "The most sets that can become classes.", ge=2, le=MAX_CLASSES)

    def _scores(self, labels: int) -> int:
        return min(self.max_sets, 2**labels)

    def objection(self, schema: Schema) -> str | None:
        classes = _numbered(schema, self._scores(len(schema.labels)))
        return super().objection(schema) or self.base.objection(classes)


class LabelPowerset(SetLearner):
    """Makes each label set a class, and predicts the most probable set.

    Once `max_sets` are in use, a row with a new set teaches its largest known subset.

    >>> from workbench import Experiment
    >>> result = Experiment(stream="MultiLabelGenerator", learners=LabelPowerset, rows=3000).run()
    >>> result.learners[0].metrics["micro_f1"] > 0.5
    True
    """

    base: Learner = param(LOGISTIC, "What learns the sets as classes.")

    def _build(self, schema: Schema, seed: int) -> Model:
        classes = SetClasses(schema.n_outputs, self._scores(schema.n_outputs), "A", 1)
        model = _SetModel(schema, self.base, seed, classes, "set")
        model.bar = 0.0
        return model


class PrunedSets(SetLearner):
    """A label powerset over the frequent sets only. A rare set teaches its frequent subsets.

    The sets are chosen from a first buffer of rows, during which a label powerset predicts. Read,
    Pfahringer and Holmes, "Multi-label classification using ensembles of pruned sets", 2008.
    """

    buffer: int = param(1_000, "Rows from which the sets are chosen.", ge=1, le=1_000_000)
    p: int = param(1, "A set is frequent when seen more often than this.", ge=0, le=1_000_000)
    strategy: Literal["A", "B"] = param(
        "A", "A keeps a rare set's b largest frequent subsets; B keeps all with more than b labels."
    )
    b: int = param(1, "The strategy's number.", ge=0, le=1_000)
    scores: Literal["sum", "winner"] = param(
        "sum",
        "A label's score: the summed probability of the sets that hold it; or, if the winning set "
        "has probability q, q for its labels and 1 − q for the others.",
        rare=True,
    )

    def _build(self, schema: Schema, seed: int) -> Model:
        return _PrunedModel(schema, self, seed)


class ClassIncremental(PrunedSets):
    """Pruned Sets that adds a set as a new class once it has become frequent.

    After Shi, Wen, Xue and Cai (2014). A set is promoted when its count passes that which the
    rarest class had at the start.
    """

    buffer: int = param(200, "Rows from which the first sets are chosen.", ge=1, le=1_000_000)


def _numbered(schema: Schema, classes: int) -> Schema:
    return with_classes(schema, [f"set {code + 1}" for code in range(max(classes, 2))])


class _SetModel(LabelModel):
    """`reading` says how the classes' probabilities become a decision."""

    def __init__(
        self, schema: Schema, base: Learner, seed: int, classes: SetClasses, reading: str
    ) -> None:
        super().__init__(schema)
        self.classes, self.reading = classes, reading
        self.model = base.build(_numbered(schema, classes.capacity), seed)
        self.bar = math.inf  # a set whose weight passes it becomes a class

    def _lessons(self, block: Block, counting: bool) -> tuple[Block, Ints, Ints]:
        """A copy of each row for each class that it teaches, or an unlabelled one.

        Also, for each row: where its first copy is, and how many classes there were before it.
        """
        classes, codes, known = self.classes, self.classes.codes, []
        # Lists of plain numbers: a tuple for each row would keep the garbage collector busy.
        y: list[int] = []
        shares: list[float] = []
        firsts: list[int] = []
        weights = (block.w * block.learnable).tolist()
        for one, unknown, w in zip(
            as_sets(block.y > 0), as_sets(block.y < 0), weights, strict=True
        ):
            known.append(len(codes))
            firsts.append(len(y))
            if w and counting and classes.counts.add(one, w) > self.bar and one not in codes:
                classes.admit(one)
            if w and not unknown and one in codes:
                y.append(codes[one])
                shares.append(1.0)
                continue
            for code, share in (w and classes.lesson(one, unknown)) or [(UNLABELLED, 1.0)]:
                y.append(code)
                shares.append(share)
        starts = np.array(firsts)
        if len(y) > len(block):
            block = block.take(np.arange(len(block)).repeat(np.diff(starts, append=len(y))))
        return Block(block.X, np.array(y), block.w * shares, block.ids), starts, np.array(known)

    def _decide(self, block: Block, train: bool) -> Decision:
        if train:
            rows, firsts, known = self._lessons(block, True)
            chances = self.model.test_then_train(rows)
            self.events += self.model.take_events()
        else:
            chances = self.model.predict(Block.plain(block.X, np.full(len(block), UNLABELLED)))
            firsts, known = np.arange(len(block)), np.full(len(block), len(self.classes.codes))
        scores, sets = Decision.empty(len(block), self.schema.n_outputs)
        winner = self.reading == "winner"
        _read(chances, firsts, known, self.classes.matrix, winner, scores, sets)
        return Decision.of(scores) if self.reading == "sum" else Decision(scores, sets)

    def counters(self) -> dict[str, float]:
        return {"label_sets": len(self.classes.codes)}

    def describe(self) -> list[TableView]:
        sets, weights = self.classes.codes, self.classes.counts.weights
        names = tuple(set_name(one, self.schema.labels) for one in sets)
        values = np.array([weights.get(one, 0.0) for one in sets]).reshape(-1, 1)
        return [TableView("Label sets that are classes", names, ("Weight",), values)]


class _PrunedModel(LabelModel):
    """`current` predicts: a stand-in while the buffer fills, and then the pruned sets."""

    def __init__(self, schema: Schema, learner: PrunedSets, seed: int) -> None:
        super().__init__(schema)
        self.learner, self.seed = learner, seed
        self.buffer: list[Block] = []
        self.lacking = learner.buffer
        stand_in = LabelPowerset(base=learner.base, max_sets=learner.max_sets)
        self.current = stand_in.build(schema, seed)

    def _decide(self, block: Block, train: bool) -> Decision:
        parts = []
        for rows in batches(block, train, lambda: self.lacking or len(block)):
            piece = block[rows]
            parts.append(decide(self.current, piece, train))
            if train and self.lacking and piece.learnable.any():
                self.buffer.append(piece[piece.learnable])
                self.lacking -= len(self.buffer[-1])
                if not self.lacking:
                    self._choose_sets(Block.join(self.buffer))
            self.events += self.current.take_events()
        return Decision.join(parts)

    def _choose_sets(self, buffer: Block) -> None:
        learner, labels = self.learner, self.schema.n_outputs
        classes = SetClasses(labels, learner._scores(labels), learner.strategy, learner.b)
        for one, w in zip(as_sets(buffer.y > 0), buffer.w.tolist(), strict=True):
            classes.counts.add(one, w)
        weights = classes.counts.weights
        ranked = classes.counts.top(classes.capacity)
        frequent = [one for one in ranked if weights[one] > learner.p] or ranked
        grows = isinstance(learner, ClassIncremental)
        classes.capacity = classes.capacity if grows else len(frequent)
        for one in frequent:
            classes.admit(one)
        model = _SetModel(self.schema, learner.base, self.seed, classes, learner.scores)
        model.model.learn(model._lessons(buffer, False)[0])
        model.model.take_events()  # of rows that are past
        model.bar = weights[frequent[-1]] if grows else math.inf
        self.current, self.buffer = model, []

    def counters(self) -> dict[str, float]:
        return self.current.counters()

    def describe(self) -> list[TableView]:
        return self.current.describe()


@kernel
def _read(
    chances: Floats,
    firsts: Ints,
    known: Ints,
    matrix: Array,
    winner: bool,
    scores: Floats,
    sets: Array,
) -> None:
    for i in range(len(scores)):
        if known[i] == 0:
            continue
        p, total = chances[firsts[i], : known[i]], 1e-300
        best = favourite(p)
        for c in range(len(p)):
            total += p[c]
            if p[c] > 1e-200 and not winner:
                for j in range(scores.shape[1]):
                    scores[i, j] += p[c] * matrix[c, j]
        for j in range(scores.shape[1]):
            sets[i, j] = matrix[best, j] > 0
            scores[i, j] /= total
            if winner:
                scores[i, j] = p[best] / total if sets[i, j] else 1 - p[best] / total
