"""The values of ARFF's sparse rows, converted many columns at a time."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from workbench.core.arrays import Array, Bools, Floats, Ints
from workbench.streams.files.arff_header import ONE_VALUE, unquote
from workbench.streams.files.cells import BadCell, number
from workbench.streams.files.source import NOMINAL, NUMERIC, Rows, Source, Words, shown
from workbench.streams.files.sparse import Entries
from workbench.streams.files.split import NotPlain, parse, to_numpy
from workbench.streams.files.text import Chunk

_NUMBERS, _TEXTS = -1, -2  # groups of columns that have no declared values
_PAIRS = bytes.maketrans(b",", b"\n")


def cell_text(token: str) -> str | None:
    return None if token == "?" else unquote(token)


class SparseRows:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._vocabularies: list[dict[str, int]] = []

    @cached_property
    def _groups(self) -> Ints:
        """For each column, the position of its values in `_vocabularies`, _NUMBERS or _TEXTS."""
        seen: dict[tuple[str, ...], int] = {}
        groups = [
            seen.setdefault(column.values, len(seen))
            if column.kind == NOMINAL
            else (_NUMBERS if column.kind == NUMERIC else _TEXTS)
            for column in self._source.columns
        ]
        self._vocabularies = [{value: i for i, value in enumerate(values)} for values in seen]
        return np.array(groups)

    def plain(self, chunk: Chunk) -> Iterator[Rows]:
        """Lines of the form {index value,index value} become two columns for pyarrow."""
        import pyarrow as pa

        data = chunk.data.replace(b", ", b",").replace(b"{ ", b"{").replace(b" }", b"}")
        text = np.frombuffer(data, np.uint8)
        ends = np.flatnonzero(text == ord("\n"))
        starts = np.concatenate([[0], ends[:-1] + 1])
        filled = ends > starts
        braced = (text[starts] == ord("{")) & (text[ends - 1] == ord("}"))
        pairs = data.translate(_PAIRS, b"{}")
        if (braced != filled).any() or len(data) - len(pairs) != 2 * filled.sum():
            raise NotPlain
        try:
            indices, values = parse(pairs, [pa.int32(), pa.string()], " ", null_values=[])
        except ValueError:
            raise NotPlain from None
        columns = to_numpy(indices, np.int32)
        if columns.min() < 0 or columns.max() >= len(self._groups):
            raise NotPlain
        spaces = np.searchsorted(np.flatnonzero(text == ord(" ")), ends[filled])
        entries = Entries(chunk.line + np.flatnonzero(filled), np.diff(spaces, prepend=0), columns)

        def words(chosen: Bools) -> Words:
            coded = _filter(values, chosen).dictionary_encode()
            distinct = coded.dictionary.to_pylist()
            if not all(map(ONE_VALUE.fullmatch, distinct)):
                raise NotPlain
            return Words(list(map(cell_text, distinct)), to_numpy(coded.indices, np.int32))

        def numbers(chosen: Bools) -> Array:
            return to_numpy(_filter(values, chosen).cast(pa.float64()), np.float64)

        return self._convert(entries, words, numbers)

    def from_tokens(
        self,
        lines: Sequence[int],
        columns: Sequence[Sequence[int]],
        cells: Sequence[Sequence[str]],
        weights: Floats,
    ) -> Iterator[Rows]:
        counts = np.array(list(map(len, columns)))
        entries = Entries(np.array(lines), counts, np.fromiter(chain(*columns), np.int64))
        flat = np.array(list(chain(*cells)), dtype=object)

        def words(chosen: Bools) -> Words:
            return Words.of(flat[chosen].tolist(), cell_text)

        return self._convert(entries, words, None, weights)

    def _convert(
        self,
        entries: Entries,
        words: Callable[[Bools], Words],
        numbers: Callable[[Bools], Array] | None,
        weights: Floats | None = None,
    ) -> Iterator[Rows]:
        groups = self._groups[entries.columns]
        values, faults = np.zeros(len(groups)), list[tuple[int, str]]()
        worded = groups != _TEXTS
        try:
            if numbers and (numeric := groups == _NUMBERS).any():
                values[numeric] = numbers(numeric)
                worded &= ~numeric
        except ValueError:
            pass  # a missing or a broken value: read them one by one
        if worded.any():
            values[worded] = self._codes(words(worded), groups, np.flatnonzero(worded), faults)
        rows = Rows(entries.lines, entries.matrix(values, len(self._groups)), weights=weights)
        for j in np.flatnonzero(self._groups == _TEXTS).tolist():
            chosen = entries.columns == j
            rows.words[j] = entries.spread(chosen, words(chosen))
        return entries.until(self._source, rows, faults)

    def _codes(self, words: Words, groups: Ints, at: Ints, faults: list[tuple[int, str]]) -> Floats:
        """Convert each distinct pair of a group and a text once."""
        keys = (groups[at] + 1) * len(words.distinct) + words.at
        if keys.max() < 4 * len(keys):  # counting is faster than sorting
            present = np.bincount(keys) > 0
            found, inverse = np.flatnonzero(present), (np.cumsum(present) - 1)[keys]
        else:
            found, inverse = np.unique(keys, return_inverse=True)
        table, causes = np.full(len(found), math.nan), {}
        for i, key in enumerate(found.tolist()):
            group, word = divmod(key, len(words.distinct))
            if (text := words.distinct[word]) is not None:
                try:
                    table[i] = self._vocabularies[group - 1][text] if group else number(text)
                except KeyError:
                    causes[i] = f"{shown(text)} is not one of the declared values."
                except BadCell as error:
                    causes[i] = f"{shown(text)} {error}"
        if causes:
            first = int(np.isin(inverse, list(causes)).argmax())
            faults.append((int(at[first]), causes[int(inverse[first])]))
        return table[inverse]


def _filter(array: Any, chosen: Bools) -> Any:
    import pyarrow as pa

    if chosen.all():
        return array
    bits = pa.py_buffer(np.packbits(chosen, bitorder="little"))
    return array.filter(pa.Array.from_buffers(pa.bool_(), len(chosen), [None, bits]))
