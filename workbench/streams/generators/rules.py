"""Small generators with a few fixed rules each: SEA, STAGGER, Sine and Mixed."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from workbench.core.arrays import Bools, Floats, Ints
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.schema import Feature, Schema
from workbench.core.stream import Reader
from workbench.streams.generators.base import Labelled, RuleReader, noise_param

SEA_THRESHOLDS = (8.0, 9.0, 7.0, 9.5)
NO_YES = ("no", "yes")


class SEA(Labelled):
    """Three numbers from 0 to 10, of which the sum of the first two decides the class.

    A row is of class 1 when that sum is above the function's threshold (Street and Kim, 2001).

    >>> SEA(function=3).open().truth(np.array([[3.0, 3.5, 9.0], [4.0, 3.5, 0.0]])).tolist()
    [0, 1]
    """

    functions: ClassVar[int] = 4
    function: int = param(1, "The threshold: 1 is 8, 2 is 9, 3 is 7 and 4 is 9.5.", ge=1, le=4)
    noise: float = noise_param(0.1)

    def open_concept(self, seed: int, index: int) -> Reader:
        return _Sum(Schema.numeric(3), seed, self.function_at(index), self.noise)


class _Sum(RuleReader):
    def inputs(self, rows: int) -> Floats:
        X = super().inputs(rows)
        X *= 10
        return X

    def truth(self, X: Floats) -> Ints:
        return (X[:, 0] + X[:, 1] > SEA_THRESHOLDS[self.concept - 1]).astype(np.int64)


class STAGGER(Labelled):
    """Objects with a size, a colour and a shape, labelled by a simple logical rule.

    From Schlimmer and Granger (1986).

    >>> STAGGER().open().schema.features[0]
    Feature(name='size', values=('small', 'medium', 'large'))
    """

    functions: ClassVar[int] = 3
    function: int = param(
        1, "The rule: 1 is small and red, 2 is green or a circle, 3 is not small.", ge=1, le=3
    )
    noise: float = noise_param()

    def open_concept(self, seed: int, index: int) -> Reader:
        features = (
            Feature("size", ("small", "medium", "large")),
            Feature("colour", ("red", "blue", "green")),
            Feature("shape", ("circle", "square", "triangle")),
        )
        return _Objects(Schema(features, NO_YES), seed, self.function_at(index), self.noise)


class _Objects(RuleReader):
    @cached_property
    def _classes(self) -> Ints:
        """By size, colour and shape."""
        return self.truth(np.indices((3, 3, 3), float).reshape(3, -1).T).reshape(3, 3, 3)

    def draw(self, rows: int) -> tuple[Floats, Ints]:
        X, y = self.inputs(rows), np.empty(rows, np.int64)
        _choose_objects(self._classes, X, y)
        return X, self.spoil(y)

    def truth(self, X: Floats) -> Ints:
        size, colour, shape = X.T
        if self.concept == 1:
            return ((size == 0) & (colour == 0)).astype(np.int64)
        return ((colour == 2) | (shape == 0) if self.concept == 2 else size > 0).astype(np.int64)


@kernel
def _choose_objects(classes: Ints, X: Floats, y: Ints) -> None:
    """Turn uniform draws into codes."""
    for i in range(len(X)):
        size, colour, shape = np.uint8(3 * X[i, 0]), np.uint8(3 * X[i, 1]), np.uint8(3 * X[i, 2])
        X[i, 0], X[i, 1], X[i, 2], y[i] = size, colour, shape, classes[size, colour, shape]


class Sine(Labelled):
    """Points above or below a sine curve.

    Functions 1 and 2 use the curve sin(x1), and 3 and 4 the curve 0.5 + 0.3 sin(3π x1). Class 1
    lies above it in functions 1 and 3, and below it in the others (Gama and others, 2004).

    >>> Sine(irrelevant=0).open().truth(np.array([[0.5, 0.9], [0.5, 0.1]])).tolist()
    [1, 0]
    """

    functions: ClassVar[int] = 4
    function: int = param(1, "The curve: 1 is gentle, 3 wavy; 2 and 4 reverse them.", ge=1, le=4)
    irrelevant: int = param(2, "Further features that say nothing.", ge=0, le=10_000)
    noise: float = noise_param()

    def open_concept(self, seed: int, index: int) -> Reader:
        schema = Schema.numeric(2 + self.irrelevant)
        return _Curve(schema, seed, self.function_at(index), self.noise)


class _Curve(RuleReader):
    def truth(self, X: Floats) -> Ints:
        x, y = X[:, 0], X[:, 1]
        below = y < _sine(x) if self.concept <= 2 else _below_wave(x, y)
        return (below ^ (self.concept % 2 == 1)).astype(np.int64)


class Mixed(Labelled):
    """Two yes-or-no features and two numbers, labelled by a vote of three conditions.

    The conditions are v, w, and y < 0.5 + 0.3 sin(3π x) (Gama and others, 2004).

    >>> Mixed().open().truth(np.array([[1, 1, 0.5, 0.9], [1, 0, 0.5, 0.9]])).tolist()
    [0, 1]
    """

    functions: ClassVar[int] = 2
    function: int = param(1, "1 gives class 0 when two conditions hold; 2 reverses it.", ge=1, le=2)
    noise: float = noise_param()

    def open_concept(self, seed: int, index: int) -> Reader:
        features = (Feature("v", NO_YES), Feature("w", NO_YES), Feature("x"), Feature("y"))
        return _Vote(Schema(features, ("0", "1")), seed, self.function_at(index), self.noise)


class _Vote(RuleReader):
    def inputs(self, rows: int) -> Floats:
        X = super().inputs(rows)
        for column in X.T[:2]:
            np.rint(column, out=column)
        return X

    def truth(self, X: Floats) -> Ints:
        carried = X[:, 0] + X[:, 1] + _below_wave(X[:, 2], X[:, 3]) >= 2
        return (carried ^ (self.concept == 1)).astype(np.int64)


def _sine(x: Floats) -> Floats:
    return np.sin(x.astype(np.float32))  # ten times as fast, and right to seven digits


def _below_wave(x: Floats, y: Floats) -> Bools:
    return y < 0.5 + 0.3 * _sine(3 * np.pi * x)
