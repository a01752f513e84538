"""Rows that list only some of their columns, as sparse ARFF and LibSVM do."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Array, Bools, Floats, Ints, Matrix
from workbench.core.errors import DataError
from workbench.streams.files.source import Rows, Source, Words


class Entries(NamedTuple):
    """The places of listed values."""

    lines: Ints  # one for each row
    counts: Ints  # of entries in each row
    columns: Array  # one for each entry

    @property
    def row_of(self) -> Ints:
        return np.repeat(np.arange(len(self.lines)), self.counts)

    def spread(self, chosen: Bools, words: Words) -> Words:
        """The chosen entries, all of one column, as a cell for every row."""
        at = np.full(len(self.lines), len(words.distinct))
        at[self.row_of[chosen]] = words.at
        return Words([*words.distinct, None], at)

    def repeat(self) -> int | None:
        """The first entry that names a column which its row has named before."""
        places = self.row_of * 2**32 + self.columns
        if (np.diff(places) > 0).all():
            return None
        order = np.argsort(places, kind="stable")
        again = order[1:][np.diff(places[order]) == 0]
        return int(again.min()) if len(again) else None

    def matrix(self, values: Floats, width: int) -> Matrix:
        from scipy import sparse

        starts = np.concatenate([[0], np.cumsum(self.counts)]).astype(np.int32)
        columns = np.clip(self.columns, 0, width - 1).astype(np.int32)
        return sparse.csr_array((values, columns, starts), shape=(len(self.lines), width))

    def until(self, source: Source, rows: Rows, faults: list[tuple[int, str]]) -> Iterator[Rows]:
        """Yield the rows before the first faulty entry, then raise its cause."""
        if (again := self.repeat()) is not None:
            faults = [*faults, (again, "the row gives two values for one index.")]
        if not faults:
            yield rows
            return
        entry, cause = min(faults)
        row, column = int(self.row_of[entry]), int(self.columns[entry])
        if row:
            yield rows[:row]
        known = 0 <= column < len(source.columns)
        raise DataError(f"{source.place(self.lines[row], column if known else None)}: {cause}")
