"""Writes any stream to a file."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path

from workbench.core import interrupt
from workbench.core.block import Block
from workbench.core.data_paths import refuse_own_data
from workbench.core.errors import ParameterError
from workbench.core.saving import atomic_path
from workbench.core.stream import ENDLESS_ROWS, Reader, Stream
from workbench.streams.files import writers
from workbench.streams.files.text import COMPRESSIONS, plain_name

_WRITERS = {".arff": writers.arff, ".csv": writers.csv, ".parquet": writers.parquet}
Report = Callable[[int, int], object]


class _Weighted(Exception):
    """A row has a weight, and the file was begun without a place for them."""


def export(
    stream: Stream,
    path: str | os.PathLike[str],
    rows: int | None = None,
    seed: int = 1,
    report: Report | None = None,
) -> int:
    """Write an .arff, .csv or .parquet file, and return how many rows (or tuples) it holds.

    By default that is the whole stream, or 100,000 rows of an endless one. The file appears only
    once it is complete. `report` is called with the rows done and the rows expected.
    """
    path = Path(path).expanduser()
    write = _WRITERS.get(plain_name(path).suffix.lower())
    packing = COMPRESSIONS.get(path.suffix.lower())
    if not write or (packing and write is writers.parquet):
        raise ParameterError(f"{path.name}: the name must end in .arff, .csv or .parquet.")
    if rows is not None and rows < 1:
        raise ParameterError(f"rows must be at least 1, not {rows}.")
    refuse_own_data(stream, path)
    opener = import_module(packing or "io").open
    if packing == "gzip":  # its default level takes 4 to 50 times as long
        opener = partial(opener, compresslevel=3)

    def save(weighted: bool, reader: Reader) -> int:
        with atomic_path(path) as draft, opener(draft, "wb") as file:
            write(file, reader.schema, weighted, _blocks(reader, rows, weighted, report))
        return reader.position

    try:
        return stream.read_with(partial(save, False), seed)
    except _Weighted:
        return stream.read_with(partial(save, True), seed)


def _blocks(
    reader: Reader, rows: int | None, weighted: bool, report: Report | None
) -> Iterator[Block]:
    schema = reader.schema
    if rows is None and reader.expected_rows() is None:
        rows = ENDLESS_ROWS
    size = 4096 if schema.sparse else max(16, min(65_536, 2**19 // schema.n_features))
    for block in reader.blocks(rows, size):
        if not (weighted or schema.uncertain or (block.w == 1).all()):
            raise _Weighted
        interrupt.check()
        yield block
        if report:
            report(reader.position, min(filter(None, (rows, reader.expected_rows()))))
