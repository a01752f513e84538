"""Results as tables: CSV files and data frames."""

import csv
import io
import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.saving import inert, write_text
from workbench.experiments.result import Result

Record = dict[str, Any]


def summary_records(result: Result) -> Iterator[Record]:
    """A record per learner, with the first detector's score."""
    for learner in result.learners:
        score = learner.watches[0].score if learner.watches else None
        yield {
            "learner": learner.learner,
            "rows": result.rows,
            **learner.metrics,
            "seconds": learner.seconds,
            "model_bytes": learner.model_bytes,
            "alarms": len(learner.alarms),
            **({f"drift_{key}": value for key, value in asdict(score).items()} if score else {}),
            "error": learner.error,
        }


def curve_records(result: Result) -> Iterator[Record]:
    """A record per learner and point."""
    for learner in result.learners:
        for values in zip(*(column.tolist() for column in learner.curve.values()), strict=True):
            yield {"learner": learner.learner, **dict(zip(learner.curve, values, strict=True))}


def event_records(result: Result) -> list[Record]:
    """True drifts, alarms, warnings and the learners' own events, by row."""
    events = [(drift.start, "true drift", "", drift.concept) for drift in result.true_drifts]
    for learner in result.learners:
        events += [(e.row, e.kind, learner.learner, e.detail) for e in learner.events]
        for watch in learner.watches:
            events += [(row, "alarm", learner.learner, watch.detector) for row in watch.alarms]
            events += [(row, "warning", learner.learner, watch.detector) for row in watch.warnings]
    return [dict(zip(EVENT_COLUMNS, event, strict=True)) for event in sorted(events)]


EVENT_COLUMNS = ("row", "event", "learner", "detail")


def write_csv(
    path: str | os.PathLike[str], records: Iterable[Record], columns: Iterable[str] = ()
) -> None:
    """Undefined figures become empty cells. `columns` gives a header even with no records."""
    records = list(records)
    header = list(dict.fromkeys([*columns, *(key for record in records for key in record)]))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(inert, header))
    for record in records:
        cells = (record.get(key) for key in header)
        writer.writerow(inert(cell) if cell == cell else None for cell in cells)
    write_text(path, text.getvalue())


def result_frame(result: Result, table: str) -> Any:
    tables = {"summary": summary_records, "curves": curve_records, "events": event_records}
    if table not in tables:
        raise WorkbenchError(f"There is no table {table!r}. Choose from: {', '.join(tables)}.")
    return frame(tables[table](result), EVENT_COLUMNS if table == "events" else None)


def frame(records: Iterable[Record], columns: Iterable[str] | None = None) -> Any:
    try:
        import pandas
    except ImportError:
        raise WorkbenchError("Data frames need pandas: pip install pandas") from None
    # Without None, a column of undefined figures is still a column of numbers.
    known = [
        {key: math.nan if value is None and key != "error" else value for key, value in r.items()}
        for r in records
    ]
    return pandas.DataFrame(known, columns=columns)
