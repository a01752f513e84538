"""CSV, TSV and their like, as spreadsheets, pandas, R and the UCR archive write them."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from workbench.core.errors import DataError
from workbench.streams.files import sniff
from workbench.streams.files.cells import (
    EITHER_MARK,
    MISSING,
    NO_NUMBER,
    is_number,
    number,
    unguarded,
)
from workbench.streams.files.source import (
    MAX_DENSE_COLUMNS,
    Column,
    Rows,
    class_by_name,
    distinct_names,
)
from workbench.streams.files.split import NotPlain, PlainLines, from_cells
from workbench.streams.files.text import Chunk, TextSource, plain_name

if TYPE_CHECKING:
    from workbench.streams.files.file import File

SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_NULLS = sorted({form for word in MISSING for form in (word, word.upper())} | {"NaN", "None"})
_REMARKS = ("comment", "comments", "notes", "remark", "remarks")  # last, but not the class
_END = "\0"  # no file holds it, so a row that has swallowed it has an open quote


class Delimited(TextSource):
    loose = True

    def __init__(self, path: Path, choices: File) -> None:
        super().__init__(path, choices.encoding)
        lines, error = self._first_lines()
        self.separator = choices.separator or sniff.find_separator(lines)
        self.limit_columns(max(x.count(self.separator) for x in lines) + 1, MAX_DENSE_COLUMNS)
        rows = sniff.records(lines, self.separator)
        if not rows:
            raise self.fault(None, "there are no rows, or a quote is never closed.")
        start, named = sniff.find_start(rows, choices.header)
        first, body = rows[start], rows[start + named :]
        if len(first.cells) < 2:
            raise error or self.fault(
                first.line, "there is only one column. Give the separator, if it has another."
            )
        if not body:
            raise error or self.fault(first.line, "there are no rows below the header.")
        self._first_line = first.end + 1 if named else first.line
        self._header = first.cells if named else None
        self.decimal = choices.decimal or sniff.find_decimal(body)
        if not self.decimal and self.separator == ";":
            self.decimal = EITHER_MARK
        self._name_columns(first.cells, body)
        self._worded = {
            j
            for row in body[:5]
            for j, cell in enumerate(row.cells[: len(self.columns)])
            if cell.lower() not in MISSING and not re.fullmatch(r"[-+.,\deE]+", cell)
        }
        how = [f"Cells are separated by {SEPARATOR_NAMES.get(self.separator, self.separator)}"]
        how += ["numbers have decimal commas"] * (self.decimal == ",")
        how += [f"the table begins on line {first.line}"] * (start > 0)
        how += ["there is no header"] * (not named)
        if self.target not in (None, self._needed - 1) and not (choices.target or choices.labels):
            how.append("the class is not the last column")
        self.notes = ["; ".join(how) + "."]

    def _first_lines(self) -> tuple[list[str], DataError | None]:
        lines: list[str] = []
        size = 0
        try:
            for _, line in self.lines():
                lines.append(line)
                size += len(line)
                if size > 2**15 and (len(lines) > 60 or (len(lines) > 8 and size > 2**18)):
                    break
                if len(lines) > 100_000 or size > 2**24:
                    break
        except DataError as error:
            if not any(lines):
                raise
            return lines, error
        return lines, None

    def _name_columns(self, first: list[str], body: Sequence[sniff.Record]) -> None:
        names = list(map(unguarded, first)) if self._header else [""] * len(first)
        names[0] = names[0].removeprefix("# ")  # as NumPy writes a header
        leading = [row.cells[0] for row in body]
        if self._header and all(len(row.cells) == len(names) + 1 for row in body):
            if not any(row.cells[-1] for row in body):
                names.append("")
            elif len(set(leading)) == len(leading) and not any(map(_is_fraction, leading)):
                names.insert(0, "")  # R's write.table leaves out the name of its index
        cells = [
            [row.cells[j] for row in body[:40] if j < len(row.cells)] for j in range(len(names))
        ]
        unnamed = [j for j, name in enumerate(names) if re.fullmatch(r"(Unnamed: \d+)?", name)]
        spare = {j for j in unnamed if not any(cells[j])}
        if not self._header:  # only margins: an empty column among the others may fill later
            filled = [j for j in range(len(names)) if j not in spare]
            spare = {j for j in spare if not filled or not filled[0] < j < filled[-1]}
        else:
            spare |= {j for at, j in enumerate(unnamed) if at == j and _is_index(cells[j])}
        used = [j for j in range(len(names)) if j not in spare]
        while len(used) > 2 and names[used[-1]].lower() in _REMARKS:
            spare.add(used.pop())
        if len(used) < 2:
            raise self.fault(None, "there is only one column of data. A class needs features.")
        self.spare, self._needed = sorted(spare), used[-1] + 1
        if not self._header:
            self.target = (
                used[0] if self._class_first(cells[used[0]], cells[used[-1]]) else used[-1]
            )
            for place, j in enumerate((j for j in used if j != self.target), 1):
                names[j] = f"att{place}"
            names[self.target] = "target"
        names = [name or f"column {j + 1}" for j, name in enumerate(names)]
        self.columns = list(map(Column, distinct_names(names)))
        if self._header and _numeric(cells[used[-1]]):
            self.target = class_by_name(self.columns)

    def _class_first(self, first: list[str], last: list[str]) -> bool:
        """Without a header the class is last, except in the UCR archive's form."""
        name = plain_name(self.path)
        tabbed = name.suffix.lower() == ".tsv" and (
            any(map(_is_fraction, last)) or len(set(first)) <= len(set(last))
        )
        archive = tabbed or re.search(r"_(TRAIN|TEST)$", name.stem)
        if not _numeric(last) or any(map(_is_fraction, first)):
            return False
        return bool(archive or (any(map(_is_fraction, last)) and len(set(first)) < len(first)))

    def rows(self, as_words: set[int]) -> Iterator[Rows]:
        as_words, width = as_words | self._worded, len(self.columns)
        mark = "," if self.decimal == "," else "."
        plain = PlainLines(
            as_words, _plain_cell, self.separator, quote='"', null_values=_NULLS, decimal_point=mark
        )
        if mark == ",":
            as_words = set(range(width))
        held = None  # the beginning of a row whose quoted cell goes on in the next chunk
        for chunk in self.chunks(self._first_line):
            if held:
                chunk = Chunk(held.data + chunk.data, held.line, held.length + chunk.length)
            try:
                rows, held, error = self._plain(plain, chunk), None, None
            except NotPlain:
                lines, table, held, error = self._split(chunk)
                rows = from_cells(lines, table, as_words, unguarded) if lines else None
            if rows:
                yield rows
            if error:
                raise error
        if held:
            raise self.fault(held.line, "a quote is opened and never closed.")

    def _plain(self, reader: PlainLines, chunk: Chunk) -> Rows | None:
        data = chunk.data
        last_line = data[data.rfind(b"\n", 0, -1) + 1 :]  # pyarrow lets its quote stay open
        open_quote = b'"' in data and (data.count(b'"') % 2 or last_line.count(b'"') % 2)
        if open_quote or not self.separator.isascii():
            raise NotPlain
        if self.separator == " " and (b"  " in data or b"\t" in data):
            data = b"\n".join(b" ".join(line.split()) for line in data.split(b"\n"))
            if b'"' in data:
                raise NotPlain
        rows = reader.read(chunk._replace(data=data), len(self.columns))
        # Empty rows and repeated headers are left to `_split`.
        last = self._needed - 1
        ends = rows.words[last].distinct if last in rows.words else ()
        if self.columns[last].name in ends:
            raise NotPlain
        if any(not (end or "").strip("-") for end in ends) or np.isnan(rows.numbers[:, last]).any():
            blank = rb'(?m)^[- "%s]+$' % re.escape(self.separator.encode())
            if re.search(blank, data):
                raise NotPlain
        return rows

    def _split(
        self, chunk: Chunk
    ) -> tuple[list[int], list[list[str]], Chunk | None, DataError | None]:
        """Rows and their lines, then an unfinished last row or the error that stopped them."""
        texts = chunk.data.decode().split("\n")[:-1]
        if self.separator == " ":
            texts = [text.strip().replace("\t", " ") for text in texts]
        texts = [*(text + "\n" for text in texts), _END]
        reader = csv.reader(texts, delimiter=self.separator, skipinitialspace=True)
        lines: list[int] = []
        table: list[list[str]] = []
        width, at = len(self.columns), 0
        try:
            for cells in reader:
                if reader.line_num == len(texts):
                    break
                if reader.line_num > at + 1:  # a stray quote must not swallow rows unnoticed
                    span = texts[at : reader.line_num]
                    list(csv.reader(span, reader.dialect, strict=True))
                start, at = at, reader.line_num
                if self._is_filler(cells) or cells == self._header:
                    continue
                if len(cells) != width:
                    if cells[0].startswith("#") or cells == ["\x1a"]:
                        continue
                    if len(cells) < self._needed or "".join(cells[width:]).strip():
                        return lines, table, None, self._wrong_width(chunk.line + start, cells)
                    cells = (cells + [""] * width)[:width]
                lines.append(chunk.line + start)
                table.append(cells)
        except csv.Error:
            cause = (
                "a quote is opened and never closed, or a cell is longer than the limit of "
                f"{csv.field_size_limit():,} characters."
            )
            return lines, table, None, self.fault(chunk.line + at, cause)
        rest = "".join(texts[at:-1]).encode()
        return lines, table, Chunk(rest, chunk.line + at, chunk.length - at) if rest else None, None

    def _is_filler(self, cells: list[str]) -> bool:
        """Whether it is empty or a rule of dashes. One dash may be the class of an empty row."""
        text = "".join(cells).strip()
        at = self._needed - 1 if self.target is None else self.target
        return not text.strip(" \t-") and not (text == "-" and at > 0 and cells[at:][:1] == ["-"])

    def _wrong_width(self, line: int, cells: list[str]) -> DataError:
        model = "the header" if self._header else "the first row"
        cause = f"the row has {len(cells)} values, but {model} has {len(self.columns)}."
        if self.target == 0 and not self._header:
            cause += " Series must be of one length: pad the short ones with NaN."
        elif len(cells) > len(self.columns):
            cause += " Quote cells that hold the separator."
        return self.fault(line, cause)


def _plain_cell(cell: str) -> str:
    text = unguarded(cell)
    if text.startswith('"') and cell[0] == " ":  # a quote after a space is text to pyarrow
        raise NotPlain
    return text


def _is_fraction(cell: str) -> bool:
    return is_number(cell) and not number(cell, ".").is_integer()


def _numeric(cells: list[str]) -> bool:
    return all(is_number(cell) or cell.lower() in NO_NUMBER for cell in cells)


def _is_index(cells: list[str]) -> bool:
    return not any(map(_is_fraction, cells))
