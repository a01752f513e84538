"""ARFF's rows: dense, sparse or both, with weights and relational series."""

import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.core.errors import DataError
from workbench.streams.files import labels
from workbench.streams.files.arff_header import (
    ONE_VALUE,
    SPARSE_RELATION,
    BadLine,
    read_header,
    tokens,
    unquote,
)
from workbench.streams.files.arff_sparse import SparseRows, cell_text
from workbench.streams.files.source import (
    MAX_DENSE_COLUMNS,
    NUMERIC,
    Column,
    Misfit,
    Rows,
    shown,
)
from workbench.streams.files.split import NotPlain, PlainLines, from_cells
from workbench.streams.files.text import Chunk, TextSource

_NOT_SIMPLE = re.compile(r"""[^\x21-\x7e]|['"%{}]|,,|^,|,$|^$""")
_WIDE = 1_000  # columns from which one sparse row among the first makes the stream sparse


class Row(NamedTuple):
    line: int
    columns: list[int] | None  # those that a sparse row lists
    cells: list[str]
    weight: float


class Arff(TextSource):
    def __init__(self, path: Path, encoding: str) -> None:
        super().__init__(path, encoding)
        lines = self.lines()
        self.header = read_header(self, lines)
        self.columns = self.header.attributes
        self._depths: dict[int, int] = {}  # how many inner rows each relational attribute has
        first: list[str] = []
        try:
            for _, line in lines:
                if line.strip()[:1] not in ("", "%"):
                    first.append(line.strip())
                if len(first) >= (20 if len(self.columns) > _WIDE else 1):
                    break
        except DataError:
            if not first:
                raise
        if not first:
            raise self.fault(self.header.data_line, "there are no rows after @data.")
        marked = self.header.relation.partition(":")[0] == SPARSE_RELATION
        self.sparse = marked or any(line[0] == "{" for line in first)
        self._delimiter = next((mark for mark in ",\t " if mark in first[0]), ",")

    def find_labels(self) -> Sequence[int]:
        if xml := labels.mulan_file(self.path):
            self.notes = [*self.notes, f"The labels are those that {xml.name} names."]
            return labels.from_mulan(self, xml)
        if count := labels.meka_count(self.header.relation):
            return labels.by_count(self, count, self.header.relation_line)
        return super().find_labels()

    def measure(self, whole: bool) -> dict[int, int]:
        depths = dict.fromkeys(self.header.nested, 1)
        if depths:
            for chunk in self.sample(self.chunks(self.header.data_line + 1), whole):
                rows, error = self._tokenize(chunk)
                for row in rows:
                    for j in depths if row.columns is None else ():
                        depths[j] = max(depths[j], len(_inner_lines(row.cells[j])))
                if error:
                    break
        return depths

    def shape(self, measured: dict[int, int]) -> None:
        if not measured:
            return
        self._depths, nested = measured, self.header.nested
        self.limit_columns(sum(measured[j] * len(nested[j]) for j in nested), MAX_DENSE_COLUMNS)
        self.columns = []
        for j, outer in enumerate(self.header.attributes):
            self.columns += [
                Column(f"{outer.name}[{depth}].{inner.name}", *inner[1:])
                for depth in range(measured.get(j, 0))
                for inner in nested[j]
            ] or [outer]
        self.notes = ["Relational series are laid end to end; short ones end in missing values."]

    def rows(self, as_words: set[int]) -> Iterator[Rows]:
        # A numeric column is read as numbers in any case, so that 1 and 1.0 are one class.
        as_words = {j for j, column in enumerate(self.columns) if column.kind != NUMERIC}
        width = len(self.columns)
        dense = PlainLines(as_words | {width}, _plain_cell, self._delimiter, null_values=["?"])
        sparse = SparseRows(self)
        for chunk in self.chunks(self.header.data_line + 1):
            try:
                if self._depths:
                    raise NotPlain
                plain = _without_comments(chunk)
                if plain.data.lstrip()[:1] == b"{":
                    parts = sparse.plain(plain)
                else:
                    parts = iter([_plain_dense(dense, plain, width)])
            except NotPlain:
                parts = self._general(chunk, as_words, sparse)
            yield from parts

    def _general(self, chunk: Chunk, as_words: set[int], sparse: SparseRows) -> Iterator[Rows]:
        rows, error = self._tokenize(chunk, flatten=True)
        if rows:
            lines, listed, cells, weights = zip(*rows, strict=True)
            if any(columns is not None for columns in listed):
                every = range(len(self.columns))
                columns = [every if columns is None else columns for columns in listed]
                yield from sparse.from_tokens(lines, columns, cells, np.array(weights))
            else:
                part = from_cells(lines, cells, as_words, cell_text)
                part.weights = np.array(weights)
                yield part
        if error:
            raise error

    def _tokenize(self, chunk: Chunk, flatten: bool = False) -> tuple[list[Row], DataError | None]:
        """The rows before the first broken one, and its error."""
        rows: list[Row] = []
        for number, line in chunk.numbered():
            try:
                if row := self._row(number, line):
                    rows.append(self._flat(row) if flatten and self._depths else row)
            except BadLine as error:
                return rows, self.fault(number, str(error))
            except Misfit as error:
                return rows, error
        return rows, None

    def _row(self, number: int, line: str) -> Row | None:
        cells = tokens(line) if _NOT_SIMPLE.search(line) else line.split(",")
        if not cells:
            return None
        weight, attributes = 1.0, self.header.attributes
        if len(cells) > 3 and cells[-1] == "}" and cells[-3] == "{":
            weight, cells = _weight(cells[-2]), cells[:-3]
        if cells[0] == "{":
            return Row(number, *_listed(cells, len(attributes)), weight)
        if "{" in cells or "}" in cells:
            raise BadLine("a brace is out of place. Quote a value that holds one.")
        if len(cells) != len(attributes):
            spaced = ONE_VALUE.sub("x", line).partition("%")[0].split(",")
            empty = [j for j, cell in enumerate(spaced) if not cell.strip()]
            if empty and len(spaced) == len(attributes):
                name = shown(attributes[empty[0]].name)
                raise BadLine(f"the cell of {name} is empty. ARFF writes a missing value as ?.")
            raise BadLine(f"the row has {len(cells)} values, but {len(attributes)} are declared.")
        return Row(number, None, cells, weight)

    def _flat(self, row: Row) -> Row:
        if row.columns is not None:
            raise BadLine("a sparse row cannot hold a relational attribute. Write the row in full.")
        cells: list[str] = []
        for j, cell in enumerate(row.cells):
            if j not in self._depths:
                cells.append(cell)
                continue
            inner, width = _inner_lines(cell), len(self.header.nested[j])
            if len(inner) > self._depths[j]:
                raise Misfit(f"{self.place(row.line)}: a series is longer than those before it.")
            for line in inner:
                values = tokens(line) if _NOT_SIMPLE.search(line) else line.split(",")
                if len(values) != width:
                    raise BadLine(f"a series has {len(values)} values, but {width} are declared.")
                cells += values
            cells += ["?"] * (width * (self._depths[j] - len(inner)))
        return row._replace(cells=cells)


