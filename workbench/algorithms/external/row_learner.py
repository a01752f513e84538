"""The shortest way to a learner of one's own: three methods that see a row at a time."""

import inspect
from abc import abstractmethod
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import BaseModel

from workbench.core.arrays import Floats
from workbench.core.block import Block
from workbench.core.errors import WorkbenchError
from workbench.core.learner import Learner, Model, OnePassModel
from workbench.core.plugins import fault
from workbench.core.schema import Schema
from workbench.core.seeds import generator


class RowLearner(Learner):
    """A base for a learner in plain Python.

    Declare parameters with `param`. Each model is a copy of the learner, on which `start` is called
    first; that copy may keep anything on `self`, and has `self.random`, a seeded NumPy generator.
    """

    def start(self, schema: Schema) -> None:
        """Set up the state of a model that has learned nothing."""

    @abstractmethod
    def predict_one(self, x: Floats) -> Any:
        """A class code, a score of at least 0 for each class, or None for no idea."""

    @abstractmethod
    def learn_one(self, x: Floats, y: int, weight: float) -> None:
        """Learn a row. In `x`, nominal values are codes and missing ones NaN."""

    def describe(self) -> list[Any]:
        """Views from `workbench.core.views`, for the inspector."""
        return []

    def __setattr__(self, name: str, value: Any) -> None:
        if "random" in self.__dict__:  # a model's own copy
            object.__setattr__(self, name, value)
        else:
            super().__setattr__(name, value)

    def __deepcopy__(self, memo: Any = None) -> Self:
        return BaseModel.__deepcopy__(self, memo)  # unlike other components, it may hold state

    def _build(self, schema: Schema, seed: int) -> Model:
        worker = self.model_copy(deep=True)
        worker.__dict__["random"] = generator(seed, "learner")
        return _ByRow(schema, worker)


class _ByRow(OnePassModel):
    def __init__(self, schema: Schema, worker: RowLearner) -> None:
        super().__init__(schema)
        self.worker = worker
        self.state = worker.__dict__  # so that `size` finds its arrays
        self._call(worker.start, schema)

    def _call(self, method: Any, *args: Any) -> Any:
        try:
            return method(*args)
        except Exception as error:
            code = getattr(inspect.unwrap(method), "__code__", None)
            filename = code.co_filename if code else ""
            raise WorkbenchError(f"{Path(filename).name}, {fault(error, filename)}") from error

    def _pass(self, block: Block, out: Floats, train: bool) -> None:
        predict, learn = self.worker.predict_one, self.worker.learn_one
        # Copies: the user's code may change or keep its rows, and other learners share the block.
        tested, y, w = block.test_inputs, block.y.tolist(), block.w.tolist()
        out[:] = 0
        for i in range(len(block)):
            if len(out):
                self._record(self._call(predict, tested[i].copy()), out[i])
            if train and y[i] >= 0 and w[i] > 0:
                self._call(learn, block.X[i].copy(), y[i], w[i])
        if not (valid := np.isfinite(out) & (out >= 0)).all():
            raise self._refusal(out[~valid.all(axis=1)][0].tolist())
        out[out.sum(axis=1) == 0] = 1
        out /= out.sum(axis=1, keepdims=True)

    def _record(self, answer: Any, scores: Floats) -> None:
        try:
            if isinstance(answer, int | np.integer | np.bool_) and answer >= 0:
                scores[int(answer)] = 1
            elif isinstance(answer, dict) and min(answer, default=0) >= 0:
                for code, score in answer.items():
                    scores[code] = score
            elif answer is not None:
                scores[:] = np.reshape(answer, len(scores))
        except IndexError, ValueError, TypeError:
            raise self._refusal(answer) from None

    def _refusal(self, answer: Any) -> WorkbenchError:
        classes = self.schema.n_outputs
        return WorkbenchError(
            f"predict_one must return a class from 0 to {classes - 1}, {classes} finite scores of "
            f"at least 0, or None. It returned {answer!r:.80}."
        )

    def describe(self) -> list[Any]:
        return self._call(self.worker.describe)
