"""The hyperplane generator of Hulten, Spencer and Domingos (2001)."""

from typing import Self

import numpy as np
from pydantic import model_validator

from workbench.core.arrays import Floats, Ints
from workbench.core.component import param
from workbench.core.errors import ParameterError
from workbench.core.schema import Schema
from workbench.core.seeds import generator, row_generator
from workbench.core.stream import Drift, Reader
from workbench.streams.generators.base import (
    RuleReader,
    Switching,
    concepts_param,
    noise_param,
    variant_param,
)


class Hyperplane(Switching):
    """Points on either side of a plane that rotates, or gives way to others and comes back.

    Inputs x and weights a are uniform on [0, 1]; a row is positive when a·x is at least half the
    sum of a. With `concepts=1` and no `rotation`, nothing drifts.

    >>> Hyperplane(period=500).open().drifts(1200)
    [Drift(start=500, end=500, concept='B'), Drift(start=1000, end=1000, concept='C')]
    """

    concepts: int = concepts_param(3)
    features: int = param(10, "The number of features.", ge=2, le=10_000)
    noise: float = noise_param(0.05)
    variant: int = variant_param("other planes")
    rotation: float = param(0.0, "How far a rotating weight moves per row.", ge=0, le=1, rare=True)
    rotating: int = param(2, "How many weights rotate.", ge=0, le=10_000, rare=True)
    reversal: float = param(
        0.1, "The chance per row that a weight turns back.", ge=0, le=1, rare=True
    )

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.rotating > self.features:
            raise ParameterError(f"rotating must be at most {self.features}.", "rotating")
        return self

    def open_concept(self, seed: int, index: int) -> Reader:
        return _Plane(self, seed, self.variant + index)


class _Plane(RuleReader):
    def __init__(self, spec: Hyperplane, seed: int, index: int) -> None:
        super().__init__(Schema.numeric(spec.features), seed, index, spec.noise)
        self.spec = spec
        self.weights = generator(seed, "plane", index).random(spec.features)
        self.turns = row_generator(seed, "turns", index)
        moving = spec.rotating if spec.rotation else 0
        # Whole steps, so that rounding cannot depend on where a block ends.
        self.steps = np.zeros(moving, np.int64)
        self.directions = np.ones(moving, np.int64)

    def draw(self, rows: int) -> tuple[Floats, Ints]:
        X = self.inputs(rows)
        return X, self.spoil(self._side(X, self._walk(rows)))

    def drifts(self, rows: int) -> list[Drift] | None:
        return None if len(self.steps) else []  # a change that never rests has no start

    def truth(self, X: Floats) -> Ints:
        return self._side(X, self.steps)

    def _walk(self, rows: int) -> Ints:
        if not len(self.steps):
            return self.steps
        turned = self.turns.random((rows, len(self.steps))) < self.spec.reversal
        directions = self.directions * np.cumprod(np.where(turned, -1, 1), axis=0)
        steps = self.steps + np.cumsum(directions, axis=0)
        self.directions, self.steps = directions[-1], steps[-1]
        return steps

    def _side(self, X: Floats, steps: Ints) -> Ints:
        height = np.einsum("ij,j->i", X, self.weights) - self.weights.sum() / 2
        if moving := len(self.steps):
            height += ((X[:, :moving] - 0.5) * steps).sum(axis=1) * self.spec.rotation
        return (height >= 0).astype(np.int64)
