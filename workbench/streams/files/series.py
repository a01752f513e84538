"""The .ts format of aeon and sktime: channels separated by colons, and the class last."""

from collections.abc import Iterator
from pathlib import Path

from workbench.streams.files.source import (
    MAX_DENSE_COLUMNS,
    NOMINAL,
    NUMERIC,
    Column,
    Misfit,
    Rows,
    shown,
)
from workbench.streams.files.split import NotPlain, PlainLines, from_cells
from workbench.streams.files.text import Chunk, TextSource

Case = tuple[int, list[str], str]  # its line, its channels and its class
_NOT_MARKS = bytes(set(range(256)) - set(b",:#%\n"))


class Series(TextSource):
    def __init__(self, path: Path, encoding: str) -> None:
        super().__init__(path, encoding)
        self._classes: tuple[str, ...] = ()
        for number, line in self.lines():
            key, *words = line.split() or ["#"]
            key, on = key.lower(), bool(words) and words[0].lower() == "true"
            if key == "@data":
                break
            if key == "@timestamps" and on:
                raise self.fault(number, "series with time stamps cannot be read. Resample them.")
            if key == "@classlabel" and on:
                self._classes = tuple(dict.fromkeys(words[1:]))
            if key[0] not in "@#%":
                raise self.fault(number, f"expected @data, but found {shown(line)}.")
        else:
            raise self.fault(None, "the file ends without a @data line.")
        if not self._classes:
            raise self.fault(
                number, "no @classLabel line lists the classes. The workbench classifies."
            )
        self._first_line = number + 1

    def measure(self, whole: bool) -> tuple[int, int, int]:
        channels, lengths = 0, set[int]()
        for chunk in self.sample(self.chunks(self._first_line), whole):
            for _, series, _ in _cases(chunk):
                channels = channels or len(series)
                lengths.update(values.count(",") + 1 for values in series)
        return channels, min(lengths, default=0), max(lengths, default=0)

    def shape(self, measured: tuple[int, int, int]) -> None:
        self._channels, shortest, self._length = measured
        if not self._channels:
            raise self.fault(self._first_line - 1, "there are no rows of the form values:class.")
        self.limit_columns(self._channels * self._length, MAX_DENSE_COLUMNS)
        prefixes = [f"dim{c + 1}." for c in range(self._channels)] if self._channels > 1 else [""]
        names = [f"{prefix}att{t + 1}" for prefix in prefixes for t in range(self._length)]
        self.columns = [Column(name, NUMERIC) for name in names]
        self.columns.append(Column("target", NOMINAL, self._classes))
        self.notes = [f"The {self._channels} channels are laid end to end."] * (self._channels > 1)
        if shortest < self._length:
            self.notes.append(
                f"Series have {shortest} to {self._length} values; the rest of each is missing."
            )

    def rows(self, as_words: set[int]) -> Iterator[Rows]:
        plain = PlainLines({len(self.columns) - 1}, _cell, ",", null_values=["?"])
        marks = (b"," * (self._length - 1) + b":") * self._channels + b"\n"
        for chunk in self.chunks(self._first_line):
            try:
                if chunk.data.translate(None, _NOT_MARKS) != marks * chunk.length:
                    raise NotPlain
                cells = chunk._replace(data=chunk.data.replace(b":", b","))
                yield plain.read(cells, len(self.columns))
            except NotPlain:
                yield from self._uneven(chunk)

    def _uneven(self, chunk: Chunk) -> Iterator[Rows]:
        """Rows among which are short series, comments or a mistake."""
        lines, table, error = [], [], None
        for line, series, label in _cases(chunk):
            channels = [values.split(",") for values in series]
            if len(channels) != self._channels:
                cause = f"expected {self._channels + 1} parts between colons, the class last."
                error = self.fault(line, cause)
                break
            if max(map(len, channels)) > self._length:
                error = Misfit(f"{self.place(line)}: a series is longer than those before it.")
                break
            cells: list[str] = []
            for values in channels:
                cells += values + ["?"] * (self._length - len(values))
            lines.append(line)
            table.append([*cells, label])
        if lines:
            yield from_cells(lines, table, {len(self.columns) - 1}, _cell)
        if error:
            raise error


def _cases(chunk: Chunk) -> Iterator[Case]:
    for number, line in chunk.numbered():
        if line.strip()[:1] not in ("", "#", "%"):
            *series, label = line.split(":")
            yield number, series, label


def _cell(text: str) -> str | None:
    return None if text.strip() == "?" else text.strip()
