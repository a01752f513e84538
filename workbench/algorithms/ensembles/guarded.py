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
_DRIFT = bytes([DRIFT])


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
        # The model has learned the rows before `taught`. One that has just taken over catches up
        # in its next call, which saves a call for each reset.
        start = taught = 0
        while start < len(block):
            end = start + self.stride()
            outputs = self.model.test_then_train(block[taught:end])[start - taught :]
            warned, drift, since = self._watch(start, *mistakes(outputs, block.y[start:end]))
            warnings += warned
            if drift is None:
                if self.background:
                    self.background.learn(block[since:end])
                parts.append(outputs)
                start = taught = end
            else:
                resets.append(drift)
                parts.append(outputs[: drift + 1 - start])
                start, taught = drift + 1, since if self.background else drift
                self.replace(self.background or self.successor())
                self._watch_afresh()
        if taught < len(block):
            self.model.learn(block[taught:])
        if len(parts) == 1:
            return parts[0], warnings, resets
        return np.concatenate(parts or [self.model.predict(block)]), warnings, resets

    def _watch(self, start: int, rows: Ints, errors: Floats) -> tuple[list[int], int | None, int]:
        """Follow the errors of `rows` after `start` up to the first drift, and heed warnings.

        Returns where warnings began, the drift, and the first row for the background model.
        """
        if self.monitor is None or not len(rows):
            self.age += len(rows)
            return [], None, start
        signals, drifted, _ = self.monitor.watch(errors).tobytes().partition(_DRIFT)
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
        warned = [start + rows.item(k) for k in began]
        if lapsed:
            self.background = None
        elif warned:
            self.background = self.successor()
        drift = start + rows.item(calm) if drifted else None
        return warned, drift, warned[-1] if warned else start
