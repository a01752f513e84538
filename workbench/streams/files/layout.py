"""Turns a source's rows into blocks that kernels can trust."""

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from workbench.core.arrays import Array, Floats, Matrix
from workbench.core.block import UNLABELLED, Block
from workbench.core.errors import DataError
from workbench.core.schema import MAX_CLASSES, Feature, Schema
from workbench.streams.files.cells import BadCell, is_number, number
from workbench.streams.files.dates import date_reader
from workbench.streams.files.labels import NO_LABEL, declared_presence, presence
from workbench.streams.files.roles import Roles
from workbench.streams.files.source import (
    DATE,
    NOMINAL,
    NUMERIC,
    TEXT,
    Misfit,
    Rows,
    Source,
    Words,
    shown,
    unmarked,
)
from workbench.streams.files.survey import Findings, missing_test

if TYPE_CHECKING:
    from workbench.streams.files.file import File

_DENSE_CELLS = 2**22  # the most that sparse rows of a dense stream are spread over at once


class Part(NamedTuple):
    block: Block
    lines: Array
    tuples: Words | None  # each row's tuple id, in uncertain data


class _Broken(Exception):
    def __init__(self, row: int, column: int | None, cause: str, misfit: bool = False) -> None:
        self.row, self.column, self.cause, self.misfit = row, column, cause, misfit


