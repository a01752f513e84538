"""`workbench grid` and `workbench report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.output import on_interrupt, print_json, print_table, progress_bar
from workbench.core.errors import WorkbenchError
lazy from workbench.experiments.grid import sheets
lazy from workbench.experiments.grid.analysis import Analysis
lazy from workbench.experiments.grid.comparison import Comparison, load_comparison
lazy from workbench.experiments.grid.grid import load_grid
lazy from workbench.experiments.grid.run import GridRun
lazy from workbench.experiments.saving.tables import write_csv

Figure = Annotated[str | None, typer.Option(help="The figure to analyse. By default the first.")]
Alpha = Annotated[float, typer.Option(help="The level of the tests and confidence bands.")]
REPORTS = ("summary.csv", "tables.md", "tables.tex", "report.html")


def grid(
    file: Annotated[Path, typer.Argument(help="A grid (.toml), or a grid's folder to resume.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Where cells and reports are stored.")
    ] = None,
    workers: Annotated[int | None, typer.Option(help="By default one per core.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")
    ] = None,
    metric: Figure = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every cell as JSON.")] = False,
) -> None:
    """Run every learner on every stream. Running again computes only what is missing."""
    if file.is_dir():
        chosen, out = load_comparison(file).grid(), out or file
    else:
        chosen = load_grid(file)
    if out is None:
        raise WorkbenchError("Name a folder for the results with --out.")
    run = GridRun(chosen, out, workers, scheduler)
    comparison = _drive(run)
    counts = comparison.counts()
    for failure in comparison.failures():
        print(f"Error: {failure}", file=sys.stderr)
    print(
        f"{counts['finished']:,} of {len(comparison.cells):,} cells are in {out}: "
        f"{counts['finished'] - run.reused:,} computed, {run.reused:,} reused, "
        f"{counts['failed']:,} failed.",
        file=sys.stderr,
    )
    write_csv(out / "cells.csv", comparison.records())
    if as_json:
        print_json({"cells": list(comparison.records())})
    if comparison.metrics():
        analysis = comparison.analyse(metric)
        for name in REPORTS:
            analysis.export(out / name)
        if not as_json:
            _print_analysis(analysis)
    if counts["cancelled"] or counts["failed"]:
        raise typer.Exit(130 if counts["cancelled"] else 1)


def report(
    folder: Annotated[Path, typer.Argument(help="A grid's folder, finished or not.")],
    metric: Figure = None,
    alpha: Alpha = 0.05,
    out: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Write a .csv, .md, .tex, .html or .svg. Repeatable."),
    ] = None,
) -> None:
    """Analyse a grid's results. Any figure will do, and no cell is computed."""
    analysis = load_comparison(folder).analyse(metric, alpha)
    for path in out or ():
        analysis.export(path)
    _print_analysis(analysis)


def _drive(run: GridRun) -> Comparison:
    lacked = False

    def show(_: object) -> None:
        nonlocal lacked
        if run.lacks_workers and not lacked:
            print("The cluster has no workers yet. Waiting for `dask worker`.", file=sys.stderr)
        lacked = run.lacks_workers
        if comparison := run.snapshot():
            counts = comparison.counts()
            advance(counts["finished"] + counts["failed"], len(comparison.cells))

    with on_interrupt(run.stop), progress_bar("Running cells") as advance:
        return run.drive(show)


def _print_analysis(analysis: Analysis) -> None:
    for sheet in (
        sheets.means(analysis),
        sheets.pairs(analysis),
        sheets.numbered(analysis.comparison),
    ):
        if sheet.rows:
            print(sheet.title)
            print_table([sheet.header, *sheet.rows], sheet.text_columns)
            print()
    print("\n".join(analysis.tests.verdicts))
