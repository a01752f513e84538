"""What generators share."""

from abc import abstractmethod
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import model_validator

from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.errors import ParameterError
from workbench.core.schema import Schema
from workbench.core.seeds import row_generator
from workbench.core.stream import Drift, Reader, Stream
from workbench.streams.drift.timeline import MAX_ROWS, Timeline, TimelineReader


def noise_param(default: float = 0.0) -> Any:
    return param(default, "The share of rows with the wrong class.", ge=0, le=1)


def variant_param(what: str) -> Any:
    return param(0, f"Another number draws {what}.", ge=0, le=10**6)


def concepts_param(default: int) -> Any:
    return param(default, "How many concepts take turns; 1 for no drift.", ge=1, le=1_000)


def check_width(width: int, period: int) -> None:
    if width > period:
        raise ParameterError(f"width must be at most the period, {period:,}.", "width")


class Generator(Stream):
    """An endless synthetic stream, drawn from a family of concepts over the same schema."""

    @abstractmethod
    def open_concept(self, seed: int, index: int) -> Reader:
        """The rows of one concept, without drift: 0 is the stream's first, 1 the next, ..."""

    def open(self, seed: int = 1) -> Reader:
        return self.open_concept(seed, 0)

    def following(self, steps: int = 1) -> Self:
        """This generator, starting at a later concept of its family if a parameter chooses one."""
        variant = getattr(self, "variant", None)
        return self if variant is None else self.replace(variant=variant + steps)


class Switching(Generator):
    """A generator whose concepts can take turns and come back."""

    concepts: int = concepts_param(1)
    period: int = param(25_000, "Rows until the next concept.", ge=1, le=MAX_ROWS)
    width: int = param(0, "Rows that a change takes; 0 is abrupt.", ge=0, le=MAX_ROWS)

    @model_validator(mode="after")
    def _change_fits(self) -> Self:
        check_width(self.width, self.period)
        return self

    def open(self, seed: int = 1) -> Reader:
        first = self.open_concept(seed, 0)
        if self.concepts == 1:
            return first
        timeline = Timeline.cycle(self.concepts, self.period, self.width)
        return TimelineReader(first.schema, timeline, partial(self.open_concept, seed), seed)


class Labelled(Switching):
    """A generator whose concepts are a fixed list of functions from inputs to classes."""

    functions: ClassVar[int]
    function: int  # from 1, as in the papers

    @model_validator(mode="after")
    def _enough_functions(self) -> Self:
        if self.concepts > self.functions:
            raise ParameterError(f"concepts must be at most {self.functions}.", "concepts")
        return self

    def function_at(self, index: int) -> int:
        return (self.function - 1 + index) % self.functions + 1

    def following(self, steps: int = 1) -> Self:
        return self.replace(function=self.function_at(steps))


class ConceptReader(Reader):
    """The endless rows of one concept."""

    @abstractmethod
    def draw(self, rows: int) -> tuple[Floats, Ints]:
        """Inputs and classes."""

    def _read(self, rows: int) -> Block:
        return Block.plain(*self.draw(rows))

    def drifts(self, rows: int) -> list[Drift] | None:
        return []


class RuleReader(ConceptReader):
    """Draws inputs, labels them by a rule, and then spoils a share `noise` of the labels."""

    def __init__(self, schema: Schema, seed: int, concept: int, noise: float) -> None:
        super().__init__(schema)
        self.concept, self.noise = concept, noise
        self.random = row_generator(seed, "inputs", concept)
        self.spoiler = row_generator(seed, "noise", concept)

    def inputs(self, rows: int) -> Floats:
        return self.random.random((rows, self.schema.n_features))

    @abstractmethod
    def truth(self, X: Floats) -> Ints: ...

    def draw(self, rows: int) -> tuple[Floats, Ints]:
        X = self.inputs(rows)
        return X, self.spoil(self.truth(X))

    def spoil(self, y: Ints) -> Ints:
        return add_label_noise(y, self.schema.n_outputs, self.noise, self.spoiler)


def add_label_noise(y: Ints, classes: int, noise: float, random: np.random.Generator) -> Ints:
    """Replace a share `noise` of the classes by another class, chosen evenly."""
    if noise == 0:
        return y
    draws = random.random(len(y))
    if classes == 2:
        y ^= draws < noise
        return y
    wrong = np.flatnonzero(draws < noise)
    y[wrong] = (y[wrong] + 1 + (draws[wrong] / noise * (classes - 1)).astype(np.int64)) % classes
    return y
