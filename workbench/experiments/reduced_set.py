"""A data set reduced as a whole, to look at or to save."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from workbench.algorithms.reduction.prototype_knn import PrototypeKNN, PrototypeModel
from workbench.algorithms.reduction.reducer import Reducer, Steps, finish
from workbench.core.arrays import Ints
from workbench.core.block import Block
from workbench.core.errors import DataError, ParameterError
from workbench.core.learner import Learner
from workbench.core.schema import Schema
from workbench.core.seeds import derive
from workbench.core.stream import Chain, Reader, Stream
from workbench.experiments.experiment import Experiment
from workbench.experiments.study import GENERATED_ROWS, unwrap
from workbench.streams.files.export import export
from workbench.streams.in_memory import stream_of


@dataclass(frozen=True)
class ReducedSet:
    schema: Schema  # after the filters, like the rows
    rows: Block
    prototypes: Block  # ids are positions in `rows`, or -1 for a prototype that was made
    reducers: tuple[Reducer, ...]
    fates: Ints  # for each row: the position of the reducer that removed it, or -1 if it was kept

    @property
    def reduction_rate(self) -> float:
        return 1 - len(self.prototypes) / len(self.rows)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the prototypes as .arff, .csv or .parquet."""
        export(stream_of(self.schema, self.prototypes), path)


def reduce_stream(
    stream: Stream | str,
    learner: Learner | str | None = None,
    rows: int | None = None,
    seed: int = 1,
    report: Callable[[float], object] = float,
) -> ReducedSet:
    """What a `PrototypeKNN`, alone or in a `Pipeline`, keeps of a whole file or of so many rows.

    `report` is called with the share done.

    >>> reduce_stream("CBF", "PrototypeKNN(reducers=[CNN])", rows=300).reduction_rate > 0.8
    True
    """
    given: dict[str, Any] = {"stream": stream, "learners": [learner or PrototypeKNN()]}
    job = Experiment(**given, rows=rows, seed=seed)
    return finish(reduce_rows(job.learners[0], *read_rows(job.stream, rows, seed), seed), report)


def read_rows(
    stream: Stream, rows: int | None, seed: int, endless: int = GENERATED_ROWS
) -> tuple[Schema, Block]:
    """Without `rows`: a whole file, or `endless` rows of a generator."""

    def read(reader: Reader) -> tuple[Schema, Block]:
        block = reader.take(rows or (endless if reader.expected_rows() is None else None))
        if block is None:
            raise DataError("The stream has no rows.")
        return reader.schema, block

    return stream.read_with(read, seed)


def reduce_rows(learner: Learner, schema: Schema, rows: Block, seed: int) -> Steps[ReducedSet]:
    filters, base = unwrap(learner)
    if base is None:
        raise ParameterError(f"{learner} reduces nothing. Use PrototypeKNN.")
    if schema.multi_label:
        raise ParameterError("Reducing needs one class per row, but the stream is multi-label.")
    if reason := learner.objection(schema):
        raise ParameterError(reason)
    if not rows.learnable.any():
        raise DataError("No row has a class, so there is nothing to reduce.")
    chain = Chain(filters, schema, derive(seed, "learner"))
    rows = chain.fit(rows[rows.learnable]).dense()
    reduction = yield from PrototypeModel(chain.schema, base).reduce(rows)
    plain = replace(chain.schema, sparse=False, uncertain=False)
    return ReducedSet(plain, rows, reduction.prototypes, base.reducers, reduction.fates)
