"""Rows kept for later, each with a few figures about how it was predicted."""

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.block import Block

_PARTS = 64


class Notebook:
    def __init__(self) -> None:
        self._parts: list[tuple[Block, Floats]] = []
        self.rows = 0

    def add(self, rows: Block, notes: Floats) -> None:
        """Keep rows, and `notes`, which has a row for each."""
        if len(rows):
            self._parts.append((rows, notes))
            self.rows += len(rows)
            if len(self._parts) > _PARTS:  # rows that come one by one would take far more room
                self.read()

    def extend(self, other: Notebook) -> None:
        for part in other._parts:
            self.add(*part)

    def read(self) -> tuple[Block, Floats]:
        if len(self._parts) > 1:
            blocks, notes = zip(*self._parts, strict=True)
            self._parts = [(Block.join(blocks), np.concatenate(notes))]
        return self._parts[0]
