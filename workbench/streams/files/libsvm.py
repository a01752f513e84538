"""LibSVM and SVMlight: a class or a list of labels, then index:value pairs."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import DataError
from workbench.core.schema import MAX_CLASSES
from workbench.streams.files.cells import is_number, number, number_name
from workbench.streams.files.source import MAX_COLUMNS, NUMERIC, Column, Misfit, Rows, Words, shown
from workbench.streams.files.sparse import Entries
from workbench.streams.files.split import parse, to_numpy
from workbench.streams.files.text import Chunk, TextSource

_PAIR = re.compile(r"\d{1,9}:[-+]?(?:(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?|nan|NaN)", re.A)
_MAX_LABELS = 100 * MAX_CLASSES


class Part(NamedTuple):
    entries: Entries
    values: Floats
    targets: Sequence[str]


class Shape(NamedTuple):
    lowest: int  # the first feature's index: 0 or 1
    highest: int
    labels: tuple[str, ...]  # none, if each row has one class


class LibSvm(TextSource):
    sparse = True

    def measure(self, whole: bool) -> Shape:
        lowest, highest, several, labels = 1, 1, False, set[str]()
        for entries, _, targets in self.sample(self._parts(), whole):
            lowest = int(entries.columns.min(initial=lowest))
            highest = int(entries.columns.max(initial=highest))
            self.limit_columns(highest, MAX_COLUMNS)
            several = several or any("," in target for target in targets)
            if len(labels) <= _MAX_LABELS:
                labels.update(",".join(set(targets)).split(","))
        if not several:
            return Shape(lowest, highest, ())
        self.limit_columns(len(labels), _MAX_LABELS)
        return Shape(lowest, highest, tuple(sorted(labels - {""}, key=lambda x: (len(x), x))))

    def shape(self, measured: Shape) -> None:
        self._shape = lowest, highest, labels = measured
        self.columns = [Column(f"x{j}", NUMERIC) for j in range(lowest, highest + 1)]
        self.labels = range(len(self.columns), len(self.columns) + len(labels))
        self.columns += [Column(name, NUMERIC) for name in labels] or [Column("class")]

    def rows(self, as_words: set[int]) -> Iterator[Rows]:
        lowest, highest, labels = self._shape
        places = dict(zip(labels, self.labels, strict=True))
        width = len(self.columns)
        for entries, values, targets in self._parts():
            listed = [set(target.split(",")) - {""} for target in targets] if labels else []
            odd = any(x - places.keys() for x in listed) if labels else "," in "".join(targets)
            if odd or ((entries.columns < lowest) | (entries.columns > highest)).any():
                raise Misfit(f"{self.place(entries.lines[0])}: new features or labels follow.")
            entries = entries._replace(columns=entries.columns - lowest)
            rows = Rows(entries.lines, entries.matrix(values, width))
            if labels:
                at = np.array([places[name] for names in listed for name in names], dtype=np.int64)
                marks = Entries(entries.lines, np.array(list(map(len, listed))), at)
                rows.numbers += marks.matrix(np.ones(len(at)), width)
            else:
                rows.words[width - 1] = Words.of(targets, _class)
            yield from entries.until(self, rows, [])

    def _parts(self) -> Iterator[Part]:
        for chunk in self.chunks():
            rows = list(_split(chunk))
            error = None
            try:
                part = _parse(rows)
            except ValueError:
                rows, error = self._until_broken(rows)
                part = _parse(rows)
            if rows:
                yield part
            if error:
                raise error

    def _until_broken(
        self, rows: list[tuple[int, str, str]]
    ) -> tuple[list[tuple[int, str, str]], DataError]:
        for i, (line, _, pairs) in enumerate(rows):
            for pair in pairs.split(" "):
                if pair and not _PAIR.fullmatch(pair):
                    return rows[:i], self.fault(line, f"{shown(pair)} is not index:value.")
        return [], self.fault(rows[0][0], "the rows from here on are not index:value pairs.")


def _split(chunk: Chunk) -> Iterator[tuple[int, str, str]]:
    for line, text in chunk.numbered():
        if text := text.partition("#")[0].replace("\t", " ").strip():
            target, _, pairs = text.partition(" ")
            if ":" in target:  # a row without labels
                target, pairs = "", text
            yield line, target, re.sub(r"qid:\d+", "", pairs) if "q" in pairs[:4] else pairs


def _parse(rows: list[tuple[int, str, str]]) -> Part:
    import pyarrow as pa

    lines, targets, pairs = zip(*rows, strict=True) if rows else ((), (), ())
    counts = np.array([text.count(":") for text in pairs], dtype=np.int64)
    columns, values = np.zeros(0, np.int32), np.zeros(0)
    if data := " ".join(pairs).strip().encode().replace(b" ", b"\n"):
        indices, numbers = parse(data, [pa.int32(), pa.float64()], ":", null_values=[])
        columns, values = to_numpy(indices, np.int32), to_numpy(numbers, np.float64).copy()
    if (columns < 0).any():
        raise ValueError
    return Part(Entries(np.array(lines), counts, columns), values, targets)


def _class(text: str) -> str | None:
    return number_name(number(text, ".")) if is_number(text) else text or None
