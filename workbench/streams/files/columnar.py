"""Typed columns, by way of Arrow: Parquet files and data frames."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from workbench.streams.files.source import (
    DATE,
    MAX_DENSE_COLUMNS,
    NOMINAL,
    NUMERIC,
    Column,
    Rows,
    Source,
    Words,
    class_by_name,
    distinct_names,
)
from workbench.streams.files.split import to_numpy

METADATA = b"stream-workbench"  # the key under which export keeps what Parquet has no place for
FORMAT = 1
_MILLISECONDS = {"s": 1e3, "ms": 1.0, "us": 1e-3, "ns": 1e-6}


def kind_of(arrow_type: Any) -> str | None:
    """Empty for text, whose cells decide; None for lists, images and the like."""
    from pyarrow import types

    if types.is_dictionary(arrow_type) or types.is_boolean(arrow_type):
        return NOMINAL
    if types.is_integer(arrow_type) or types.is_floating(arrow_type):
        return NUMERIC
    if types.is_decimal(arrow_type) or types.is_null(arrow_type):
        return NUMERIC
    if types.is_temporal(arrow_type) and not types.is_interval(arrow_type):
        return DATE
    return "" if "string" in str(arrow_type) and not types.is_nested(arrow_type) else None


def arrow_rows(arrays: list[Any], first: int) -> Rows:
    import pyarrow as pa

    count = len(arrays[0])
    rows = Rows(np.arange(first, first + count), np.zeros((count, len(arrays)), order="F"))
    for j, array in enumerate(arrays):
        kind = kind_of(array.type)
        if kind == NUMERIC:
            rows.numbers[:, j] = to_numpy(array.cast(pa.float64(), safe=False), np.float64)
        elif kind == DATE:
            whole = np.int32 if array.type.bit_width == 32 else np.int64
            unit = getattr(array.type, "unit", "ms")
            scale = 86_400_000.0 if pa.types.is_date32(array.type) else _MILLISECONDS[unit]
            ticks = to_numpy(array, whole)
            rows.numbers[:, j] = ticks * scale if scale >= 1 else ticks / round(1 / scale)
        elif kind is not None:
            coded = array.dictionary_encode()
            distinct = [None if x is None else str(x) for x in coded.dictionary.to_pylist()]
            at = to_numpy(coded.indices.cast(pa.int64()), np.int64, len(distinct))
            rows.words[j] = Words([*distinct, None], at)
    return rows


class Parquet(Source):
    unit = "row"

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.name
        with self._open() as file:
            schema = file.schema_arrow
        self.limit_columns(len(schema), MAX_DENSE_COLUMNS)
        kinds = [kind_of(field.type) for field in schema]
        names = distinct_names(schema.names)
        self.columns = [Column(name, kind or "") for name, kind in zip(names, kinds, strict=True)]
        try:
            index = (schema.pandas_metadata or {}).get("index_columns", [])
            self.spare = [j for j, name in enumerate(names) if kinds[j] is None or name in index]
            if METADATA in (schema.metadata or {}):
                self._restore(json.loads(schema.metadata[METADATA]))
            elif NUMERIC in [kind for j, kind in enumerate(kinds) if j not in self.spare][-1:]:
                self.target = class_by_name(self.columns)
        except ValueError, KeyError, TypeError, IndexError, AttributeError:
            raise self.fault(None, "its description of the columns is damaged.") from None

    def _restore(self, saved: dict[str, Any]) -> None:
        if saved["format"] > FORMAT:
            self.notes = ["A later release wrote this file, so only its plain columns are read."]
            return
        # By name, since other programs keep the description when they drop or move columns.
        for j, column in enumerate(self.columns):
            if values := tuple(map(str, saved["values"].get(column.name, ()))):
                self.columns[j] = Column(column.name, NOMINAL, values)
        places = {column.name: j for j, column in enumerate(self.columns)}
        self.labels = [places[name] for name in saved["labels"] if name in places]
        self.target, self.sparse = places.get(saved["target"]), bool(saved["sparse"])

    def _open(self) -> Any:
        import pyarrow as pa
        from pyarrow import parquet

        try:
            return parquet.ParquetFile(self.path.resolve(), buffer_size=2**16, pre_buffer=False)
        except (pa.ArrowException, OSError, ValueError) as error:
            raise self.fault(None, f"this is not a sound Parquet file ({error}).") from None

    def rows(self, as_words: set[int]) -> Iterator[Rows]:
        import pyarrow as pa

        done, size = 0, min(65_536, max(64, 2**19 // len(self.columns)))
        with self._open() as file:
            try:
                for batch in file.iter_batches(size, use_threads=False):
                    batch.validate(full=True)
                    rows = arrow_rows(batch.columns, done + 1)
                    done += len(rows)
                    self.progress = done / max(file.metadata.num_rows, 1)
                    self.consumed = done * len(self.columns) * 8
                    yield rows
            except (pa.ArrowException, OSError, ValueError) as error:
                raise self.fault(done + 1, f"the file is damaged from here ({error}).") from None
