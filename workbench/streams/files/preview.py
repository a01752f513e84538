"""A look at a stream's columns and first rows, and the changes that a user can make to them."""

from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from workbench.core.errors import ParameterError, WorkbenchError, explain
from workbench.core.stream import Stream
from workbench.streams.files.cells import number_name
from workbench.streams.files.delimited import Delimited
from workbench.streams.files.file import File
from workbench.streams.files.formats import source_of
from workbench.streams.files.layout import Layout
from workbench.streams.files.roles import Roles, assign
from workbench.streams.files.source import NOMINAL, NUMERIC, Column, Source
from workbench.streams.files.text import TextSource
from workbench.streams.summary import Summary, summarise

FEATURE, CLASS, LABEL, LEFT_OUT = "feature", "class", "label", "left out"
SPECIAL = {"weight": "weight", "tuple id": "tuple_id", "probability": "probability"}
SHOWN_ROWS, SHOWN_COLUMNS = 30, 300
_CELLS = 3_000_000  # the statistics cover about so many


class Entry(NamedTuple):
    name: str
    role: str
    kind: str = ""
    missing: int | None = None
    values: str = ""


@dataclass
class Preview:
    stream: Stream
    entries: list[Entry] = field(default_factory=list)
    header: list[str] = field(default_factory=list)  # of `cells`
    cells: list[list[str]] = field(default_factory=list)
    summary: Summary | None = None
    error: str = ""
    is_text: bool = True  # it has an encoding
    is_delimited: bool = False
    unfit: set[str] = field(default_factory=set)  # columns that are features only when told so

    def named(self, role: str) -> list[str]:
        return [entry.name for entry in self.entries if entry.role == role]


def preview(stream: Stream) -> Preview:
    """A file that cannot be run still shows its columns, so that the fault can be put right."""
    seen = Preview(stream)
    try:
        seen.summary = summarise(stream, SHOWN_ROWS, cells=_CELLS)
    except (WorkbenchError, OSError) as error:
        seen.error = explain(error)
    try:
        if isinstance(stream, File):
            _look_at_file(seen, stream)
        elif seen.summary:
            _look_at_rows(seen, seen.summary)
    except (WorkbenchError, OSError) as error:
        seen.error = seen.error or explain(error)
    return seen


def _look_at_rows(seen: Preview, summary: Summary) -> None:
    schema = summary.schema
    columns = [Column(name, NOMINAL if x else NUMERIC, x) for name, x in schema.features]
    seen.entries = [_feature(column, summary, place) for place, column in enumerate(columns)]
    seen.entries += _outputs(summary)
    X, y = summary.first_rows(SHOWN_COLUMNS)
    outputs = list(schema.labels or [schema.target])[:SHOWN_COLUMNS]
    seen.header = [column.name for column in columns[:SHOWN_COLUMNS]] + outputs
    for row, target in zip(X, y, strict=True):
        row += target[:SHOWN_COLUMNS] if schema.multi_label else [target]
        seen.cells.append(
            ["?" if x is None else x if isinstance(x, str) else f"{x:g}" for x in row]
        )


def _look_at_file(seen: Preview, file: File) -> None:
    layout: Layout | None = getattr(seen.summary.reader, "layout", None) if seen.summary else None
    seen.is_delimited = bool(file.separator) or Path(file.path).suffix.lower() != ".arff"
    source = layout.source if layout else source_of(Path(file.path).expanduser(), file)
    seen.is_text, seen.is_delimited = isinstance(source, TextSource), isinstance(source, Delimited)
    if layout and seen.summary:
        columns, roles = layout.columns, layout.roles
        entries = {j: _feature(columns[j], seen.summary, i) for i, j in enumerate(layout.features)}
        outputs = roles.labels if roles.target is None else [roles.target]
        for j, entry in zip(outputs, _outputs(seen.summary), strict=True):
            entries[j] = entry._replace(name=columns[j].name)
        parts = _parts(roles) | dict.fromkeys(layout.free_text, LEFT_OUT)
        seen.unfit = {columns[j].name for j in (*layout.free_text, *source.spare)}
    else:
        source.shape(source.measure(whole=False))
        columns, entries = source.columns, {}
        try:
            parts = _parts(assign(source, file))
        except WorkbenchError:
            parts = dict.fromkeys(range(len(columns)), FEATURE)
    seen.entries = [
        entries.get(j) or Entry(column.name, parts.get(j, LEFT_OUT), column.kind)
        for j, column in enumerate(columns)
    ]
    _first_cells(seen, source)


