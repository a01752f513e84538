"""From lines to `Rows`: plain lines through pyarrow's parser, and others from their cells."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from workbench.core.arrays import Array, Ints
from workbench.streams.files.source import Rows, Words
from workbench.streams.files.text import Chunk

Clean = Callable[[str], str | None]  # a cell's text without its quotes; None if it is missing


class NotPlain(Exception):
    """These lines need the format's own tokenizer."""


def to_numpy(array: Any, dtype: Any, missing: float = np.nan) -> Array:
    """An Arrow array of this type. pyarrow's own conversions import pandas, which is slow."""
    valid, data = array.buffers()[:2]
    end = array.offset + len(array)
    values = np.frombuffer(data or b"", dtype, end)[array.offset :]
    if not array.null_count:
        return values
    known = np.unpackbits(np.frombuffer(valid, np.uint8), count=end, bitorder="little")
    return np.where(known[array.offset :], values, missing)


def parse(data: bytes, types: Sequence[Any], delimiter: str, quote: Any = False, **how: Any) -> Any:
    """The Arrow arrays of delimited lines. Raises `ValueError` where they do not fit `types`."""
    import pyarrow as pa
    from pyarrow import csv

    names = [str(j) for j in range(len(types))]
    table = csv.read_csv(
        pa.py_buffer(data),
        csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
        csv.ParseOptions(delimiter=delimiter, quote_char=quote),
        csv.ConvertOptions(
            check_utf8=False, column_types=dict(zip(names, types, strict=True)), **how
        ),
    )
    if not table.num_rows:
        raise ValueError
    return table.combine_chunks().to_batches()[0].columns


class PlainLines:
    """Reads chunks in which every line that is not empty is one row of `width` cells."""

    def __init__(self, as_words: set[int], clean: Clean, delimiter: str, **how: Any) -> None:
        self._as_words, self._clean = set(as_words), clean
        self._delimiter, self._how = delimiter, how

    def read(self, chunk: Chunk, width: int) -> Rows:
        arrays = self._arrays(chunk.data, width)
        lines = np.arange(chunk.line, chunk.line + chunk.length)
        if len(arrays[0]) != chunk.length:
            ends = np.flatnonzero(np.frombuffer(chunk.data, np.uint8) == ord("\n"))
            lines = lines[np.diff(ends, prepend=-1) > 1]
        if len(arrays[0]) != len(lines):
            raise NotPlain
        rows = Rows(lines, np.zeros((len(lines), width), order="F"))
        for j, array in enumerate(arrays):
            if j in self._as_words:
                distinct = list(map(self._clean, array.dictionary.to_pylist()))
                rows.words[j] = Words(distinct, to_numpy(array.indices, np.int32))
            else:
                rows.numbers[:, j] = to_numpy(array, np.float64)
        return rows

    def _arrays(self, data: bytes, width: int) -> Any:
        """A column with a number that pyarrow cannot read is taken as text from then on."""
        import pyarrow as pa

        number, word = pa.float64(), pa.dictionary(pa.int32(), pa.string())
        as_words = set(self._as_words)
        for _ in range(4):
            types = [word if j in as_words else number for j in range(width)]
            try:
                arrays = parse(data, types, self._delimiter, **self._how)
            except ValueError as error:
                if not (column := re.match(r"In CSV column #(\d+)", str(error))):
                    break
                as_words.add(int(column[1]))
            else:
                self._as_words = as_words
                return arrays
        raise NotPlain


def from_cells(
    lines: Sequence[int] | Ints, table: Sequence[Sequence[str]], as_words: set[int], clean: Clean
) -> Rows:
    """Rows from lists of cells of one length."""
    cells = np.array(table, dtype=object)
    rows = Rows(np.array(lines, dtype=np.int64), np.zeros(cells.shape, order="F"))
    numeric = [j for j in range(cells.shape[1]) if j not in as_words]
    worded = [j for j in as_words if j < cells.shape[1]]
    if not _fill(rows.numbers, cells, numeric):
        worded += [j for j in numeric if not _fill(rows.numbers, cells, [j])]
    rows.words = {j: Words.of(cells[:, j].tolist(), clean) for j in worded}
    return rows


def _fill(numbers: Array, cells: Array, columns: list[int]) -> bool:
    part = cells[:, columns]
    if "_" in "".join(part.ravel().tolist()):  # Python alone reads 1_000 as a number
        return False
    try:
        numbers[:, columns] = np.where(part == "?", "nan", part).astype(np.float64)
    except ValueError:
        return False
    return True
