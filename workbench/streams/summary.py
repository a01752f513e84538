"""What a stream holds: its first rows, and counts and ranges over many more."""

from collections.abc import Callable
from typing import Any

import numpy as np

from workbench.core import interrupt
from workbench.core.arrays import Floats
from workbench.core.block import Block
from workbench.core.stream import Reader, Stream


class Summary:
    """Statistics of the next `rows` rows of a reader, or of all of them."""

    def __init__(
        self,
        reader: Reader,
        rows: int | None,
        shown: int,
        report: Callable[[int, int], object] | None = None,
    ) -> None:
        self.schema = schema = reader.schema
        self.reader = reader
        self.notes: list[str] = getattr(reader, "notes", [])
        width = schema.n_features
        self.missing = np.zeros(width, np.int64)
        self.lowest, self.highest = np.full(width, np.nan), np.full(width, np.nan)
        self._sums, self._seen = np.zeros(width), 0
        self.counts = np.zeros(schema.n_outputs, np.int64)  # rows of each class, or with each label
        self.unlabelled, self.weighted = 0, False
        first = []
        size = 4096 if schema.sparse else max(16, min(16_384, 2**20 // width))
        for block in reader.blocks(rows, size):
            interrupt.check()
            if block.ids[0] < shown:
                first.append(block[block.ids < shown])
            self._add(block)
            if report:
                report(reader.position, rows or reader.expected_rows() or 0)
        self.rows = reader.position  # an uncertain tuple counts as one
        self.first = Block.join(first) if first else None

    def _add(self, block: Block) -> None:
        X, self._seen = block.X, self._seen + len(block)
        with np.errstate(over="ignore", invalid="ignore"):
            if block.sparse:
                gaps, width = np.isnan(X.data), X.shape[1]
                self.missing += np.bincount(X.indices[gaps], minlength=width)
                self._sums += np.bincount(X.indices[~gaps], X.data[~gaps], width)
                lowest, highest = X.nanmin(axis=0).toarray(), X.nanmax(axis=0).toarray()
            else:
                self.missing += np.isnan(X).sum(axis=0)
                self._sums += np.nansum(X, axis=0)
                lowest, highest = np.fmin.reduce(X), np.fmax.reduce(X)
        self.lowest = np.fmin(self.lowest, lowest.ravel())
        self.highest = np.fmax(self.highest, highest.ravel())
        self.weighted |= bool((block.w != 1).any())
        y = block.y[np.diff(block.ids, prepend=-1) != 0]
        if self.schema.multi_label:
            self.counts += (y == 1).sum(axis=0)
            self.unlabelled += int((y < 0).all(axis=1).sum())
        else:
            self.counts += np.bincount(y[y >= 0], minlength=len(self.counts))
            self.unlabelled += int((y < 0).sum())

    @property
    def means(self) -> Floats:
        with np.errstate(invalid="ignore"):
            return self._sums / (self._seen - self.missing)

    @property
    def cardinality(self) -> float:
        """The mean number of labels that a labelled row has."""
        return float(self.counts.sum() / max(1, self.rows - self.unlabelled))

    def first_rows(self, features: int | None = None) -> tuple[list[list[Any]], list[Any]]:
        """The inputs and targets of the first rows, with values by name and None where missing."""
        if self.first is None:
            return [], []
        schema, first = self.schema, self.first.with_inputs(self.first.X[:, :features])
        X = [
            [
                None if x != x else feature.values[int(x)] if feature.values else x
                for feature, x in zip(schema.features[:features], row, strict=True)
            ]
            for row in first.dense().X.tolist()
        ]
        if schema.multi_label:
            return X, [[None if x < 0 else x for x in row] for row in self.first.y.tolist()]
        return X, [None if code < 0 else schema.classes[code] for code in self.first.y.tolist()]


def summarise(
    stream: Stream,
    shown: int = 10,
    endless_rows: int = 10_000,
    seed: int = 1,
    report: Callable[[int, int], object] | None = None,
    cells: int | None = None,
) -> Summary:
    """Read a whole stream, or about so many `cells` of it, or `endless_rows` if it has no end."""

    def read(reader: Reader) -> Summary:
        rows = endless_rows if reader.expected_rows() is None else None
        if cells and not rows:
            width = 100 if reader.schema.sparse else reader.schema.n_features
            rows = max(shown, int(float(f"{cells / width:.1g}")))
        return Summary(reader, rows, shown, report)

    return stream.read_with(read, seed)
