"""A member that watches its own errors and replaces its model when they rise."""

import re

import numpy as np

from workbench.algorithms.ensembles.members import Builder, Member, mistakes
from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.detector import DRIFT, STABLE, WARNING, Detector
from workbench.core.learner import Model

# Signals are searched as bytes, which takes a fraction of the time of a NumPy call.
_WARNINGS = re.compile(bytes([WARNING]) + b"+")


class Guarded(Member):
    """From a warning on, a background model learns too; at a drift, it takes over.

    Warnings are `detector`'s own, and last while it keeps them up. With a `warner`, they are that
    detector's alarms instead, and each lasts until the next.
    """

    def __init__(
        self, build: Builder, seed: int, detector: Detector | None, warner: Detector | None = None
    ) -> None:
        super().__init__(build, seed)
        self.detector, self.warner = detector, warner
        self._watch_afresh()

    def _watch_afresh(self) -> None:
        self.background: Model | None = None
        self.monitor = self.detector.build() if self.detector else None
        self.early_monitor = self.warner.build() if self.warner else None

    def run(self, block: Block) -> tuple[Floats, list[int], list[int]]:
        """Test, then train, on a `masked` block: outputs, and positions of warnings and resets.

        Of a `warner`'s alarms, those that a later one overtakes may be left out.
        """
        parts, warnings, resets = [], [], []
        start = 0
        while start < len(block):
            piece = block[start : start + self.stride()]
            outputs = self.model.test_then_train(piece)
            warned, drift = self._react(piece, *mistakes(outputs, piece.y))
            warnings += [start + row for row in warned]
            if drift is not None:
                resets.append(start + drift)
                outputs = outputs[: drift + 1]
            parts.append(outputs)
            start += len(outputs)
        if len(parts) == 1:
            return parts[0], warnings, resets
        return np.concatenate(parts or [self.model.predict(block)]), warnings, resets

    def _react(self, piece: Block, rows: Ints, errors: Floats) -> tuple[list[int], int | None]:
        """Act on the errors up to the first drift. Returns where warnings began, and the drift."""
        if self.monitor is None or not len(rows):
            self.age += len(rows)
            return [], None
        signals, drifted, _ = self.monitor.watch(errors).tobytes().partition(bytes([DRIFT]))
        calm = len(signals)
        self.age += calm + len(drifted)
        if self.early_monitor:
            alarms = self.early_monitor.watch(errors[:calm]).tobytes()
            began = [alarms.rfind(DRIFT)] if DRIFT in alarms else []
            lapsed = False
        else:
            ongoing = self.background is not None
            began = [m.start() for m in _WARNINGS.finditer(signals) if m.start() or not ongoing]
            lapsed = calm > 0 and signals[-1] == STABLE
        warned = [int(rows[k]) for k in began]
        drift = int(rows[calm]) if drifted else None

        since = 0
        if lapsed:
            self.background = None
        elif warned:
            self.background, since = self.successor(), warned[-1]
        if drift is None:
            if self.background:
                self.background.learn(piece[since:])
            return warned, None
        if self.background is None:
            self.background, since = self.successor(), drift
        self.background.learn(piece[since : drift + 1])
        self.replace(self.background)
        self._watch_afresh()
        return warned, drift
