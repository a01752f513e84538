"""A block as a stream. Users have `Table`, which checks their rows and finds a schema."""

from workbench.core.block import Block
from workbench.core.schema import Schema
from workbench.core.stream import Reader, Stream


def stream_of(schema: Schema, block: Block) -> Stream:
    """A stream of exactly these rows. If they are uncertain, ids number their tuples from 0."""

    class _InMemory(Stream):
        def open(self, seed: int = 1) -> Reader:
            return _BlockReader(schema, block)

    return _InMemory()


class _BlockReader(Reader):
    def __init__(self, schema: Schema, block: Block) -> None:
        super().__init__(schema)
        self._block = block

    def _read(self, rows: int) -> Block | None:
        start, end = self.position, self.position + rows
        if self.schema.uncertain:
            start, end = self._block.ids.searchsorted([start, end]).tolist()
        return self._block[start:end] or None

    def expected_rows(self) -> int:
        tuples = self.schema.uncertain and len(self._block)
        return int(self._block.ids[-1]) + 1 if tuples else len(self._block)
