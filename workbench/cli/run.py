"""`workbench run`."""

import json
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli.options import AsJson, Folder, Predictions, Specs
from workbench.cli.output import on_interrupt, print_json, print_table, progress_bar
from workbench.core.errors import WorkbenchError
lazy from workbench.core.saving import write_text
lazy from workbench.evaluation.metrics import format_value, metric
lazy from workbench.experiments.experiment import Experiment
lazy from workbench.experiments.result import NO_SCORES, Result
lazy from workbench.experiments.run import Run
lazy from workbench.experiments.saving import tables
lazy from workbench.experiments.saving.files import save_experiment
lazy from workbench.experiments.saving.predictions import prediction_file
lazy from workbench.experiments.saving.result_files import SUFFIX, save_result


def _spec(help: str) -> Any:
    return typer.Option(metavar="SPEC", help=help)


def run(
    file: Annotated[
        Path | None, typer.Argument(help="A saved experiment (.toml). Options override it.")
    ] = None,
    stream: Annotated[str | None, _spec("A stream, or the path of a data file.")] = None,
    learner: Annotated[Specs, _spec("A learner. Repeat it to compare several.")] = None,
    evaluator: Annotated[str | None, _spec("By default Prequential.")] = None,
    detector: Annotated[Specs, _spec("By default ADWIN. Repeat it, or give none.")] = None,
    rows: Annotated[int | None, typer.Option(help="By default a whole file, or 100000.")] = None,
    seed: Annotated[int | None, typer.Option(help="By default 1.")] = None,
    tolerance: Annotated[
        int | None, typer.Option(help="Rows after a drift within which an alarm is a hit.")
    ] = None,
    out: Folder = None,
    predictions: Predictions = None,
    as_json: AsJson = False,
) -> None:
    """Run an experiment and print its metrics."""
    given = {"stream": stream, "learners": learner, "evaluator": evaluator}
    numbers = {"rows": rows, "seed": seed, "tolerance": tolerance}
    values: dict[str, Any] = {k: v for k, v in (given | numbers).items() if v is not None}
    if detector:
        chosen = [spec for spec in detector if spec.lower() != "none"]
        values["detector"] = chosen[0] if len(chosen) == 1 else chosen or None
    if file:
        from workbench.experiments.saving.files import load_experiment

        if file.suffix.lower() != ".toml":
            raise WorkbenchError(f"{file} is no experiment (.toml). Give data with --stream.")
        experiment = load_experiment(file).replace(**values)
    elif stream is None or not learner:
        raise WorkbenchError(
            "Give a stream and a learner, as in: "
            "workbench run --stream Hyperplane --learner HoeffdingTree"
        )
    else:
        experiment = Experiment(**values)
    run_and_report(experiment, out, as_json, predictions)


def run_and_report(
    experiment: Experiment,
    out: Path | None,
    as_json: bool,
    predictions: Path | None = None,
    summary: Callable[[Result], None] | None = None,
) -> None:
    if out:
        out.mkdir(parents=True, exist_ok=True)  # fail now, not after the run
    with ExitStack() as files:
        writers = (
            [files.enter_context(prediction_file(experiment, predictions))] if predictions else []
        )
        result = _drive(experiment, writers)
        if writers and result.error and not result.rows:
            raise WorkbenchError(result.error)
        if result.rows:
            print_json(result.to_dict()) if as_json else (summary or _print_summary)(result)
            if out:
                _save(result, out)
    failures = [learner.error for learner in result.learners if learner.error]
    if result.status == "finished" and not any(len(x.curve["row"]) for x in result.learners):
        print(NO_SCORES, file=sys.stderr)
    for failure in failures:
        print(f"Error: {failure}", file=sys.stderr)
    if result.error and result.error not in failures:
        raise WorkbenchError(result.error)
    if failures or result.status == "stopped":
        raise typer.Exit(1 if failures else 130)


def _drive(experiment: Experiment, observers: Any) -> Result:
    running = Run(experiment, observers=observers)
    with on_interrupt(running.stop), progress_bar("Running") as advance:
        return running.drive(lambda result: advance(result.rows, result.expected_rows))


def _print_summary(result: Result) -> None:
    print(f"{result.rows:,} rows of {result.experiment.stream}")
    for number, learner in enumerate(result.learners, 1):
        print(f"  [{number}] {learner.learner}")
    keys = dict.fromkeys(key for learner in result.learners for key in learner.metrics)
    table = [["", *(f"[{number + 1}]" for number in range(len(result.learners)))]]
    for key in [*keys, "seconds", "model_bytes"]:
        table.append(
            [metric(key).title, *(format_value(key, x.figure(key)) for x in result.learners)]
        )
    for watches in zip(*(learner.watches for learner in result.learners), strict=True):
        table.append([f"{watches[0].detector} alarms", *(f"{len(w.alarms):,}" for w in watches)])
        scores = [watch.score for watch in watches if watch.score]
        if scores and result.true_drifts:
            table += [
                ["  drifts found", *(f"{s.hits} of {s.hits + s.misses}" for s in scores)],
                ["  false alarms", *(f"{s.false_alarms:,}" for s in scores)],
                ["  mean delay", *("–" if s.delay is None else f"{s.delay:,.0f}" for s in scores)],
            ]
    print()
    print_table(table)


def _save(result: Result, folder: Path) -> None:
    save_result(result, folder / f"run{SUFFIX}")
    write_text(folder / "result.json", json.dumps({"format": 1, **result.to_dict()}, indent=1))
    tables.write_csv(folder / "summary.csv", tables.summary_records(result))
    tables.write_csv(folder / "curves.csv", tables.curve_records(result))
    tables.write_csv(folder / "events.csv", tables.event_records(result), tables.EVENT_COLUMNS)
    save_experiment(result.experiment, folder / "experiment.toml")
