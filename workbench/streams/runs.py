"""Classes that come in runs, as they do in weather and prices."""

from typing import ClassVar

import numpy as np

from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.errors import ParameterError
from workbench.core.stream import Reader, Relay, Stream
from workbench.streams.generators.hyperplane import Hyperplane


class Runs(Stream):
    """Regroups a stream's rows so that each class comes in runs, where NoChange is hard to beat.

    Rows move only within a stretch that holds one run of each class.

    >>> y = Runs(Hyperplane(), length=20).open().take(4000).y
    >>> np.mean(y[1:] == y[:-1]).round(2).item()
    0.95
    """

    positional: ClassVar[tuple[str, ...]] = ("stream",)

    stream: Stream = param(Hyperplane(), "Where the rows come from.")
    length: int = param(20, "The mean number of rows in a run.", ge=1, le=1_000)

    def open(self, seed: int = 1) -> Reader:
        source = self.stream.open(seed)
        if source.schema.multi_label or source.schema.uncertain:
            source.close()
            raise ParameterError("Runs needs a certain stream with one class per row.", "stream")
        return _Regrouped(source, self.length * source.schema.n_outputs)


class _Regrouped(Relay):
    def __init__(self, source: Reader, stretch: int) -> None:
        super().__init__(source)
        self._stretch = stretch
        self._ready: Block | None = None

    def _read(self, rows: int) -> Block | None:
        if not self._ready:
            block = self.source.take(-(-rows // self._stretch) * self._stretch)
            if block is None:
                return None
            self._ready = block[np.lexsort((block.y, block.ids // self._stretch))]
        block, self._ready = self._ready[:rows], self._ready[rows:]
        return block
