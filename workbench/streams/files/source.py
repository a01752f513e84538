"""What every format provides: named columns, and rows whose cells are not yet interpreted."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from workbench.core import interrupt
from workbench.core.arrays import Array, Floats, Ints, Matrix
from workbench.core.errors import DataError
from workbench.streams.files.cells import number_name

MAX_COLUMNS = 2_000_000
MAX_DENSE_COLUMNS = 200_000
MAX_VALUES = 100_000  # of a nominal feature

NUMERIC, NOMINAL, DATE, TEXT = "numeric", "nominal", "date", "text"
# Columns of these names need no parameter to say what they are. Export writes them.
WEIGHT, TUPLE, PROBABILITY, LABEL = "(weight)", "(tuple)", "(probability)", "label:"


class Column(NamedTuple):
    name: str
    kind: str = ""  # empty where the format does not say
    values: tuple[str, ...] = ()  # of a nominal column, if they are known
    pattern: str = ""  # how its dates are written


class Misfit(DataError):
    """A row that does not fit what was judged from the rows before it."""


class Words(NamedTuple):
    """Cells of text. Each distinct one is held, and later interpreted, only once."""

    distinct: Sequence[str | None]  # None is a missing cell
    at: Array  # each cell's position in `distinct`

    @classmethod
    def of(cls, cells: Sequence[str], clean: Callable[[str], str | None]) -> Words:
        positions = {cell: i for i, cell in enumerate(dict.fromkeys(cells))}
        at = np.fromiter(map(positions.__getitem__, cells), np.int64, len(cells))
        return cls(list(map(clean, positions)), at)


@dataclass
class Rows:
    """Consecutive rows. A column is either in `words`, or in `numbers` (nominal ones as codes)."""

    lines: Ints  # where each row begins in the file
    numbers: Matrix  # rows by all columns, dense or CSR
    words: dict[int, Words] = field(default_factory=dict)
    weights: Floats | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice) -> Rows:
        words = {j: Words(cells.distinct, cells.at[rows]) for j, cells in self.words.items()}
        weights = None if self.weights is None else self.weights[rows]
        return Rows(self.lines[rows], self.numbers[rows], words, weights)

    @property
    def sparse(self) -> bool:
        return not isinstance(self.numbers, np.ndarray)

    def dense(self, columns: Sequence[int]) -> Floats:
        part = self.numbers[:, columns]
        return part.toarray() if self.sparse else part

    def as_words(self, j: int, column: Column) -> Words:
        """Any column as text."""
        if j in self.words:
            return self.words[j]
        found, at = np.unique(self.dense([j])[:, 0], return_inverse=True)
        name = (lambda code: column.values[int(code)]) if column.values else number_name
        return Words([None if x != x else name(x) for x in found.tolist()], at)


class Source(ABC):
    """A file in one format. It holds nothing open between passes."""

    name: str
    columns: list[Column]
    unit = "line"  # what `Rows.lines` counts
    sparse = False
    target: int | None = None  # the class column, where it is not the last
    labels: Sequence[int] = ()  # the label columns, where the format marks them
    spare: Sequence[int] = ()  # columns that hold no data, such as a row index
    notes: Sequence[str] = ()  # how the file was read, for the user
    decimal = ""  # the decimal mark, where the file has shown it
    loose = False  # typed by people: cells are text, with any spelling of "missing"
    sample_bytes = 8 * 2**20  # a larger file is judged by its beginning
    sampled = False  # the last sample ended before the file did
    # Of the pass under way:
    progress = 0.0  # the share of the file that has been read
    consumed = 0  # in bytes, unpacked

    def measure(self, whole: bool) -> Any:
        """The shape of the rows, for formats that do not declare it. It is handed to `shape`."""
        return None

    def shape(self, measured: Any) -> None:  # noqa: B027 (most formats declare their columns)
        """Set the columns to those that were measured."""

    def find_labels(self) -> Sequence[int]:
        """The label columns, when the user has not chosen."""
        marked = [j for j, (name, *_) in enumerate(self.columns) if unmarked(name) != name]
        return self.labels or marked

    @abstractmethod
    def rows(self, as_words: set[int]) -> Iterator[Rows]:
        """One pass. The rows before a broken one are yielded before its error is raised."""

    def sample(
        self, parts: Iterator[Any], whole: bool, enough: Callable[[], bool] = lambda: True
    ) -> Iterator[Any]:
        """The parts of a pass up to the end of the sample, or up to the first broken row.

        The sample goes on past its usual size until it has shown `enough`.
        """
        self.sampled = False
        try:
            for part in parts:
                interrupt.check()
                yield part
                if not whole and self.consumed >= self.sample_bytes and enough():
                    self.sampled = True
                    return
        except Misfit:
            raise
        except DataError:
            pass  # reading will meet it again, after the rows before it

    def fault(self, line: int | None, cause: str, column: int | None = None) -> DataError:
        return DataError(f"{self.place(line, column)}: {cause}")

    def place(self, line: int | None, column: int | None = None) -> str:
        parts = [self.name]
        if line is not None:
            parts.append(f"{self.unit} {line}")
        if column is not None:
            parts.append(f"column {shown(self.columns[column].name)}")
        return ", ".join(parts)

    def limit_columns(self, count: int, limit: int, line: int | None = None) -> None:
        if count > limit:
            raise self.fault(line, f"there are {count:,} columns, and the limit is {limit:,}.")


def shown(text: str) -> str:
    """A user's text in a message: quoted, short and free of control characters."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def unmarked(name: str) -> str:
    """A column's name without the mark of a label, in any letter case."""
    return name[len(LABEL) :] if name[: len(LABEL)].lower() == LABEL else name


def class_by_name(columns: Sequence[Column]) -> int | None:
    """The one column whose name says that it is the class."""
    named = [j for j, c in enumerate(columns) if c.name.lower() in ("class", "target", "label")]
    return named[0] if len(named) == 1 else None


def distinct_names(names: Sequence[str]) -> list[str]:
    """The names, with a number after each repeat."""
    taken: dict[str, int] = {}
    for name in names:
        unique = name
        while unique in taken:
            taken[name] += 1
            unique = f"{name} ({taken[name]})"
        taken[unique] = 1
    return list(taken)
