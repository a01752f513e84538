"""What the extreme learning machines share: they learn a chunk of tuples at a time."""

from abc import abstractmethod
from collections.abc import Callable, Iterator

import numpy as np

from workbench.algorithms.notebook import Notebook
from workbench.core import clock
from workbench.core.arrays import Floats
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.learner import Learner, Model
from workbench.core.schema import Schema
from workbench.core.tuples import TupleStarts

MAX_CELLS = 50_000_000  # in a chunk, and in a hidden layer
_SPARSE_ROWS = 256  # made dense at a time


class Machine(Learner):
    """A learner made of extreme learning machines."""

    hidden: int = param(64, "Nodes in the hidden layer.", ge=1, le=2_000)
    c: float = param(100.0, "How closely to fit the rows; less is smoother.", ge=1e-9, le=1e9)
    chunk_size: int

    @abstractmethod
    def _build(self, schema: Schema, seed: int) -> Model: ...

    def objection(self, schema: Schema) -> str | None:
        reason = super().objection(schema)
        if not reason and schema.n_features * max(self.chunk_size, self.hidden) > MAX_CELLS:
            return (
                f"{type(self).__name__} would need too much memory for {schema.n_features:,} "
                "features. Lower chunk_size and hidden, or use SGD."
            )
        return reason


class Partitioned(Machine):
    """One that splits the rows of each chunk into partitions, to be worked on side by side."""

    partitions: int = param(4, "Parts of a chunk that are summed side by side.", ge=1, le=1_000)
    scheduler: str | None = param(
        None, "A Dask scheduler, as tcp://HOST:PORT, to use instead of local threads.", rare=True
    )


class ChunkModel(Model):
    """Stands still while a chunk fills.

    Only the first row of the next tuple shows that a chunk is complete, so that is when it is
    learned. Certain streams keep the same rule, and give the results of one-row tuples.
    """

    learns_whole_tuples = True

    def __init__(self, schema: Schema, chunk_size: int) -> None:
        super().__init__(schema)
        self.room = chunk_size  # the tuples that the chunk can still take
        self.chunk = Notebook()
        self.starts = TupleStarts(schema.uncertain)
        self.training_seconds = 0.0  # CPU time in learning chunks, without predicting

    @abstractmethod
    def _test(self, rows: Block) -> tuple[Floats, Floats]:
        """The outputs for some dense rows, and notes on each for `_learn`."""

    @abstractmethod
    def _learn(self, chunk: Block, notes: Floats) -> int:
        """Learn a chunk. Returns the tuples in the next."""

    def predict(self, block: Block) -> Floats:
        return self._densely(lambda rows: self._test(rows)[0], block)

    def test_then_train(self, block: Block) -> Floats:
        return self._densely(self._run, block)

    def fit(self, block: Block) -> Iterator[float]:
        """The last chunk is learned though it is not full."""
        yield from super().fit(block)
        if self.chunk.rows >= self._least_rows():
            self.room, self.chunk = self._learn(*self.chunk.read()), Notebook()

    def _least_rows(self) -> int:
        """How many rows a last chunk needs to be worth learning."""
        return 1

    def _run(self, block: Block) -> Floats:
        out = np.empty((len(block), self.schema.n_outputs))
        taught = np.flatnonzero(block.learnable)
        starts = taught[self.starts.among(block.ids[taught])]
        done, waiting = 0, None  # the output of the row that ended the last chunk
        while True:
            end = starts[self.room] if self.room < len(starts) else len(block)
            out[done:end] = self._hold(block[done:end])
            if waiting is not None:
                out[done] = waiting
            if end == len(block):
                self.room -= len(starts)
                return out
            done, starts, waiting = end, starts[self.room :], self.predict(block[end : end + 1])[0]
            began = clock.cpu_seconds()
            self.room, self.chunk = self._learn(*self.chunk.read()), Notebook()
            self.training_seconds += clock.cpu_seconds() - began

    def _hold(self, rows: Block) -> Floats:
        outputs, notes = self._test(rows)
        rows, taught = rows.with_inputs(rows.X), rows.learnable
        self.chunk.add(*((rows, notes) if taught.all() else (rows[taught], notes[taught])))
        return outputs

    def _densely(self, work: Callable[[Block], Floats], block: Block) -> Floats:
        self._check_width(block)
        if not (block.sparse and len(block)):
            return work(block.dense())
        return np.concatenate([work(rows.dense()) for rows in block.pieces(_SPARSE_ROWS)])
