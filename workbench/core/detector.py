"""The contract of drift detectors."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from workbench.core.arrays import Array, Floats
from workbench.core.component import Component

STABLE, WARNING, DRIFT = 0, 1, 2
_NO_TRACE = np.empty((0, 0))


class Monitor(ABC):
    """A detector at work. It signals rising errors only, and starts afresh after a drift."""

    traced: ClassVar[tuple[str, ...]] = ()  # what it can plot: its statistic, then its thresholds

    @abstractmethod
    def _scan(self, errors: Floats, signals: Array, trace: Floats) -> None:
        """Write a signal per error, and a row of `trace` per error if `trace` has rows."""

    def watch(self, errors: Array, trace: Floats = _NO_TRACE) -> Array:
        """STABLE, WARNING or DRIFT after each error. Errors lie between 0 (right) and 1 (wrong).

        `trace`, of shape (len(errors), len(traced)), receives the detector's inner values.
        """
        if trace is not _NO_TRACE and trace.shape != (len(errors), len(self.traced)):
            raise ValueError(f"trace must have shape {(len(errors), len(self.traced))}.")
        signals = np.zeros(len(errors), np.int8)
        self._scan(np.ascontiguousarray(errors, np.float64), signals, trace)
        return signals


class Detector(Component):
    """A description of a test for change in a learner's errors."""

    kind: ClassVar[str] = "detector"

    @abstractmethod
    def build(self) -> Monitor: ...
