"""Blocks as ARFF, CSV and Parquet."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, Any

import numpy as np

from workbench.core.arrays import Array, Matrix
from workbench.core.block import Block
from workbench.core.errors import DataError
from workbench.core.schema import Feature, Schema
from workbench.streams.files.arff_header import SPARSE_RELATION
from workbench.streams.files.cells import looks_like_formula
from workbench.streams.files.columnar import FORMAT, METADATA
from workbench.streams.files.source import (
    LABEL,
    PROBABILITY,
    TUPLE,
    WEIGHT,
    distinct_names,
)

MAX_WRITTEN_COLUMNS = 20_000  # of a sparse stream, in the formats that write every zero
MAX_MIXED_COLUMNS = 2_000
_BINARY = ("0", "1")


class _Sheet:
    """A stream as one table: any tuple ids or weights, the features, and the class or labels."""

    def __init__(self, schema: Schema, weighted: bool, label_prefix: str = "") -> None:
        self.schema, self.weighted = schema, weighted
        lead = [TUPLE, PROBABILITY] if schema.uncertain else [WEIGHT] * weighted
        outputs = [Feature(label_prefix + name, _BINARY) for name in schema.labels]
        outputs = outputs or [Feature(schema.target, schema.classes)]
        columns = [*map(Feature, lead), *schema.features, *outputs]
        names = distinct_names([column.name for column in columns])
        self.columns = [Feature(name, c.values) for name, c in zip(names, columns, strict=True)]
        self.outputs = names[-len(outputs) :]

    def cells(self, block: Block) -> Matrix:
        lead = [block.ids, block.w] if self.schema.uncertain else [block.w] * self.weighted
        y = np.where(block.y < 0, np.nan, block.y).reshape(len(block), -1)
        parts = [*(column[:, None] for column in lead), block.X, y]
        if not block.sparse:
            return np.hstack(parts)
        from scipy import sparse

        return sparse.hstack(list(map(sparse.csr_array, parts)), format="csr")

    def dense(self, blocks: Iterable[Block]) -> Iterator[Array]:
        if self.schema.sparse and len(self.columns) > MAX_WRITTEN_COLUMNS:
            raise DataError(
                f"This sparse stream has more than {MAX_WRITTEN_COLUMNS:,} columns, too many to "
                "write in full. Export it as .arff, which keeps it sparse."
            )
        for block in blocks:
            for piece in block.pieces(max(16, 2**21 // len(self.columns))):
                yield self.cells(piece.dense())


class _Texts:
    """Turns numbers and codes into text, many columns at a time."""

    def __init__(self, columns: Sequence[Feature], quote: Callable[[str], str], gap: str) -> None:
        import pyarrow as pa

        words = [gap, "NaN"]
        starts: dict[tuple[str, ...], int] = {(): -1}
        for column in columns:
            if column.values not in starts:
                starts[column.values] = len(words)
                words += map(quote, column.values)
        self._words = pa.array(words, pa.large_string())
        self._starts = np.array([starts[column.values] for column in columns])

    def __call__(self, values: Array, columns: Array, nan: bool = False) -> Any:
        """With `nan`, a missing number is written as NaN."""
        import pyarrow as pa

        starts, missing = self._starts[columns], np.isnan(values)
        numeric = (starts < 0) & ~missing
        numbers = pa.array(values[numeric]).cast(pa.large_string())  # the shortest exact form
        at = np.where(missing | numeric, 0, starts + values).astype(np.int64)
        at[missing & (starts < 0)] = nan
        at[numeric] = len(self._words) + np.arange(len(numbers))
        return pa.concat_arrays([self._words, numbers]).take(at)

    def lines(self, cells: Array) -> list[str]:
        rows, width = cells.shape
        texts = self(cells.ravel(), np.tile(np.arange(width), rows))
        return _join(texts, np.arange(rows + 1) * width)


def _join(texts: Any, starts: Array) -> list[str]:
    import pyarrow as pa
    from pyarrow import compute

    rows = pa.LargeListArray.from_arrays(starts.astype(np.int64), texts)
    return compute.binary_join(rows, pa.scalar(",", pa.large_string())).to_pylist()


def _write_lines(file: IO[bytes], lines: Iterable[str]) -> None:
    file.write(("\n".join(lines) + "\n").encode())


def _arff_text(text: str) -> str:
    from arff import encode_string

    if text in ("", "?") or "{" in text or "}" in text:  # liac-arff would leave these bare
        return "'" + encode_string(" " + text)[2:]
    return encode_string(text)


def arff(file: IO[bytes], schema: Schema, weighted: bool, blocks: Iterable[Block]) -> None:
    """Labels are last, counted in the relation's name as MEKA does. Weights are in braces."""
    sheet = _Sheet(schema, weighted=False)
    relation = SPARSE_RELATION if schema.sparse else "stream"
    relation += f": -C -{len(schema.labels)}" if schema.labels else ""
    header = [f"@relation {_arff_text(relation)}", ""]
    for name, values in sheet.columns:
        kind = "{" + ",".join(map(_arff_text, values)) + "}" if values else "numeric"
        header.append(f"@attribute {_arff_text(name)} {kind}")
    _write_lines(file, [*header, "", "@data"])
    texts = _Texts(sheet.columns, _arff_text, "?")
    for block in blocks:
        cells = sheet.cells(block)
        lines = _sparse_lines(cells, texts) if block.sparse else texts.lines(cells)
        if weighted:
            lines = [f"{line},{{{w!r}}}" for line, w in zip(lines, block.w.tolist(), strict=True)]
        _write_lines(file, lines)