class Layout:
    def __init__(self, source: Source, roles: Roles, findings: Findings, choices: File) -> None:
        self.source, self.roles, self.findings = source, roles, findings
        self.columns = columns = list(source.columns)
        for j, column in findings.columns.items():
            columns[j] = column
        self.free_text = [j for j in roles.features if columns[j].kind == TEXT]
        self.features = [j for j in roles.features if columns[j].kind != TEXT]
        if not self.features:
            raise source.fault(None, "no column is left as a feature: free text is not one.")
        self._positions = np.array(self.features)
        self._places = {j: place for place, j in enumerate(self.features)}
        # Columns that the source gives as numbers or codes, but that are now of another type.
        self._retyped = {
            j
            for j, column in findings.columns.items()
            if j in self._places and (column.kind == NOMINAL or source.columns[j].values)
        }
        self._is_missing = missing_test(source, choices)
        self._missing_numbers = [number(x, ".") for x in choices.missing if is_number(x)]
        self._readers: dict[int, Callable[[str], float]] = {}
        self._presence = np.array([self._label_meanings(j) for j in roles.labels])
        self.schema = self._schema()

    def _schema(self) -> Schema:
        columns, roles = self.columns, self.roles
        features = tuple(Feature(columns[j].name, columns[j].values) for j in self.features)
        sparse, uncertain = self.source.sparse, roles.tuple_id is not None
        if roles.target is None:
            names = tuple(unmarked(columns[j].name) for j in roles.labels)
            return Schema(features, labels=names, sparse=sparse)
        name, _, classes, _ = columns[roles.target]
        if len(classes) > MAX_CLASSES:
            cause = f"{len(classes):,} classes are declared, and the limit is {MAX_CLASSES:,}."
            raise self.source.fault(None, cause, roles.target)
        return Schema(features, classes, target=name, sparse=sparse, uncertain=uncertain)

    def _label_meanings(self, j: int) -> list[float]:
        """What the codes 0 and 1 of a label column stand for."""
        if not (values := self.source.columns[j].values):
            return [0, 1]
        if (meanings := declared_presence(values)) is None:
            raise self.source.fault(None, f"{shown(values[2])} {NO_LABEL}", j)
        return (meanings * 2)[:2]

    def parts(self) -> Iterator[Part]:
        """One pass. The rows before a broken one come before its error."""
        as_words = {j for j, column in self.findings.columns.items() if column.kind != NUMERIC}
        as_words |= set() if self.roles.tuple_id is None else {self.roles.tuple_id}
        for rows in self.source.rows(as_words):
            step = len(rows)
            if rows.sparse and not self.schema.sparse:
                step = max(1, _DENSE_CELLS // len(self.features))
            for start in range(0, len(rows), step or 1):
                yield from self._until_broken(rows if step >= len(rows) else rows[start:][:step])

    def _until_broken(self, rows: Rows) -> Iterator[Part]:
        error = None
        while len(rows):
            try:
                part = self._part(rows)
            except _Broken as broken:
                place = self.source.place(rows.lines[broken.row], broken.column)
                error = (Misfit if broken.misfit else DataError)(f"{place}: {broken.cause}")
                rows = rows[: broken.row]  # another column may break earlier still
            else:
                yield part
                break
        if error:
            raise error

    def _part(self, rows: Rows) -> Part:
        roles, tuples = self.roles, None
        X = self._inputs(rows)
        if roles.target is None:
            y = self._labels(rows)
        else:
            codes = self._column(rows, roles.target)
            y = np.where(np.isnan(codes), UNLABELLED, codes).astype(np.int64)
        w = np.ones(len(rows)) if rows.weights is None else np.array(rows.weights)
        if roles.weight is not None:
            w = self._convert(rows, roles.weight, self._number)
            if (bad := ~((w >= 0) & (w < math.inf))).any():
                raise _Broken(int(bad.argmax()), roles.weight, "a weight must be 0 or more.")
        if roles.tuple_id is not None and roles.probability is not None:
            w = self._convert(rows, roles.probability, self._number)
            tuples = rows.as_words(roles.tuple_id, self.source.columns[roles.tuple_id])
            if (bad := np.array([not word for word in tuples.distinct])[tuples.at]).any():
                raise _Broken(int(bad.argmax()), roles.tuple_id, "the row has no tuple id.")
        return Part(Block.plain(X, y, w), rows.lines, tuples)

    def _inputs(self, rows: Rows) -> Matrix:
        worded = sorted(self._retyped | (rows.words.keys() & self._places.keys()))
        if not rows.sparse:  # their places are free, and filling them here is faster than in X
            for j in rows.words.keys() & self._places.keys():
                rows.numbers[:, j] = self._column(rows, j)
            worded = [j for j in worded if j not in rows.words]
        first, last = self.features[0], self.features[-1]
        adjacent = last - first + 1 == len(self.features)
        X: Matrix = rows.numbers[:, slice(first, last + 1) if adjacent else self._positions]
        X = X.copy() if rows.sparse else X.copy(order="C")
        values: Matrix = X.data if rows.sparse else X
        if self._missing_numbers:
            coded = self.schema.cardinalities > 0
            coded = coded[X.indices] if rows.sparse else coded
            values[np.isin(values, self._missing_numbers) & ~coded] = math.nan
        if rows.sparse and worded:
            from scipy import sparse

            places = np.array([self._places[j] for j in worded])
            values[np.isin(X.indices, places)] = 0
            cells = sparse.coo_array(np.column_stack([self._column(rows, j) for j in worded]))
            X = X + sparse.csr_array((cells.data, (cells.row, places[cells.col])), shape=X.shape)
        elif worded:
            for j in worded:
                X[:, self._places[j]] = self._column(rows, j)
        self._check_finite(X)
        return _as_sparse(X) if self.schema.sparse else X.toarray() if rows.sparse else X

    def _check_finite(self, X: Matrix) -> None:
        dense = isinstance(X, np.ndarray)
        infinite = np.isinf(X if dense else X.data)
        if infinite.any():
            at = int(infinite.argmax())
            row, place = divmod(at, X.shape[1]) if dense else (X.tocoo().row[at], X.indices[at])
            cause = 'the value is infinite. To read it as missing, give missing=["inf", "-inf"].'
            raise _Broken(int(row), self.features[place], cause)

    def _labels(self, rows: Rows) -> Array:
        labels = self.roles.labels
        codes = rows.dense(labels)
        if self._missing_numbers:
            coded = np.array([bool(self.source.columns[j].values) for j in labels])
            codes[np.isin(codes, self._missing_numbers) & ~coded] = math.nan
        # As a number, -1 is the "absent" of data that is written as -1 and 1.
        known = (codes == 1) | (codes == 0) | (codes == -1)
        if (bad := ~known & ~np.isnan(codes)).any():
            row, place = np.argwhere(bad)[0]
            raise _Broken(int(row), labels[place], f"{codes[row, place]:g} {NO_LABEL}")
        absent, present = self._presence.T.astype(np.int8)
        y = np.ascontiguousarray(np.where(codes == 1, present, absent))
        y[~known] = UNLABELLED
        for place, j in enumerate(labels):
            if j in rows.words:
                declared = self.source.columns[j].values
                read = self._reader(j) if declared else self._label
                at = np.nan_to_num(self._convert(rows, j, read), nan=2).astype(np.int64)
                y[:, place] = np.append(self._presence[place], UNLABELLED)[at]
        return y

    def _label(self, word: str) -> float:
        return math.nan if self._is_missing(word) else presence(word)

    def _column(self, rows: Rows, j: int) -> Floats:
        if j not in rows.words and j not in self.findings.columns:
            return rows.dense([j])[:, 0]  # declared values, which the source has coded
        return self._convert(rows, j, self._reader(j))

    def _convert(self, rows: Rows, j: int, read: Callable[[str], float]) -> Floats:
        """Apply `read` to each distinct cell of a column."""
        if read == self._number and j not in rows.words and not self.source.columns[j].values:
            return np.array(rows.dense([j])[:, 0])
        words = rows.as_words(j, self.source.columns[j])
        table, causes = [], {}
        for word in words.distinct:
            try:
                table.append(math.nan if word is None else read(word))
            except BadCell as error:
                causes[len(table)] = f"{shown(word or '')} {error}"
                table.append(math.nan)
        if causes and (bad := np.isin(words.at, list(causes))).any():
            row = int(bad.argmax())
            raise _Broken(row, j, causes[words.at[row]], j in self.findings.doubtful)
        return np.array(table, dtype=np.float64).take(words.at)

    def _number(self, word: str) -> float:
        try:
            value = number(word, self.source.decimal)
        except BadCell as error:
            if self._is_missing(word):
                return math.nan
            if self.source.loose and not is_number(word):
                hint = "List it in missing=[...], or its column in nominal=[...], if it is meant."
                raise BadCell(f"{error} {hint}") from None
            raise
        return math.nan if value in self._missing_numbers else value

    def _reader(self, j: int) -> Callable[[str], float]:
        if j not in self._readers:
            column = self.columns[j]
            if column.kind == NOMINAL:
                self._readers[j] = self._coder(j)
            elif column.kind == DATE:
                read = date_reader(column.pattern)
                self._readers[j] = lambda x: math.nan if self._is_missing(x) else read(x)
            else:
                self._readers[j] = self._number
        return self._readers[j]

    def _coder(self, j: int) -> Callable[[str], float]:
        values = self.columns[j].values
        codes = {value: code for code, value in enumerate(values)}
        codes |= {word: codes[usual] for word, usual in self.findings.aliases.get(j, {}).items()}
        declared = j not in self.findings.columns

        def code(word: str) -> float:
            if self._is_missing(word):
                return math.nan
            if word in codes:
                return codes[word]
            some = ", ".join(map(shown, values[:6])) + ", ..." * (len(values) > 6)
            raise BadCell(
                f"is not one of the {'declared' if declared else 'known'} values: {some}."
            )

        return code


def _as_sparse(X: Matrix) -> Matrix:
    from scipy import sparse

    X = sparse.csr_array(X)
    X.sum_duplicates()
    X.eliminate_zeros()
    X.indices, X.indptr = (np.asarray(part, np.int32) for part in (X.indices, X.indptr))
    return X
