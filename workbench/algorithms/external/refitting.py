"""Keeps a scikit-learn classifier up to date with a stream."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from workbench.core import clock
from workbench.core.arrays import Floats, Matrix
from workbench.core.blas import one_blas_thread
from workbench.core.block import Block
from workbench.core.errors import WorkbenchError
from workbench.core.learner import Event, Model
from workbench.core.schema import Schema
from workbench.core.views import TableView, WeightsView

_FIRST_FIT = 10  # rows; the gaps then double up to `every`
_PATIENCE = 200  # rows; with fewer, a fit may fail only for want of them
_DECIMALS = 10  # the last bits of a matrix product depend on its number of rows
_MOST_COPIES = 100
_LARGEST = 1e30  # on far larger values LIBLINEAR never returns, and trees overflow their float32
_turn = threading.RLock()


@contextmanager
def _alone() -> Iterator[None]:
    """One classifier at a time: LIBSVM's random state and Python's warning filters are global."""
    with _turn, warnings.catch_warnings(), _openmp().limit(limits=1), one_blas_thread():
        warnings.simplefilter("ignore")  # such as slow convergence, at every refit
        yield


@cache
def _openmp() -> Any:
    """OpenMP's threads would escape the CPU clock."""
    with clock.uncounted():
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController().select(user_api="openmp")


class Refitted(Model):
    """Updates at fixed counts of learned rows: on the latest `window`, or by `partial_fit`."""

    def __init__(self, schema: Schema, template: Any, window: int | None, every: int) -> None:
        from sklearn.utils.validation import has_fit_parameter

        super().__init__(schema)
        self.template, self.window, self.every = template, window, every
        self.weighs = has_fit_parameter(template, "sample_weight")
        self.encoder = _Encoder(schema, template)
        self.estimator: Any = None
        self.counts = np.zeros(schema.n_outputs)  # what it predicts without an estimator
        self.kept: list[Block] = []
        self.fresh: list[Block] = []
        self.rows, self.due, self.fits = 0, min(every, _FIRST_FIT), 0

    def predict(self, block: Block) -> Floats:
        out = np.zeros((len(block), self.schema.n_outputs))
        if self.estimator is not None and len(block):
            with _alone():
                scores = _scores(self.estimator, self.encoder(block.test_inputs))
            out[:, self.estimator.classes_] = np.round(scores, _DECIMALS)
        out[~(out.sum(axis=1) > 0)] = self.counts if self.counts.any() else 1
        return out / out.sum(axis=1, keepdims=True)

    def test_then_train(self, block: Block) -> Floats:
        return np.concatenate([self.predict(p) for p in self._walk(block)] or [self.predict(block)])

    def learn(self, block: Block) -> None:
        for _ in self._walk(block):
            pass

    def fit(self, block: Block) -> Iterator[float]:
        """One fit on the whole training set, or `partial_fit` up to its last row."""
        if self.window and block.learnable.any():
            self.fresh = [block[block.learnable]]
            self.rows = self.window = max(len(block), _PATIENCE)
        else:
            yield from super().fit(block)
        if self.fresh:
            self._update()

    def _walk(self, block: Block) -> Iterator[Block]:
        """Yield the rows up to each update, and learn them when resumed."""
        rows, start = np.flatnonzero(block.learnable), 0
        while start < len(block):
            taken, rows = rows[: self.due - self.rows], rows[self.due - self.rows :]
            self.rows += len(taken)
            end = int(taken[-1]) + 1 if self.rows == self.due else len(block)
            yield block[start:end]
            if len(taken):
                self.fresh.append(block.with_inputs(block.X)[taken])
            if self.rows == self.due:
                self._update()
            start = end

    def _update(self) -> None:
        batch, self.fresh = Block.join(self.fresh), []
        self.due += min(self.every, self.rows)
        self.encoder.observe(batch.X)
        if self.window:
            batch = Block.join([*self.kept, batch])[-self.window :]
            self.kept, self.counts[:] = [batch], 0
        self.counts += np.bincount(batch.y, batch.w, len(self.counts))
        if len(self.counts) < 2 or (self.window and np.count_nonzero(self.counts) < 2):
            self.estimator = None
            return
        try:
            with _alone():
                self._fit(batch)
            self.fits += 1
        except (ValueError, IndexError, np.linalg.LinAlgError) as error:
            reason = " ".join(str(error).split())
            if not self.window or (not self.fits and self.rows >= _PATIENCE):
                raise WorkbenchError(f"scikit-learn says: {reason}") from error
            if self.rows >= _PATIENCE:
                self.events.append(Event(int(batch.ids[-1]), "failed fit", reason[:200]))

    def _fit(self, batch: Block) -> None:
        from sklearn.base import clone

        extra = {}
        if not self.weighs:
            copies = np.clip(np.rint(batch.w), 1, _MOST_COPIES).astype(np.int64)
            batch = batch[np.repeat(np.arange(len(batch)), copies)]
        elif (batch.w != 1).any():
            extra["sample_weight"] = batch.w
        X = self.encoder(batch.X)
        if self.window:
            estimator = clone(self.template).fit(X, batch.y, **extra)
            if self.estimator is None or self.rows <= self.window:
                _scores(estimator, X[:1])  # too few rows for its neighbours only shows here
        else:
            estimator = self.template
            estimator.partial_fit(X, batch.y, classes=np.arange(len(self.counts)), **extra)
        self.estimator = estimator

    def size(self) -> int:
        return super().size() + _tree_bytes(self.estimator)

    def counters(self) -> dict[str, float]:
        return {"fits": self.fits}

    def describe(self) -> list[Any]:
        classes, columns = self.schema.classes, self.encoder.names
        views: list[Any] = []
        fitted = [classes[c] for c in getattr(self.estimator, "classes_", ())]
        rows = tuple(fitted[1:] if len(fitted) == 2 else fitted)
        coefficients = vars(self.estimator).get("coef_") if fitted else None
        if isinstance(coefficients, np.ndarray) and coefficients.shape == (len(rows), len(columns)):
            views.append(WeightsView("Coefficients", rows, columns, coefficients.copy()))
        return [*views, TableView("Classes", classes, ("Weight",), self.counts[:, None].copy())]


