"""What every wrapper and ensemble is made of: a base learner, and models of it that come and go."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from workbench.algorithms.scores import favourite
from workbench.core.arrays import Array, Floats, Ints
from workbench.core.block import UNLABELLED, Block
from workbench.core.kernel import kernel
from workbench.core.learner import Learner, Model
from workbench.core.schema import Schema
from workbench.core.seeds import derive

Builder = Callable[[int], Model]  # a fresh model for a seed


class Wrapper(Learner):
    """A learner made of another. It fits the streams that its `base` fits."""

    wide: ClassVar[bool] = True
    base: Learner

    def objection(self, schema: Schema) -> str | None:
        return super().objection(schema) or self.base.objection(schema)


def needs_tree(ensemble: Wrapper, parameter: str, otherwise: str) -> str | None:
    """The objection of an ensemble that sets a tree's parameter to a base without it."""
    if parameter in type(ensemble.base).model_fields:
        return None
    return (
        f"{type(ensemble).__name__} needs a base with {parameter}, such as HoeffdingTree. "
        f"For {type(ensemble.base).__name__}, use {otherwise}."
    )


def with_schema(model: Model) -> list[Any]:
    """The views of a model whose features are not the stream's, marked as such."""
    return [
        replace(view, schema=model.schema) if getattr(view, "schema", False) is None else view
        for view in model.describe()
    ]


class Member:
    """A place for a model, with its record. Rows are counted only if they can be learned."""

    def __init__(self, build: Builder, seed: int) -> None:
        self.build, self.seed = build, seed
        self.model = build(seed)
        self.age = 0  # rows since the present model took over
        self.resets = 0
        self._last_age = 0

    def successor(self) -> Model:
        return self.build(derive(self.seed, "successor", self.resets))

    def replace(self, model: Model) -> None:
        self.model, self._last_age, self.age = model, self.age, 0
        self.resets += 1

    def stride(self) -> int:
        """How many rows to run ahead. Work past a reset is wasted, but so is each extra call."""
        return int(20 * math.sqrt(max(self.age, self._last_age, 100)))


def masked(block: Block) -> Block:
    """The block without labels on its weightless rows, so that `y` alone says what teaches."""
    if block.w.all():
        return block
    y = block.y.copy()
    y[block.w == 0] = UNLABELLED
    return block.with_targets(y)


def mistakes(outputs: Floats, y: Array) -> tuple[Ints, Floats]:
    """The positions of the labelled rows, and the error on each: 0 or 1, or its Hamming loss."""
    if y.ndim == 2:
        known = (y >= 0).sum(axis=1)
        rows = np.flatnonzero(known)
        return rows, (y == (outputs <= 0.5)).sum(axis=1)[rows] / known[rows]
    rows, errors = np.empty(len(y), np.int64), np.empty(len(y))
    count = _mistakes(outputs, y, rows, errors)
    return rows[:count], errors[:count]


@kernel
def _mistakes(outputs: Floats, y: Ints, rows: Ints, errors: Floats) -> int:
    count = 0
    for i in range(len(y)):
        if y[i] >= 0:
            rows[count], errors[count] = i, favourite(outputs[i]) != y[i]
            count += 1
    return count
