"""Works out from its first lines how a delimited file is written."""

import csv
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from workbench.streams.files.cells import NO_NUMBER, BadCell, decimal_mark, is_number, number
from workbench.streams.files.dates import DAY_FIRST, MONTH_FIRST, date

SEPARATORS = "\t;|, "  # of two that fit equally, the first wins: commas may be decimal
_JUDGED = 200  # columns enough to tell a header from a row


class Record(NamedTuple):
    line: int
    end: int  # its last line
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def records(lines: Sequence[str], separator: str) -> list[Record]:
    """The rows that hold anything."""
    if separator == " ":
        lines = [line.strip().replace("\t", " ") for line in lines]
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    found, start = [], 1
    with suppress(csv.Error):  # reading will report it
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                found.append(Record(start, reader.line_num, cells))
            start = reader.line_num + 1
    return found


def usual_width(rows: Sequence[Record]) -> int:
    widths = Counter(len(row.cells) for row in rows if not row.cells[0].startswith("#"))
    return max(widths, key=lambda width: (widths[width] * (width > 1), width), default=1)


@lru_cache(4096)
def measured(cell: str) -> bool:
    """Whether a cell is a number or a date, which the name of a column seldom is."""
    if is_number(cell):
        return True
    for order in (DAY_FIRST, MONTH_FIRST):
        with suppress(BadCell):
            return date(cell, order) > -1e18  # false for a missing one
    return False


def find_separator(lines: Sequence[str]) -> str:
    """The one that gives rows of one width, with the most numbers among their cells."""

    def fit(separator: str) -> float:
        rows = records(lines[:60], separator) if any(separator in x for x in lines[:60]) else []
        if (width := usual_width(rows)) < 2:
            return -1
        regular = [row for row in rows if len(row.cells) == width]
        cells = [cell for row in regular[-5:] for cell in row.cells[:20]]
        # In characters, so that the whole part of 715,5 counts for less than the number.
        numbers = len("".join(filter(measured, cells))) / max(len("".join(cells)), 1)
        return len(regular) / len(rows) + numbers / 2 - 0.4 * (separator == " ")

    fits = {separator: fit(separator) for separator in SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] > -1 else ","


def find_decimal(rows: Sequence[Record]) -> str:
    cells = {cell for row in rows for cell in row.cells[:_JUDGED] if "," in cell or "." in cell}
    if not any("," in cell for cell in cells):
        return "." if any(map(decimal_mark, cells)) else ""
    marks = Counter(filter(None, map(decimal_mark, cells)))
    return marks.most_common(1)[0][0] if marks else ""


def find_start(rows: Sequence[Record], header: bool | None) -> tuple[int, bool]:
    """The position of the table's first row, below any title, and whether it names the columns."""
    width = usual_width(rows)
    body = [row.cells for row in rows if len(row.cells) == width] or [rows[-1].cells]
    body = body[len(body) // 2 :][:20]
    width = len(body[0])
    judged = sorted({*range(min(width, _JUDGED)), width - 1})
    numeric = [j for j in judged if 2 * sum(measured(cells[j]) for cells in body) > len(body)]

    def count(row: Record, test: bool) -> int:
        """Cells of numeric columns that are numbers (or, if not `test`, other words)."""
        cells = [""] * (width - len(row.cells) == 1) + row.cells  # R omits the name of its index
        present = [cells[j] for j in numeric if j < len(cells)]
        return sum(measured(cell) == test for cell in present if cell.lower() not in NO_NUMBER)

    # Titles and notes have fewer cells than the names of the columns, or hold no number.
    data = next(
        (
            i
            for i, row in enumerate(rows)
            if len(row.cells) >= width and count(row, True) > count(row, False) and row.filled > 2
        ),
        len(rows),
    )

    def lone_value(row: Record) -> bool:
        """Whether its one cell is a value beside missing ones, and no title."""
        j = next(j for j, cell in enumerate(row.cells) if cell)
        again = (x.cells[j] == row.cells[j] for x in rows if len(x.cells) == width and x != row)
        return len(row.cells) == width and bool(count(row, True) or any(again))

    above = [i for i, x in enumerate(rows[: min(data, 50)]) if x.filled > 1 or lone_value(x)]
    above = list(range(min(data, 50))) if width == 1 else above
    tabular = [i for i in above if not rows[i].cells[0].startswith("#")]
    # Where the only numbers are an index without a name, as from pandas, they tell nothing.
    worded = [i for i in above if not numeric or (numeric == [0] and not rows[i].cells[0])]
    named = [i for i in above if i in worded or count(rows[i], False)]
    if named:
        most = max(min(rows[i].filled, width - (not rows[i].cells[0])) for i in named)
        first = max(
            named,
            key=lambda i: (
                rows[i].filled + (not rows[i].cells[0]) >= most,
                len(rows[i].cells) == width or not numeric,
                i in tabular,
                -i,
            ),
        )
        if 2 * rows[first].filled >= min(rows[-1].filled, width):
            found = first not in worded or not _recurs(rows[first], rows[first + 1 :])
            if found or header:
                return first, found if header is None else header
            # No header, so rows with fewer cells above this one are data if they look like it.
            sparser = [i for i in tabular if i < first and len(rows[i].cells) == width]
            return next((i for i in sparser if _recurs(rows[i], rows[i + 1 :])), first), False
    first = min([i for i in tabular if _is_data(rows[i], width)] + [min(data, len(rows) - 1)])
    return first, _numbered(rows[first], rows[first + 1 :]) if header is None else header


def _is_data(row: Record, width: int) -> bool:
    return len(row.cells) == width or 2 * sum(map(measured, row.cells)) >= len(row.cells)


def _recurs(row: Record, others: Sequence[Record]) -> bool:
    """Whether most of its cells appear again in their columns, as values do and names do not."""
    others = [other for other in others if other.cells != row.cells] or others
    again = [any(x.cells[j : j + 1] == [cell] for x in others) for j, cell in enumerate(row.cells)]
    return 2 * sum(again) >= len(again)


def _numbered(row: Record, others: Sequence[Record]) -> bool:
    """Whether numbers name the columns: 0, 1, 2 from pandas, or rising ones and a word."""
    cells = row.cells[1:] if not row.cells[0] else row.cells
    if len(cells) > 2 and cells == [str(j) for j in range(len(cells))]:
        return True
    if _years(row, others):
        return True
    *numbers, last = cells
    if len(numbers) < 2 or not all(map(measured, numbers)) or measured(last):
        return False
    if last.lower() in NO_NUMBER or any(other.cells[-1] == last for other in others):
        return False
    ends = [other.cells[-1] for other in others]
    if numbers == [str(j) for j in range(len(numbers))] or (ends and all(map(measured, ends))):
        return True
    values = [number(cell, ".") for cell in numbers if is_number(cell)]
    return len(numbers) > 4 and all(a < b for a, b in pairwise(values))


def _years(row: Record, others: Sequence[Record]) -> bool:
    """Whether it is evenly rising whole numbers, as years are, among words that never recur."""
    whole = [int(cell) for cell in row.cells if cell.isdecimal() and len(cell) < 10]
    words = [(j, cell) for j, cell in enumerate(row.cells) if not measured(cell)]
    steps = {b - a for a, b in pairwise(whole)}
    even = len(steps) == 1 and (min(steps) == 1 or (min(steps) > 0 and len(whole) > 2))
    if not (even and words and len(others) > 1 and len(whole) + len(words) == len(row.cells)):
        return False
    return not any(
        word.lower() in NO_NUMBER or any(other.cells[j : j + 1] == [word] for other in others)
        for j, word in words
    )
