"""`workbench inspect` and `workbench export`."""

import math
import sys
from typing import Annotated, Any

import typer

from workbench.cli.options import AsJson, Data, DataOut, Seed
from workbench.cli.output import print_json, print_table, progress_bar
lazy from workbench.core.spec import parse
lazy from workbench.streams.files.export import export as write_stream
lazy from workbench.streams.summary import Summary, summarise

_LISTED = 30  # features and classes in the text form; JSON has them all


def inspect(
    spec: Data,
    rows: Annotated[
        int | None, typer.Option(min=1, help="First rows to show, and to generate. By default 10.")
    ] = None,
    seed: Seed = 1,
    as_json: AsJson = False,
) -> None:
    """Show a stream's columns, their statistics and the first rows."""
    stream = parse(spec, "stream")
    with progress_bar("Reading") as advance:
        summary = summarise(stream, rows or 10, rows or 10_000, seed, advance)
    if as_json:
        print_json(_as_dict(summary))
        for note in summary.notes:  # apart, so that the same data prints the same in any dialect
            print(note, file=sys.stderr)
    else:
        print(f"{summary.rows:,} {'tuples' if summary.schema.uncertain else 'rows'} of {stream}")
        _print_summary(summary)


def export(
    spec: Data,
    out: DataOut,
    rows: Annotated[
        int | None, typer.Option(min=1, help="By default a whole file, or 100000.")
    ] = None,
    seed: Seed = 1,
) -> None:
    """Write a stream to a file."""
    with progress_bar("Writing") as advance:
        written = write_stream(parse(spec, "stream"), out, rows, seed, advance)
    print(f"Wrote {written:,} rows to {out}.")


def _features(summary: Summary) -> list[dict[str, Any]]:
    ranges = zip(summary.lowest, summary.means, summary.highest, strict=True)
    return [
        {"name": name, "type": "nominal" if values else "numeric", "missing": int(missing)}
        | (
            {"values": values}
            if values
            else {
                key: float(x) if math.isfinite(x) else None
                for key, x in zip(("min", "mean", "max"), figures, strict=True)
            }
        )
        for (name, values), missing, figures in zip(
            summary.schema.features, summary.missing, ranges, strict=True
        )
    ]


def _as_dict(summary: Summary) -> dict[str, Any]:
    schema, first = summary.schema, summary.first
    X, y = summary.first_rows()
    found: dict[str, Any] = {
        "rows": summary.rows,
        "n_features": schema.n_features,
        "feature_names": [feature.name for feature in schema.features],
    }
    counts = dict(zip(schema.labels or schema.classes, summary.counts.tolist(), strict=True))
    if schema.multi_label:
        found |= {"labels": schema.labels, "classes": ["0", "1"], "label_counts": counts}
        found["label_cardinality"] = summary.cardinality
        y = [[None if x is None else str(x) for x in row] for row in y]
    else:
        found |= {"target": schema.target, "classes": schema.classes, "class_counts": counts}
    found |= {"X": X, "y": y}
    if first and (summary.weighted or schema.uncertain):
        found["weights"] = first.w.tolist()
    if first and schema.uncertain:
        found["tuples"] = first.ids.tolist()
    return found | {
        "unlabelled": summary.unlabelled,
        "sparse": schema.sparse,
        "uncertain": schema.uncertain,
        "features": _features(summary),
    }


def _cell(value: Any) -> str:
    if value is None or isinstance(value, int | float):
        return "?" if value is None else f"{value:.6g}"
    text = value if value.isprintable() else repr(value)[1:-1]
    return text if len(text) <= 40 else text[:39] + "…"


def _print_some(table: list[list[str]], total: int, text_columns: int) -> None:
    print()
    print_table(table, text_columns)
    if total > _LISTED:
        print(f"… and {total - _LISTED:,} more")


def _print_summary(summary: Summary) -> None:
    schema = summary.schema
    for note in summary.notes:
        print(note)
    table = [["Feature", "Type", "Missing", "Min", "Mean", "Max"]]
    for x in _features(summary)[:_LISTED]:
        kind = f"nominal ({len(x['values'])})" if "values" in x else "numeric"
        figures = [_cell(x.get(key, "")) for key in ("min", "mean", "max")]
        table.append([_cell(x["name"]), kind, f"{x['missing']:,}", *figures])
    _print_some(table, schema.n_features, 2)

    outputs = list(zip(schema.labels or schema.classes, summary.counts.tolist(), strict=True))
    unlabelled = [("(unlabelled)", summary.unlabelled)] * (summary.unlabelled > 0)
    table = [
        ["Label" if schema.multi_label else f"Class ({_cell(schema.target)})", "Rows", "Share"]
    ]
    for name, count in unlabelled + outputs[:_LISTED]:
        table.append([_cell(name), f"{count:,}", f"{count / max(1, summary.rows):.1%}"])
    _print_some(table, len(outputs), 1)
    if schema.multi_label:
        print(f"Label cardinality: {summary.cardinality:.3f}")

    def some(cells: list[Any]) -> list[str]:
        return [*map(_cell, cells[:8]), *["…"] * (len(cells) > 8)]

    names = [feature.name for feature in schema.features]
    table = [[*some(names), "labels" if schema.multi_label else _cell(schema.target)]]
    for row, y in zip(*summary.first_rows(9), strict=True):
        if schema.multi_label:
            y = ", ".join(name for name, on in zip(schema.labels, y, strict=True) if on)
        table.append([*some(row), _cell(y)])
    _print_some(table, 0, 0)
