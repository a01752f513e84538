"""The contract of running metrics."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from workbench.core.arrays import Array, Floats, Ints
from workbench.core.block import Block
from workbench.core.learner import Model
from workbench.core.schema import Schema
from workbench.evaluation.curve import Curve


@dataclass(frozen=True)
class Horizon:
    """What "recent" means for a curve: the last `window` scored rows, unless `fading` is set."""

    window: int = 1_000
    fading: float | None = None
    spacing: int | None = None  # rows between points; by default it suits the run's length


class Scorer(ABC):
    """Asks a model for its outputs and keeps the metrics for one kind of stream."""

    keys: ClassVar[tuple[str, ...]]  # its metrics; the first two are plotted by default

    def __init__(self, schema: Schema, horizon: Horizon, spacing: int) -> None:
        self.schema = schema
        self.curve = Curve(len(self.keys), horizon.spacing or spacing)

    def predict(self, model: Model, block: Block) -> Array:
        """What `add` needs from the model, with one entry along the first axis per row."""
        return model.predict(block)

    def test_then_train(self, model: Model, block: Block) -> Array:
        return model.test_then_train(block)

    @abstractmethod
    def add(self, block: Block, outputs: Array) -> tuple[Ints, Floats]:
        """Score the labelled rows. Returns their ids and errors, from 0 to 1, for the detectors."""

    @abstractmethod
    def whole(self) -> Floats:
        """The metrics over the whole run, in the order of `keys`; NaN where undefined."""

    @abstractmethod
    def recent(self) -> Floats:
        """The metrics over the horizon."""

    def details(self) -> dict[str, Any]:
        """Copies of further arrays for views, by name."""
        return {}
