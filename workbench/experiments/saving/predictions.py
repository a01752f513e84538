"""Writes every prediction of a run to a file as it is made, so memory stays flat."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from workbench.core.arrays import Array
from workbench.core.block import Block
from workbench.core.data_paths import refuse_own_data
from workbench.core.errors import WorkbenchError
from workbench.core.saving import atomic_path, inert
from workbench.core.schema import Schema
from workbench.evaluation.evaluator import Bench
from workbench.experiments.experiment import Experiment
from workbench.experiments.result import Result
from workbench.experiments.run import Run, RunError

_BATCH_CELLS = 1 << 19


def export_predictions(experiment: Experiment, path: str | os.PathLike[str]) -> Result:
    """Run an experiment and write a record per tested row and learner to a .csv or .parquet."""
    with prediction_file(experiment, path) as writer:
        result = Run(experiment, observers=[writer]).drive()
        if result.error:
            raise RunError(result.error, result)
    return result


def export_again(
    result: Result, path: str | os.PathLike[str], cancelled: Callable[[], bool]
) -> None:
    """Write the predictions behind a result, by running its experiment as far as it came."""
    experiment = result.experiment
    if result.status != "finished" and experiment.evaluator.ordered:
        experiment = experiment.replace(rows=result.rows)
    with prediction_file(experiment, path) as writer:
        run = Run(experiment, observers=[writer])
        again = run.drive(lambda _: run.stop() if cancelled() else None)
        if again.status != "finished":
            raise RunError(again.error or "The export was cancelled.", again)
        if again.departs_from(result):
            raise WorkbenchError(
                "Running again gives other results, so these would not be this run's predictions. "
                "Its data, a plug-in or the release has changed: press Run, then export."
            )


@contextmanager
def prediction_file(
    experiment: Experiment, path: str | os.PathLike[str]
) -> Iterator[PredictionWriter]:
    """An observer for a run. The file appears, whole, when the block ends well."""
    target = Path(path)
    if target.suffix.lower() not in (".csv", ".parquet"):
        raise WorkbenchError(f"Cannot write predictions to {path}: name a .csv or .parquet file.")
    refuse_own_data(experiment, target)
    with atomic_path(target) as draft, ExitStack() as stack:
        writer = PredictionWriter(draft, stack)
        yield writer
        writer.finish()


class PredictionWriter:
    def __init__(self, path: Path, stack: ExitStack) -> None:
        self._path, self._stack = path, stack
        self._csv = path.suffix.lower() == ".csv"
        self._bench: Bench | None = None
        self._schema: Schema | None = None
        self._learners: list[str] = []
        self._waiting: list[tuple[int, Array, Array, Array, Array]] = []
        self._rows = 0
        self._file: Any = None
        self._failure: OSError | None = None

    def next_stop(self, bench: Bench) -> None:
        if bench is not self._bench:  # asked before the first block, and again if a run starts over
            self._stack.close()
            self._bench, self._file, self._waiting, self._rows = bench, None, [], 0
            self._schema = bench.reader.schema
            self._learners = [repr(lane.learner) for lane in bench.lanes]
            for index, lane in enumerate(bench.lanes):
                lane.listener = partial(self._hear, index)

    def _hear(self, learner: int, block: Block, outputs: Array) -> None:
        self._waiting.append((learner, block.ids, block.y, block.w, outputs))
        self._rows += len(block)

    def observe(self, bench: Bench, resting: bool) -> None:
        if self._rows * (bench.reader.schema.n_outputs + 4) > _BATCH_CELLS:
            self._flush()

    def finish(self) -> None:
        if self._failure:  # the run has swallowed it
            raise self._failure
        self._flush()
        if self._file is None:
            raise WorkbenchError("No row was tested, so there are no predictions to write.")

    def _flush(self) -> None:
        from pyarrow import csv, parquet

        if not self._waiting or self._schema is None:
            return
        table = self._table(self._schema)
        self._waiting, self._rows = [], 0
        try:
            if self._file is None:
                sink = self._stack.enter_context(self._path.open("wb"))
                kind = csv.CSVWriter if self._csv else parquet.ParquetWriter
                self._file = self._stack.enter_context(kind(sink, table.schema))
            self._file.write_table(table)
        except OSError as error:
            self._failure = error
            raise

    def _table(self, schema: Schema) -> Any:
        import pyarrow as pa

        def named(codes: Array, names: Sequence[str]) -> Any:
            texts = [inert(name) for name in names] if self._csv else names
            return pa.array(texts, pa.string()).take(pa.array(codes, mask=codes < 0))

        lanes, *parts = zip(*self._waiting, strict=True)
        learner = np.repeat(lanes, [len(ids) for ids in parts[0]])
        order = np.lexsort((learner, np.concatenate(parts[0])))
        ids, y, w, outputs = (np.concatenate(part)[order] for part in parts)
        columns = {"row": ids, "learner": named(learner[order], self._learners), "weight": w}
        if schema.multi_label:
            scores, chosen = outputs[:, 0], outputs[:, 1]
            for j, label in enumerate(schema.labels):
                columns[f"true_{label}"] = pa.array(y[:, j], mask=y[:, j] < 0)
                columns[f"predicted_{label}"] = chosen[:, j].astype(np.int8)
                columns[f"p_{label}"] = scores[:, j]
        else:
            columns["true"] = named(y, schema.classes)
            columns["predicted"] = named(outputs.argmax(axis=1), schema.classes)
            columns |= {f"p_{name}": outputs[:, c] for c, name in enumerate(schema.classes)}
        return pa.table(columns)
