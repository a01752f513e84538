"""What generators share."""

from abc import abstractmethod

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.stream import Drift, Reader, Stream


class Generator(Stream):
    """An endless synthetic stream, drawn from a family of concepts over the same schema."""

    @abstractmethod
    def open_concept(self, seed: int, index: int) -> Reader:
        """The rows of one concept, without drift: 0 is the stream's first, 1 the next, ..."""

    def open(self, seed: int = 1) -> Reader:
        return self.open_concept(seed, 0)


class ConceptReader(Reader):
    """The endless rows of one concept."""

    @abstractmethod
    def draw(self, rows: int) -> tuple[Floats, Ints]:
        """Inputs and classes."""

    def _read(self, rows: int) -> Block:
        return Block.plain(*self.draw(rows))

    def drifts(self, rows: int) -> list[Drift] | None:
        return []


def add_label_noise(y: Ints, classes: int, noise: float, random: "np.random.Generator") -> Ints:
    """Replace a share `noise` of the classes by another class, chosen evenly."""
    if noise == 0:
        return y
    draws = random.random(len(y))
    wrong = np.flatnonzero(draws < noise)
    y[wrong] = (y[wrong] + 1 + (draws[wrong] / noise * (classes - 1)).astype(np.int64)) % classes
    return y
