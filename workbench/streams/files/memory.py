"""A pass over rows that are already in memory."""

from workbench.core.block import Block
from workbench.core.schema import Schema
from workbench.core.stream import Reader


class MemoryReader(Reader):
    def __init__(self, schema: Schema, block: Block) -> None:
        super().__init__(schema)
        self._block = block

    def _read(self, rows: int) -> Block | None:
        return self._block[self.position : self.position + rows] or None

    def expected_rows(self) -> int:
        return len(self._block)