def _sparse_lines(cells: Matrix, texts: _Texts) -> list[str]:
    import pyarrow as pa
    from pyarrow import compute

    cells.sort_indices()
    indices = pa.array(cells.indices).cast(pa.large_string())
    space = pa.scalar(" ", pa.large_string())
    values = texts(cells.data, cells.indices, nan=True)  # MOA takes no ? for a number here
    pairs = compute.binary_join_element_wise(indices, values, space)
    lines = ["{" + line + "}" for line in _join(pairs, cells.indptr)]
    # In a sparse row MOA misreads quoted and missing nominal values, so such rows go in full.
    awkward = [i for i, line in enumerate(lines) if "'" in line or "?" in line]
    if awkward and cells.shape[1] <= MAX_MIXED_COLUMNS:
        for i, line in zip(awkward, texts.lines(cells[awkward].toarray()), strict=True):
            lines[i] = line
    return lines


def _csv_text(text: str) -> str:
    text = "'" + text if looks_like_formula(text) else text
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',;\t|"\r\n#') else text


def csv(file: IO[bytes], schema: Schema, weighted: bool, blocks: Iterable[Block]) -> None:
    sheet = _Sheet(schema, weighted, LABEL)
    _write_lines(file, [",".join(_csv_text(column.name) for column in sheet.columns)])
    texts = _Texts(sheet.columns, _csv_text, "")
    for cells in sheet.dense(blocks):
        # A row of nothing but separators would be taken for an empty line.
        _write_lines(file, (x if x.strip(",") else "NA" + x for x in texts.lines(cells)))


def parquet(file: IO[bytes], schema: Schema, weighted: bool, blocks: Iterable[Block]) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    sheet = _Sheet(schema, weighted)
    labels = sheet.outputs if schema.labels else []
    description = {
        "format": FORMAT,
        "values": {name: values for name, values in sheet.columns if values},
        "target": None if labels else sheet.outputs[0],
        "labels": labels,
        "sparse": schema.sparse,
    }
    word = pa.dictionary(pa.int32(), pa.string())
    fields = [(name, word if values else pa.float64()) for name, values in sheet.columns]
    layout = pa.schema(fields, {METADATA: json.dumps(description)})

    def array(cells: Array, column: Feature) -> Any:
        missing = np.isnan(cells)
        if not column.values:
            return pa.array(cells, mask=missing)
        codes = pa.array(np.nan_to_num(cells).astype(np.int32), mask=missing)
        return pa.DictionaryArray.from_arrays(codes, pa.array(column.values))

    with ParquetWriter(file, layout) as writer:
        for cells in sheet.dense(blocks):
            arrays = list(map(array, np.ascontiguousarray(cells.T), sheet.columns, strict=True))
            writer.write_batch(pa.record_batch(arrays, schema=layout))
