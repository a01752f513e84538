"""The contract of multi-label learners: a score per label, and a predicted set."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from workbench.core.arrays import Array, Bools, Floats
from workbench.core.block import Block
from workbench.core.learner import Learner, Model


class Decision(NamedTuple):
    """Rows by labels. The sets need not be the scores above one half."""

    scores: Floats
    sets: Bools

    @classmethod
    def of(cls, scores: Floats) -> Decision:
        return cls(scores, scores > 0.5)

    @classmethod
    def empty(cls, rows: int, labels: int) -> Decision:
        return cls(np.zeros((rows, labels)), np.zeros((rows, labels), np.bool_))

    @classmethod
    def join(cls, parts: Sequence[Decision]) -> Decision:
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))

    def put(self, rows: slice | Array, part: Decision) -> None:
        """Overwrite some rows."""
        self.scores[rows], self.sets[rows] = part


class LabelModel(Model):
    """A multi-label model that chooses its own sets. An unknown label is -1 in `block.y`."""

    @abstractmethod
    def _decide(self, block: Block, train: bool) -> Decision:
        """Predict each row from `block.X`; then learn it, if `train`. There is a row at least."""

    def decide(self, block: Block, train: bool = False) -> Decision:
        """Scores and sets: as `predict` gives the scores or, with `train`, `test_then_train`."""
        self._check_width(block)
        if not len(block):
            return Decision.empty(0, self.schema.n_outputs)
        if block.X_test is None:
            return self._decide(block, train)
        tested = block.with_inputs(block.X_test).unlabelled()
        if not train:
            return self._decide(tested, False)
        scores, sets = self._decide(block.test_before_train(), True)
        return Decision(scores[::2].copy(), sets[::2].copy())

    def predict(self, block: Block) -> Floats:
        return self.decide(block).scores

    def test_then_train(self, block: Block) -> Floats:
        return self.decide(block, True).scores

    def adopt_events(self, parts: Sequence[Model], names: Sequence[str]) -> None:
        """Report what inner models did, each under its name."""
        for part, name in zip(parts, names, strict=True):
            for event in part.take_events():
                detail = f"{name}: {event.detail}" if event.detail else name
                self.events.append(event._replace(detail=detail))


def decide(model: Model, block: Block, train: bool = False) -> Decision:
    """Any model's decision. One that only gives scores predicts the labels above one half."""
    if isinstance(model, LabelModel):
        return model.decide(block, train)
    return Decision.of(model.test_then_train(block) if train else model.predict(block))


class LabelLearner(Learner):
    """A description of a classifier for multi-label streams only."""

    single_label: ClassVar[bool] = False
    multi_label: ClassVar[bool] = True
