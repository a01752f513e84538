"""Generators in two dimensions, made for watching a decision boundary move."""

from abc import abstractmethod
from typing import Self

import numpy as np
from pydantic import model_validator

from workbench.core.arrays import Floats, Ints
from workbench.core.component import param
from workbench.core.schema import Schema
from workbench.core.seeds import row_generator
from workbench.core.stream import Drift, Reader
from workbench.streams.drift.timeline import MAX_ROWS, Timeline
from workbench.streams.generators.base import Generator, RuleReader, check_width, noise_param

ORBIT = 0.25  # the radius of the path on which circles and blobs travel


class Turning(Generator):
    """A picture on the unit square that rests, turns smoothly about the centre, and rests again."""

    period: int = param(20_000, "Rows from one turn to the next.", ge=1, le=MAX_ROWS)
    width: int = param(4_000, "Rows that a turn takes; 0 is abrupt.", ge=0, le=MAX_ROWS)
    turn: float = param(60.0, "Degrees of each turn; 0 for no drift.", ge=-360, le=360)
    noise: float = noise_param(0.02)
    variant: int = param(0, "How many turns it has made at the start.", ge=0, le=10**6, rare=True)

    @model_validator(mode="after")
    def _turn_fits(self) -> Self:
        check_width(self.width, self.period)
        return self

    @abstractmethod
    def paint(self, points: Floats) -> Ints:
        """The classes of points in the unturned picture, whose centre is (0, 0)."""

    def n_classes(self) -> int:
        return 2

    def scatter(self, rows: int, random: np.random.Generator) -> tuple[Floats, Ints] | None:
        """Points of the unturned picture with their classes; None to fill the square evenly."""
        return None

    def open_concept(self, seed: int, index: int) -> Reader:
        return _Picture(self, seed, self.variant + index, moves=False)

    def open(self, seed: int = 1) -> Reader:
        return _Picture(self, seed, self.variant, moves=self.turn != 0)


class RotatingLine(Turning):
    """Two features split by a straight line that turns: the simplest moving boundary.

    >>> RotatingLine().open().drifts(30_000)
    [Drift(start=20000, end=24000, concept='B')]
    """

    def paint(self, points: Floats) -> Ints:
        return (points[:, 1] > 0).astype(np.int64)


class MovingCircle(Turning):
    """Two features, with one class inside a circle that travels round the square.

    >>> MovingCircle().open().truth(np.array([[0.75, 0.5], [0.25, 0.5]])).tolist()
    [1, 0]
    """

    radius: float = param(0.25, "The circle's radius; the square's side is 1.", gt=0, le=0.75)

    def paint(self, points: Floats) -> Ints:
        return ((points[:, 0] - ORBIT) ** 2 + points[:, 1] ** 2 < self.radius**2).astype(np.int64)


class Checkerboard(Turning):
    """Two features on a checkerboard that turns: no straight line separates the classes.

    After the rotating checkerboard of Elwell and Polikar (2011).

    >>> Checkerboard().open().truth(np.array([[0.5, 0.5], [0.5, 0.9]])).tolist()
    [0, 1]
    """

    turn: float = param(30.0, "Degrees of each turn; 0 for no drift.", ge=-360, le=360)
    squares: int = param(3, "Squares along each side.", ge=2, le=100)

    def paint(self, points: Floats) -> Ints:
        column, row = np.floor((points + 0.5) * self.squares).astype(np.int64).T
        return (column + row) & 1


class MovingBlobs(Turning):
    """Two features, with a round cloud per class; the clouds chase each other in a ring.

    The inputs move with the boundary. The true class of a point is that of the nearest centre.

    >>> MovingBlobs().open().truth(np.array([[0.8, 0.5], [0.4, 0.8]])).tolist()
    [0, 1]
    """

    noise: float = noise_param()
    classes: int = param(3, "The number of clouds.", ge=2, le=26)
    spread: float = param(0.1, "The standard deviation of a cloud.", gt=0, le=1)

    def n_classes(self) -> int:
        return self.classes

    def paint(self, points: Floats) -> Ints:
        laps = np.arctan2(points[:, 1], points[:, 0]) / (2 * np.pi)
        return np.rint(laps * self.classes).astype(np.int64) % self.classes

    def scatter(self, rows: int, random: np.random.Generator) -> tuple[Floats, Ints]:
        draws = random.standard_normal((rows, 4))
        # The direction of a round normal draw is uniform, so it picks the classes evenly.
        y = self.paint(draws[:, 2:])
        angles = 2 * np.pi * np.arange(self.classes) / self.classes
        centres = ORBIT * np.column_stack([np.cos(angles), np.sin(angles)])
        return centres.take(y, axis=0) + self.spread * draws[:, :2], y


class _Picture(RuleReader):
    def __init__(self, spec: Turning, seed: int, concept: int, moves: bool) -> None:
        super().__init__(Schema.numeric(2, spec.n_classes()), seed, concept, spec.noise)
        self.spec, self.moves = spec, moves
        self.timeline = Timeline.cycle(None if moves else 1, spec.period, spec.width)
        self.clouds = row_generator(seed, "clouds", concept)
        self.drawn = 0

    def _angles(self, first: int, rows: int) -> Floats:
        """The picture's angle at so many rows, or one angle if it rests throughout."""
        period, width = self.spec.period, self.spec.width
        turns = np.zeros(1)
        if self.moves:
            rests = width <= first % period <= period - rows
            lap, offset = np.divmod(np.arange(first, first + (1 if rests else rows)), period)
            turns = np.maximum(lap - 1 + np.minimum((offset + 1) / (width + 1), 1), 0)
        return np.radians((self.concept + turns) * self.spec.turn)

    def draw(self, rows: int) -> tuple[Floats, Ints]:
        angles = self._angles(self.drawn, rows)
        self.drawn += rows
        if scattered := self.spec.scatter(rows, self.clouds):
            return _turned(scattered[0], angles) + 0.5, self.spoil(scattered[1])
        X = self.inputs(rows)
        return X, self.spoil(self.spec.paint(_turned(X - 0.5, -angles)))

    def truth(self, X: Floats) -> Ints:
        return self.spec.paint(_turned(X - 0.5, -self._angles(max(self.drawn - 1, 0), 1)))

    def drifts(self, rows: int) -> list[Drift]:
        return self.timeline.drifts(rows)


def _turned(points: Floats, angles: Floats) -> Floats:
    (x, y), cos, sin = points.T, np.cos(angles), np.sin(angles)
    return np.column_stack([x * cos - y * sin, x * sin + y * cos])