def _parts(roles: Roles) -> dict[Any, str]:
    parts: dict[Any, str] = dict.fromkeys(roles.features, FEATURE)
    parts |= dict.fromkeys(roles.labels, LABEL) | {roles.target: CLASS}
    return parts | {getattr(roles, name): role for role, name in SPECIAL.items()}


def _first_cells(seen: Preview, source: Source) -> None:
    """The rows as the file has them. Of very many columns, the first ones and the last ones."""
    every = range(len(source.columns))
    chosen = sorted({*every[: SHOWN_COLUMNS - 50], *every[-50:]})
    parts: Any = source.rows(set(chosen))
    with closing(parts):
        rows = next(parts, None)
    if rows is not None:
        rows = rows[:SHOWN_ROWS]
        seen.header = [source.columns[j].name for j in chosen]
        words = [rows.as_words(j, source.columns[j]) for j in chosen]
        texts = [["?" if x.distinct[i] is None else x.distinct[i] for i in x.at] for x in words]
        seen.cells = [list(row) for row in zip(*texts, strict=True)]


def _feature(column: Column, summary: Summary, place: int) -> Entry:
    lowest, highest = float(summary.lowest[place]), float(summary.highest[place])
    if column.values or lowest != lowest:
        values = _listed(column.values)
    elif column.kind == NUMERIC:
        values = f"{lowest:.5g} to {highest:.5g}"
    else:
        values = " to ".join(map(_moment, (lowest, highest)))
    return Entry(column.name, FEATURE, column.kind, int(summary.missing[place]), values)


def _moment(milliseconds: float) -> str:
    if abs(milliseconds) > 1e15:
        return number_name(milliseconds)
    text = str(np.datetime64(int(milliseconds // 1000), "s"))
    return text.removeprefix("1970-01-01T").removesuffix("T00:00:00").replace("T", " ")


def _outputs(summary: Summary) -> list[Entry]:
    schema = summary.schema
    if not schema.multi_label:
        return [Entry(schema.target, CLASS, NOMINAL, summary.unlabelled, _listed(schema.classes))]
    return [
        Entry(name, LABEL, NOMINAL, None, f"in {count / summary.rows:.1%} of rows")
        for name, count in zip(schema.labels, summary.counts.tolist(), strict=True)
    ]


def _listed(values: tuple[str, ...]) -> str:
    return ", ".join(values[:8]) + (f" and {len(values) - 8:,} more" if len(values) > 8 else "")


def with_role(file: File, seen: Preview, names: list[str], role: str) -> File:
    """The file with these columns put to this use."""
    if len(names) > 1 and (role == CLASS or role in SPECIAL):
        raise ParameterError(f"Only one column can be the {role}.")
    chosen = set(names)
    values: dict[str, Any] = {"ignore": _without(file.ignore, chosen)}
    values |= {name: None for x, name in SPECIAL.items() if chosen & set(seen.named(x))}
    labels = seen.named(LABEL)
    if role == CLASS:
        values |= {"target": names[0], "labels": None, "label_file": None}
    elif role == LABEL or chosen & set(labels):
        labels = _without(labels, chosen) + names * (role == LABEL)
        values |= {"target": None, "labels": labels or 0, "label_file": None}
    elif chosen & set(seen.named(CLASS)):
        if role == FEATURE:
            raise ParameterError("Choose another class first. This one then becomes a feature.")
        values["target"] = None
    if role == LEFT_OUT:
        values["ignore"] += names
    elif role in SPECIAL:
        values[SPECIAL[role]] = names[0]
    elif role == FEATURE and (unfit := [name for name in names if name in seen.unfit]):
        return with_kind(file.replace(**values), unfit, NOMINAL)
    return file.replace(**values)


def with_kind(file: File, names: list[str], kind: str) -> File:
    """The file with these columns read as NUMERIC or as NOMINAL."""
    lists = {x: _without(getattr(file, x), set(names)) for x in (NUMERIC, NOMINAL)}
    lists[kind] += names
    return file.replace(**lists)


def _without(names: Any, unwanted: set[str]) -> list[str]:
    return [name for name in names if name not in unwanted]
