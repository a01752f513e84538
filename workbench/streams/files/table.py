"""Arrays and data frames as a stream."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from workbench.core.errors import DataError
from workbench.core.stream import Reader, Stream
from workbench.streams.files.columnar import arrow_rows, kind_of
from workbench.streams.files.file import File
from workbench.streams.files.layout import Layout
from workbench.streams.files.reader import SourceReader
from workbench.streams.files.roles import assign
from workbench.streams.files.source import (
    NOMINAL,
    NUMERIC,
    WEIGHT,
    Column,
    Rows,
    Source,
    distinct_names,
)
from workbench.streams.files.survey import survey


class Table(Stream):
    """Rows in memory: NumPy arrays, SciPy sparse matrices, or pandas and Arrow frames.

    `y` is a class for each row, a 0/1 matrix of labels, or the name of a column of `X` (a list of
    names for labels). Without it, the class is the last column. NaN and None are missing. The data
    is copied, so later changes to it do not reach the stream. `names` names the columns, and
    `values` lists those of nominal ones, whose cells may then be codes. Other keywords are those of
    `File` that choose columns, such as `ignore`, `nominal`, `tuple_id` and `probability`.

    >>> Table([[1.5, 20], [2.25, 31]], ["dry", "wet"]).open().schema.classes
    ('dry', 'wet')
    """

    kind: ClassVar[str] = ""  # not registered: no spec can hold its data
    _plan: Any = None  # what a `Layout` is made of

    def __init__(
        self,
        X: Any,
        y: Any = None,
        weights: Any = None,
        *,
        names: Sequence[str] = (),
        values: Mapping[str, Sequence[str]] | None = None,
        **choices: Any,
    ) -> None:
        super().__init__()
        parts = [_part(X, "X", "x")]
        present = list(names) or [column.name for column in parts[0][0]]
        if isinstance(y, str):
            choices["target"] = y
        elif isinstance(y, list) and 0 < len(y) != len(parts[0][1]) and _all_among(y, present):
            choices["labels"] = y
        elif y is not None:
            parts.append(_part(y, "y", "label"))
            choices["labels"] = -len(parts[1][0]) if len(parts[1][0]) > 1 else 0
            if choices["labels"]:
                _mark_unknown_labels(parts[1][1])
        if weights is not None:
            columns, rows = _part(weights, "weights", "weight")
            parts.append(([Column(WEIGHT, NUMERIC)] * len(columns), rows))
        source = _Memory(parts, names, values or {})
        file = File(path=source.name, **choices)
        roles = assign(source, file)
        self._plan = source, roles, survey(source, roles, file, whole=True), file
        with self.open() as reader:
            for _ in reader.blocks():  # so that bad data is refused here, and not in a run
                pass

    def open(self, seed: int = 1) -> Reader:
        return SourceReader(Layout(*self._plan))

    def __repr__(self) -> str:
        rows, columns = self._plan[0].all.numbers.shape
        return f"Table(<{rows:,} rows of {columns:,} columns>)"

    __str__ = __repr__

    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)

    def replace(self, **values: Any) -> Self:
        raise DataError("A Table cannot be changed. Make a new one.")


class _Memory(Source):
    name, unit, progress = "Table", "row", 1.0

    def __init__(
        self,
        parts: Sequence[tuple[list[Column], Rows]],
        names: Sequence[str],
        values: Mapping[str, Sequence[str]],
    ) -> None:
        first = parts[0][1]
        if lengths := {len(rows) for _, rows in parts} - {len(first)}:
            raise DataError(
                f"Table: X has {len(first):,} rows, but y or weights {lengths.pop():,}."
            )
        self.sparse, self.columns, words = first.sparse, [], dict(first.words)
        for columns, rows in parts:
            words |= {len(self.columns) + j: cells for j, cells in rows.words.items()}
            self.columns += columns
        if len(names) > len(self.columns):
            raise DataError(f"Table: {len(names)} names are given for {len(self.columns)} columns.")
        names = distinct_names([*map(str, names), *(c.name for c in self.columns[len(names) :])])
        self.columns = [c._replace(name=name) for c, name in zip(self.columns, names, strict=True)]
        if self.sparse:
            from scipy import sparse

            stacked = [sparse.csr_array(rows.numbers) for _, rows in parts]
            numbers = sparse.hstack(stacked, format="csr")
        else:
            numbers = np.hstack([rows.dense(range(len(columns))) for columns, rows in parts])
        self.all = Rows(np.arange(len(first)), numbers, words)
        for j, name in enumerate(names):
            if name in values:
                self._declare(j, tuple(map(str, values[name])))

    def _declare(self, j: int, values: tuple[str, ...]) -> None:
        if j not in self.all.words:
            codes = self.all.dense([j])[:, 0]
            if (bad := ~np.isin(codes, range(len(values))) & ~np.isnan(codes)).any():
                raise self.fault(int(bad.argmax()), "this is not the code of a listed value.", j)
        self.columns[j] = Column(self.columns[j].name, NOMINAL, values)

    def rows(self, as_words: set[int]) -> Iterator[Rows]:
        yield self.all


def _all_among(items: list[Any], names: list[str]) -> bool:
    return all(isinstance(item, str) and item in names for item in items)


def _mark_unknown_labels(rows: Rows) -> None:
    """Beside zeros, -1 is an unknown label, as in a block. Without them it is an absent one."""
    values = rows.numbers.data if rows.sparse else rows.numbers
    if rows.sparse or (values == 0).any():
        values[values == -1] = np.nan


def _part(data: Any, what: str, prefix: str) -> tuple[list[Column], Rows]:
    """The columns of one argument, and a copy of its cells."""
    if hasattr(data, "to_frame"):  # a series
        data = data.to_frame() if getattr(data, "name", None) else data.to_frame("class")
    if hasattr(data, "columns"):
        names = list(map(str, getattr(data, "column_names", data.columns)))
        if hasattr(data, "iloc"):
            return _typed(names, [data.iloc[:, j] for j in range(len(names))], what)
        import pyarrow as pa

        return _typed(names, pa.table(data).columns, what)
    if hasattr(data, "tocsr"):
        from scipy import sparse

        cells = sparse.csr_array(data, dtype=np.float64, copy=True)
    else:
        cells = _array(data, what)
    if cells.ndim == 1 and what != "X":
        cells = cells[:, None]
    if cells.ndim != 2 or 0 in cells.shape:
        raise DataError(
            f"Table: {what} must have rows and columns, but its shape is {cells.shape}."
        )
    names = [f"{prefix}{j + 1}" for j in range(cells.shape[1])]
    names = ["class"] if what == "y" and len(names) == 1 else names
    if cells.dtype.kind not in "iuf" and (cells.dtype.kind != "b" or names == ["class"]):
        return _typed(names, [column.tolist() for column in cells.T], what)
    rows = Rows(np.arange(cells.shape[0]), cells.astype(np.float64))
    return [Column(name, NUMERIC) for name in names], rows


def _array(data: Any, what: str) -> Any:
    if np.ma.isMaskedArray(data):
        return np.array(data.tolist(), dtype=object)
    try:
        cells = np.asarray(data)
    except ValueError:
        raise DataError(f"Table: the rows of {what} are not all of one length.") from None
    # A list that mixes words and numbers keeps each as it is.
    return np.array(data, dtype=object) if cells.dtype.kind == "U" else cells


def _typed(names: list[str], cells: Sequence[Any], what: str) -> tuple[list[Column], Rows]:
    if not names or not len(cells[0]):
        raise DataError(f"Table: {what} has no rows or no columns.")
    arrays, columns = list(map(_arrow, cells)), []
    for name, array in zip(names, arrays, strict=True):
        if (kind := kind_of(array.type)) is None:
            raise DataError(f"Table: column {name!r} of {what} holds {array.type}. Leave it out.")
        listed = array.dictionary.to_pylist() if hasattr(array, "dictionary") else ()
        values = tuple(dict.fromkeys(map(str, listed)))
        columns.append(Column(name, NOMINAL if values else kind, values))
    return columns, arrow_rows(arrays, 0)


def _arrow(cells: Any) -> Any:
    import pyarrow as pa

    if not isinstance(cells, pa.ChunkedArray):
        try:
            cells = pa.array(cells, from_pandas=True)
        except pa.ArrowException, OverflowError:  # words among numbers
            cells = pa.array([None if x is None or x != x else str(x) for x in cells])
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