def _tree_bytes(estimator: Any) -> int:
    """The nodes of compiled trees, which are not attributes that `Model.size` can see."""
    if tree := getattr(estimator, "tree_", None):
        return int(tree.node_count * 64 + tree.value.nbytes)
    members = getattr(estimator, "estimators_", ())
    return sum(map(_tree_bytes, members.flat if isinstance(members, np.ndarray) else members))


def _scores(estimator: Any, X: Matrix) -> Floats:
    """Rows by `classes_`: probabilities, or the softmax of margins, or 1 for the chosen class."""
    if hasattr(estimator, "predict_proba"):
        return estimator.predict_proba(X)
    pairwise = getattr(estimator, "decision_function_shape", "") == "ovo"
    if pairwise or not hasattr(estimator, "decision_function") or hasattr(estimator, "threshold"):
        return (estimator.predict(X)[:, None] == estimator.classes_).astype(np.float64)
    margins = estimator.decision_function(X)
    margins = np.column_stack([np.zeros_like(margins), margins]) if margins.ndim == 1 else margins
    odds = np.exp(margins - margins.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


class _Encoder:
    """Rows as scikit-learn wants them: no missing values, and a column for each nominal value."""

    def __init__(self, schema: Schema, estimator: Any) -> None:
        self.sparse = schema.sparse and estimator.__sklearn_tags__().input_tags.sparse
        self.sizes = schema.cardinalities * (not schema.sparse)
        if hasattr(estimator, "min_categories"):  # CategoricalNB reads codes
            if estimator.min_categories is None:
                estimator.min_categories = np.maximum(schema.cardinalities, 1)
            self.sizes = self.sizes * 0
        self.names = tuple(
            name
            for feature, size in zip(schema.features, self.sizes, strict=True)
            for name in (
                [f"{feature.name} = {v}" for v in feature.values] if size else [feature.name]
            )
        )
        self.sources = np.repeat(np.arange(len(self.sizes)), np.maximum(self.sizes, 1))
        self.codes = np.arange(len(self.sources)) - np.searchsorted(self.sources, self.sources)
        self.sums, self.seen = np.zeros((2, len(self.sizes)))

    def observe(self, X: Matrix) -> None:
        if isinstance(X, np.ndarray):
            self.sums += np.nansum(X.clip(-_LARGEST, _LARGEST), axis=0)
            self.seen += np.sum(~np.isnan(X), axis=0)

    def __call__(self, X: Matrix) -> Matrix:
        if not isinstance(X, np.ndarray):  # a missing value counts as absent
            values = np.nan_to_num(X.data).clip(-_LARGEST, _LARGEST)
            parts = (values, X.indices.astype(np.int32), X.indptr.astype(np.int32))
            X = type(X)(parts, shape=X.shape)
            return X if self.sparse else X.toarray()
        filled = np.where(np.isnan(X), self.sums / np.maximum(self.seen, 1), X)
        filled = filled.clip(-_LARGEST, _LARGEST)
        if not self.sizes.any():
            return filled
        one_hot = X[:, self.sources] == self.codes
        return np.where(self.sizes[self.sources] > 0, one_hot, filled[:, self.sources])
