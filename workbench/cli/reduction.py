"""`workbench study` and `workbench reduce`."""

from typing import Annotated

import typer

from workbench.cli.options import AsJson, Data, DataOut, Folder, Seed, Specs
from workbench.cli.output import print_table, progress_bar
from workbench.cli.run import run_and_report
from workbench.core.errors import WorkbenchError
lazy from workbench.algorithms.pipeline import Pipeline
lazy from workbench.algorithms.reduction.prototype_knn import PrototypeKNN
lazy from workbench.core.data_paths import refuse_own_data
lazy from workbench.core.spec import parse
lazy from workbench.evaluation.evaluators.finite import CrossValidation, TrainTest
lazy from workbench.evaluation.metrics import format_value, metric
lazy from workbench.experiments.reduced_set import reduce_stream
lazy from workbench.experiments.result import Result
lazy from workbench.experiments.study import FIGURES, pipeline_names, reduction_study, trade_offs

Rows = Annotated[int | None, typer.Option(help="By default a whole file, or 2000.")]
Distance = Annotated[str, typer.Option(help="Such as euclidean, manhattan, cosine or dtw.")]


def study(
    stream: Data,
    test: Annotated[
        str | None, typer.Option(metavar="SPEC", help="A test file, in place of folds.")
    ] = None,
    folds: Annotated[int | None, typer.Option(help="By default 5.")] = None,
    frames: Annotated[int, typer.Option(help="PAA's frames.")] = 12,
    distance: Distance = "euclidean",
    rows: Rows = None,
    seed: Seed = 1,
    out: Folder = None,
    as_json: AsJson = False,
) -> None:
    """Compare six data reductions for 1-NN, raw and after PAA."""
    if test is not None and folds is not None:
        raise WorkbenchError("Give --test or --folds, not both.")
    evaluator = (
        TrainTest().replace(test=test)
        if test is not None
        else CrossValidation(folds=5 if folds is None else folds)
    )
    experiment = reduction_study(
        stream, frames=frames, evaluator=evaluator, rows=rows, seed=seed, distance=distance.lower()
    )
    run_and_report(experiment, out, as_json, summary=_print_study)


def _print_study(result: Result) -> None:
    experiment = result.experiment
    best = {point.learner for point in trade_offs(result) if point.best}
    table = [["", "Pipeline", *(metric(key).title for key in FIGURES)]]
    for index, name in enumerate(pipeline_names(experiment.learners) or ()):
        figures = (format_value(key, result.learners[index].figure(key)) for key in FIGURES)
        table.append(["*" if index in best else "", name, *figures])
    ending = "" if result.status == "finished" else f" ({result.status} before the end)"
    print(f"{result.rows:,} rows of {experiment.stream}, by {experiment.evaluator}{ending}\n")
    print_table(table, text_columns=2)
    print("\n* A best trade-off: nothing that compares fewer values to classify is as accurate.")


def reduce(
    stream: Data,
    out: DataOut,
    reducer: Annotated[
        Specs, typer.Option(metavar="SPEC", help="Repeat it to chain. By default ENN, then RSP3.")
    ] = None,
    filters: Annotated[
        Specs, typer.Option("--filter", metavar="SPEC", help="Applied first, such as 'PAA(12)'.")
    ] = None,
    distance: Distance = "euclidean",
    rows: Rows = None,
    seed: Seed = 1,
) -> None:
    """Reduce a data set, and save the prototypes."""
    base = PrototypeKNN().replace(distance=distance.lower())
    base = base.replace(reducers=reducer) if reducer else base
    learner, source = Pipeline(base=base).replace(filters=filters or ()), parse(stream, "stream")
    if out.suffix.lower() not in (".arff", ".csv", ".parquet"):  # say so now, not after the work
        raise WorkbenchError(f"{out.name}: the name must end in .arff, .csv or .parquet.")
    refuse_own_data(source, out)
    with progress_bar("Reducing") as advance:
        reduced = reduce_stream(source, learner, rows, seed, lambda s: advance(int(1000 * s), 1000))
    reduced.save(out)
    print(
        f"Reduced {len(reduced.rows):,} rows to {len(reduced.prototypes):,} prototypes "
        f"({reduced.reduction_rate:.2%} fewer) in {out}"
    )
