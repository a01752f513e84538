"""Makes any stream uncertain."""

from dataclasses import replace

import numpy as np

from workbench.core.arrays import Floats, Matrix
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.errors import ParameterError
from workbench.core.kernel import kernel
from workbench.core.moments import MOMENTS, moments_with
from workbench.core.seeds import generator
from workbench.core.stream import Reader, Relay, Stream
from workbench.streams.filters.cells import LARGEST
from workbench.streams.generators.hyperplane import Hyperplane

_CELLS = 1 << 21  # in one block


class Uncertain(Stream):
    """Turns each row of a stream into a tuple of possible rows, with probabilities that sum to 1.

    Each possible row is the true one with Gaussian noise on its numbers; the nearer it lies, the
    more probable it is. Nominal values, missing values and the class stay as they are.

    >>> tuples = Uncertain(Hyperplane(), size=2).open().read(2)
    >>> tuples.ids.tolist(), round(float(tuples.w.sum()), 9)
    ([0, 0, 1, 1], 2.0)
    """

    positional = ("stream",)

    stream: Stream = param(Hyperplane(), "The stream of true rows.")
    size: int = param(3, "Possible rows in a tuple; 1 leaves each row certain.", ge=1, le=1_000)
    spread: float = param(
        0.1, "The noise, as a share of each feature's standard deviation so far.", ge=0, le=100
    )

    def open(self, seed: int = 1) -> Reader:
        source = self.stream.open(seed)
        if source.schema.multi_label or source.schema.uncertain:
            source.close()
            fault = "multi-label" if source.schema.multi_label else "uncertain already"
            raise ParameterError(
                f"Uncertain needs certain rows with one class each, and this stream is {fault}.",
                "stream",
            )
        return _Tuples(source, self, seed)


class _Tuples(Relay):
    def __init__(self, source: Reader, spec: Uncertain, seed: int) -> None:
        super().__init__(source, replace(source.schema, uncertain=True))
        self.size = spec.size
        self.spread = spec.spread if spec.size > 1 else 0.0
        self.random = generator(seed, "possible rows")
        self.moments = np.zeros((MOMENTS, self.schema.n_features))

    def _read(self, rows: int) -> Block | None:
        width = 100 if self.schema.sparse else self.schema.n_features
        true = self.source.read(max(1, min(rows, _CELLS // (width * self.size))))
        if true is None:
            return None
        X, distances = self._perturbed(true.X)
        chances = np.exp(-distances / 2)
        chances *= (true.w / chances.sum(axis=1))[:, None]
        return Block(X, true.y.repeat(self.size), chances.ravel(), true.ids.repeat(self.size))

    def _perturbed(self, true: Matrix) -> tuple[Matrix, Floats]:
        """The possible rows, and the mean square of the standard noise on each."""
        rows, numeric = true.shape[0], self.schema.cardinalities == 0
        if self.schema.sparse:  # zeros stay zero; other numbers move in proportion to their size
            X = true[np.arange(rows).repeat(self.size)]
            noise = self.random.standard_normal(len(X.data)) * numeric[X.indices]
            with np.errstate(over="ignore"):
                X.data = (X.data * (1 + self.spread * noise)).clip(-LARGEST, LARGEST)
            owner = np.arange(X.shape[0]).repeat(np.diff(X.indptr))
            squares, counts = (np.bincount(owner, v, X.shape[0]) for v in (noise**2, noise != 0))
            return X, (squares / np.maximum(counts, 1)).reshape(rows, self.size)
        X = self.random.standard_normal((rows, self.size, len(numeric)))
        distances = np.zeros((rows, self.size))
        _perturb(self.moments, self.spread * numeric, true, X, distances)
        return X.reshape(-1, len(numeric)), distances


@kernel
def _perturb(moments: Floats, spreads: Floats, true: Floats, X: Floats, distances: Floats) -> None:
    """Turn the standard noise in X, which is tuples by rows by features, into possible rows."""
    for t in range(len(true)):
        moved = 0
        for j in range(len(spreads)):
            scale = spreads[j] * moments_with(moments, j, true[t, j], True)[1]  # NaN if missing
            moved += scale > 0
            for k in range(X.shape[1]):
                distances[t, k] += X[t, k, j] ** 2 if scale > 0 else 0.0
                X[t, k, j] = true[t, j] + (scale * X[t, k, j] if scale > 0 else 0.0)
        for k in range(X.shape[1]):
            distances[t, k] /= max(moved, 1)