def _inner_lines(cell: str) -> list[str]:
    return [] if cell == "?" else [line for line in unquote(cell).split("\n") if line.strip()]


def _listed(cells: list[str], width: int) -> tuple[list[int], list[str]]:
    inside = cells[1:-1]
    if cells[-1] != "}" or len(inside) % 2 or "{" in inside or "}" in inside:
        raise BadLine("a sparse row must be pairs in braces, as in {0 1.5, 3 yes}.")
    for index in inside[::2]:
        if not (index.isdecimal() and len(index) < 12 and int(index) < width):
            raise BadLine(f"{shown(index)} is no index of the {width} attributes (0 is the first).")
    return list(map(int, inside[::2])), inside[1::2]


def _weight(text: str) -> float:
    try:
        weight = float(unquote(text))
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise BadLine(f"the weight {shown(text)} is not a number of 0 or more.")
    return weight


def _without_comments(chunk: Chunk) -> Chunk:
    if b"%" not in chunk.data:
        return chunk
    return chunk._replace(data=re.sub(rb"\n[ \t]*%.*", b"\n", b"\n" + chunk.data)[1:])


def _plain_cell(cell: str) -> str | None:
    cell = cell.strip(" \t")
    if not ONE_VALUE.fullmatch(cell):
        raise NotPlain
    return cell_text(cell)


def _plain_dense(reader: PlainLines, chunk: Chunk, width: int) -> Rows:
    data, end = chunk.data, chunk.data[-200:].rstrip()[-1:]
    if end == b",":  # as MOA writes. Making it part of the line's end is faster than removing it.
        text = np.frombuffer(data, np.uint8).copy()
        lasts = np.flatnonzero(text[1:] == ord("\n"))
        text[lasts[text[lasts] == ord(",")]] = ord("\r")
        data = text.tobytes()
    if end != b"}":
        return reader.read(chunk._replace(data=data), width)
    # A weight ends the last row. With one on every row, it is just one more column.
    rows = reader.read(chunk._replace(data=data.translate(None, b"{}")), width + 1)
    weighted = len(re.findall(rb",\{[^,\n]*\}\n", data))
    if not len(rows) == weighted == data.count(b"{") == data.count(b"}"):
        raise NotPlain
    cells = rows.words.pop(width)
    try:
        weights = np.array([_weight(text or "?") for text in cells.distinct])[cells.at]
    except BadLine:
        raise NotPlain from None
    return Rows(rows.lines, rows.numbers[:, :width], rows.words, weights)
