"""LibSVM and SVMlight: a class or a list of labels, then index:value pairs."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Array, Floats, Ints
from workbench.core.schema import MAX_CLASSES
from workbench.streams.files.cells import is_number, number, number_name
from workbench.streams.files.source import MAX_COLUMNS, NUMERIC, Column, Misfit, Rows, Words, shown
from workbench.streams.files.sparse import Entries
from workbench.streams.files.split import parse, to_numpy
from workbench.streams.files.text import Chunk, TextSource

_PAIR = rb"\d{1,9}:[-+]?(?:(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?|nan|NaN)"
_NOT_PAIR = re.compile(rb"(?<![^ \n])(?!%s[ \n])[^ \n]+" % _PAIR)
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
            distinct = set(targets)
            several = several or any("," in target for target in distinct)
            if len(labels) <= _MAX_LABELS:
                labels.update(",".join(distinct).split(","))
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
            lines, counts, targets, pairs = _split(chunk)
            error = None
            try:
                columns, values = _parse(pairs)
            except ValueError:
                broken = _NOT_PAIR.search(pairs)
                start = pairs.rfind(b"\n", 0, broken.start() if broken else 0) + 1
                line = chunk.line + pairs.count(b"\n", 0, start)
                cause = "the rows from here on are not index:value pairs."
                if broken:
                    cause = f"{shown(broken[0].decode())} is not index:value."
                error, good = self.fault(line, cause), int(lines.searchsorted(line))
                lines, counts, targets = lines[:good], counts[:good], targets[:good]
                columns, values = _parse(pairs[:start])
            if targets:
                yield Part(Entries(lines, counts, columns), values, targets)
            if error:
                raise error


def _split(chunk: Chunk) -> tuple[Ints, Ints, list[str], bytes]:
    """Each row's line, number of pairs and target; and the chunk with all but pairs blanked out."""
    data = chunk.data.replace(b"\t", b" ")
    if b"#" in data or data.startswith(b" ") or b"\n " in data:
        data = re.sub(rb"(?m)#.*|^ +", b"", data)
    text = np.frombuffer(re.sub(rb"qid:\d+", b" ", data), np.uint8).copy()
    ends = np.flatnonzero(text == ord("\n"))
    starts = np.concatenate([[0], ends[:-1] + 1])
    filled = np.flatnonzero(ends > starts)
    starts, ends = starts[filled], ends[filled]
    gaps, colons = np.flatnonzero(text <= ord(" ")), np.flatnonzero(text == ord(":"))
    first, before = gaps[gaps.searchsorted(starts)], colons.searchsorted(starts)
    sizes = np.where(colons.searchsorted(first) > before, 0, first - starts)  # 0 without labels
    # The places of each target and of one byte more, which parts it from the next.
    stops = np.cumsum(sizes + 1)
    places = np.arange(sizes.sum() + len(sizes)) + np.repeat(starts + sizes + 1 - stops, sizes + 1)
    targets = text[places]
    targets[stops - 1] = ord("\n")
    text[np.delete(places, stops - 1)] = ord(" ")
    counts = colons.searchsorted(ends) - before
    return chunk.line + filled, counts, targets.tobytes().decode().split("\n")[:-1], text.tobytes()


def _parse(pairs: bytes) -> tuple[Array, Floats]:
    import pyarrow as pa

    if not pairs.strip():
        return np.zeros(0, np.int32), np.zeros(0)
    data = pairs.replace(b" ", b"\n")
    indices, numbers = parse(data, [pa.int32(), pa.float64()], ":", null_values=[])
    columns = to_numpy(indices, np.int32)
    if (columns < 0).any():
        raise ValueError
    return columns, to_numpy(numbers, np.float64).copy()


def _class(text: str) -> str | None:
    return number_name(number(text, ".")) if is_number(text) else text or None
