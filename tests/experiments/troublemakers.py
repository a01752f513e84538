"""Learners that misbehave, in a module that worker processes can import."""

import os
import time
from pathlib import Path

from workbench import NoChange


class _Raises(NoChange):
    def _build(self, schema, seed):
        print("noise on standard output")
        raise ValueError("out of order")


class _Dies(NoChange):
    """Takes its worker down: every time, or only until the file `once` exists."""

    once: str = ""

    def _build(self, schema, seed):
        if not (self.once and Path(self.once).exists()):
            if self.once:
                Path(self.once).touch()
            os._exit(9)
        return super()._build(schema, seed)


class _Waits(NoChange):
    """Writes its worker's id to `gate`.pid, and goes on only once the file `gate` exists."""

    gate: str

    def _build(self, schema, seed):
        Path(self.gate + ".pid").write_text(str(os.getpid()))
        while not Path(self.gate).exists():
            time.sleep(0.02)
        return super()._build(schema, seed)
