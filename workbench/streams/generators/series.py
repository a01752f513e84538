"""Synthetic time series. Each row is a whole series, z-normalised."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.component import param
from workbench.core.schema import Feature, Schema
from workbench.core.seeds import generator
from workbench.core.stream import Reader
from workbench.streams.generators.base import ConceptReader, Generator, add_label_noise


def _whole(draws: Floats, low: Floats | int, high: Floats | int) -> Floats:
    """Uniform draws as whole numbers from `low` to `high`, both included."""
    return low + np.floor(draws * (high - low + 1))


class _Series(Generator):
    """Later concepts give each shape the name of the next."""

    length: ClassVar[int]
    classes: ClassVar[tuple[str, ...]]

    noise: float = param(0.0, "The share of series with the wrong class.", ge=0, le=1)

    @abstractmethod
    def shapes(self, y: Ints, u: Floats, random: np.random.Generator) -> Floats:
        """A series for each class in the column `y`. `u` holds four columns of uniform draws."""

    def open_concept(self, seed: int, index: int) -> Reader:
        return _SeriesReader(self, seed, index)


class _SeriesReader(ConceptReader):
    def __init__(self, source: _Series, seed: int, index: int) -> None:
        features = tuple(Feature(f"t{t + 1}") for t in range(source.length))
        super().__init__(Schema(features, source.classes))
        self.source, self.index = source, index
        self.choices, self.points, self.mistakes = (
            generator(seed, type(source).__name__, index, purpose)
            for purpose in ("choices", "points", "noise")
        )

    def draw(self, rows: int) -> tuple[Floats, Ints]:
        classes, draws = self.schema.n_outputs, self.choices.random((rows, 5))
        y = (draws[:, 0] * classes).astype(np.int64)
        X = self.source.shapes(y[:, None], draws.T[1:, :, None], self.points)
        X = (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True)
        y = (y + self.index) % classes
        return X, add_label_noise(y, classes, self.source.noise, self.mistakes)


class CBF(_Series):
    """Time series of 128 points: a cylinder, a bell or a funnel in noise.

    Saito, "Local feature extraction and its applications using a library of bases", 1994.

    >>> CBF().open().take(5).X.shape
    (5, 128)
    """

    length: ClassVar[int] = 128
    classes: ClassVar[tuple[str, ...]] = ("cylinder", "bell", "funnel")

    def shapes(self, y: Ints, u: Floats, random: np.random.Generator) -> Floats:
        normal = random.standard_normal((len(y), 1 + self.length))
        start, width = _whole(u[0], 16, 32), _whole(u[1], 32, 96)
        along = (np.arange(1, self.length + 1) - start) / width
        shape = np.select([y == 0, y == 1], [1.0, along], 1 - along)
        return (6 + normal[:, :1]) * shape * ((along >= 0) & (along <= 1)) + normal[:, 1:]


class SyntheticControl(_Series):
    """Time series of 60 points: control charts that are steady, cycle, trend or shift.

    Alcock and Manolopoulos, "Time-series similarity queries employing a feature-based approach",
    1999.

    >>> SyntheticControl().open().take(5).X.shape
    (5, 60)
    """

    length: ClassVar[int] = 60
    classes: ClassVar[tuple[str, ...]] = (
        *("normal", "cyclic", "rising", "falling", "shift up", "shift down"),
    )

    def shapes(self, y: Ints, u: Floats, random: np.random.Generator) -> Floats:
        t = np.arange(1, self.length + 1)
        cycle = (10 + 5 * u[0]) * np.sin(2 * np.pi * t / (10 + 5 * u[1]))
        trend = (0.2 + 0.3 * u[0]) * t
        shift = (7.5 + 12.5 * u[0]) * (t >= _whole(u[1], 20, 40))
        pattern = np.select([y == c for c in range(1, 6)], [cycle, trend, -trend, shift, -shift])
        return 30 + 2 * random.uniform(-3, 3, (len(y), self.length)) + pattern


class TwoPatterns(_Series):
    """Time series of 128 points: two steps in noise, each up or down. Their order is the class.

    Geurts, "Pattern extraction for time series classification", 2001.

    >>> TwoPatterns().open().take(5).X.shape
    (5, 128)
    """

    length: ClassVar[int] = 128
    classes: ClassVar[tuple[str, ...]] = ("down-down", "up-down", "down-up", "up-up")

    def shapes(self, y: Ints, u: Floats, random: np.random.Generator) -> Floats:
        X = random.standard_normal((len(y), self.length))
        widths = _whole(u[:2], 16, 32)
        before = np.sort(_whole(u[2:], 0, self.length - widths.sum(axis=0)), axis=0)
        starts = (before[0], before[1] + widths[0])
        for start, width, up in zip(starts, widths, (y % 2, y // 2), strict=True):
            along = (np.arange(self.length) - start) / width
            X = np.where((along >= 0) & (along < 1), np.where((along >= 0.5) == up, 5, -5), X)
        return X
