"""The random radial basis function generator of Bifet and others (2009)."""

import math
from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.schema import MAX_CLASSES, Schema
from workbench.core.seeds import generator, row_generator
from workbench.core.stream import Drift, Reader
from workbench.streams.generators.base import (
    ConceptReader,
    Switching,
    add_label_noise,
    noise_param,
    variant_param,
)

_SLOTS = 8  # per centroid, in the table that speeds up choosing one


class RandomRBF(Switching):
    """Clouds of points around random centroids, which may move.

    Each centroid has a class, a weight and a spread. A row lies in a random direction from one,
    at a normally distributed distance (Bifet and others, 2009). Moving centroids bounce off the
    walls of the unit cube.

    >>> RandomRBF(classes=5, speed=0.001).open().take(3).X.shape
    (3, 10)
    """

    features: int = param(10, "The number of features.", ge=1, le=10_000)
    classes: int = param(2, "The number of classes.", ge=2, le=MAX_CLASSES)
    centroids: int = param(50, "The number of clouds.", ge=2, le=5_000)
    speed: float = param(0.0, "How far a centroid moves per row, such as 0.0001.", ge=0, le=1)
    noise: float = noise_param()
    variant: int = variant_param("other centroids")
    moving: int | None = param(None, "How many centroids move; by default all.", ge=0, rare=True)

    def open_concept(self, seed: int, index: int) -> Reader:
        return _Clouds(self, seed, self.variant + index)


class Centroids(NamedTuple):
    start: Floats
    velocity: Floats
    spread: Floats
    label: Ints
    upper: Floats  # a uniform draw picks the first centroid whose bound lies above it
    guide: Ints  # where that search can start, for evenly spaced draws
    moves: bool


class _Clouds(ConceptReader):
    def __init__(self, spec: RandomRBF, seed: int, concept: int) -> None:
        super().__init__(Schema.numeric(spec.features, spec.classes))
        random, count = generator(seed, "centroids", concept), spec.centroids
        start, heading = random.random((2, count, spec.features))
        heading -= 0.5
        velocity = heading * spec.speed / np.linalg.norm(heading, axis=1, keepdims=True)
        if spec.moving is not None:
            velocity[spec.moving :] = 0
        upper = np.cumsum(random.random(count))
        upper /= upper[-1]
        guide = upper.searchsorted(np.arange(count * _SLOTS) / (count * _SLOTS))
        label = np.resize(random.permutation(spec.classes), count)
        self.centroids = Centroids(
            start, velocity, random.random(count), label, upper, guide, bool(velocity.any())
        )
        self.noise, self.drawn = spec.noise, 0
        self.choices, self.directions, self.distances, self.spoiler = (
            row_generator(seed, use, concept) for use in ("choice", "inputs", "distance", "noise")
        )

    def draw(self, rows: int) -> tuple[Floats, Ints]:
        X, y = self.directions.random((rows, self.schema.n_features)), np.empty(rows, np.int64)
        choices, distances = self.choices.random(rows), self.distances.standard_normal(rows)
        _scatter(self.centroids, self.drawn, choices, distances, X, y)
        self.drawn += rows
        return X, add_label_noise(y, self.schema.n_outputs, self.noise, self.spoiler)

    def drifts(self, rows: int) -> list[Drift] | None:
        return None if self.centroids.moves else []  # a change that never rests has no start


@kernel(inline=True)
def _bounce(position: float) -> float:
    """Where a straight path is after its reflections between 0 and 1."""
    return abs(position - 2 * np.rint(position / 2))


@kernel
def _scatter(
    c: Centroids, first_row: int, choices: Floats, distances: Floats, X: Floats, y: Ints
) -> None:
    for i in range(len(X)):
        k = c.guide[int(choices[i] * len(c.guide))]
        while c.upper[k] < choices[i]:
            k += 1
        x, start, velocity = X[i], c.start[k], c.velocity[k]
        squares = 1e-300
        for j in range(len(x)):
            squares += (x[j] - 0.5) ** 2
        reach = distances[i] * c.spread[k] / math.sqrt(squares)
        for j in range(len(x)):
            centre = _bounce(start[j] + velocity[j] * (first_row + i)) if c.moves else start[j]
            x[j] = centre + (x[j] - 0.5) * reach
        y[i] = c.label[k]
