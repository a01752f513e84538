"""The recent past of a model, from which it can be had as it was before a change."""

import copy
from collections import deque

from workbench.algorithms.notebook import Notebook
from workbench.core.arrays import Floats
from workbench.core.block import Block
from workbench.core.learner import Model

STRIDE = 2_048  # rows between copies of the model
COPIES = 3


class History:
    """A few copies of a model, each with the rows that it learned next and notes on them."""

    def __init__(self, model: Model) -> None:
        self._stretches: deque[tuple[Model, Notebook]] = deque(maxlen=COPIES)
        self.mark(model)

    @property
    def room(self) -> int:
        """The rows to add before the next `mark` is due."""
        return STRIDE - self._stretches[-1][1].rows

    def mark(self, model: Model) -> None:
        self._stretches.append((copy.deepcopy(model), Notebook()))

    def add(self, rows: Block, notes: Floats) -> None:
        self._stretches[-1][1].add(rows, notes)

    def read(self) -> tuple[Block, Floats]:
        whole = Notebook()
        for _, stretch in self._stretches:
            whole.extend(stretch)
        return whole.read()

    def rewind(self, position: int) -> Model:
        """The model as it was before this row of `read`. The history is of no use afterwards."""
        for model, stretch in self._stretches:
            if position < stretch.rows:
                if position:
                    model.learn(stretch.read()[0][:position])
                return model
            position -= stretch.rows
        raise IndexError(position)
