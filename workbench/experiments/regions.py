"""A slice through the input space at one moment: what the model says there, and what is true."""

from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.schema import Schema
from workbench.experiments.recording import Snapshot

_MODEL_SIDE, _TRUTH_SIDE = 72, 200
_CELLS = 2_000_000  # a coarser grid where there are very many features

Spans = dict[int, tuple[float, float]]  # for the feature across, then the feature up


@dataclass(frozen=True)
class Plane:
    spans: Spans
    points: Floats  # the recent rows, in those two features
    y: Ints
    regions: Ints | None  # the predicted class on a grid, from the bottom row up
    confidence: Floats  # from 0 for a toss-up to 1
    border: Floats  # points on the true boundary


def span_of(
    schema: Schema, recent: Block, feature: int, so_far: tuple[float, float] | None
) -> tuple[float, float]:
    """A range that holds the recent values. It stays `so_far` while that is nearly enough."""
    if values := schema.cardinalities[feature]:
        return -0.5, float(values) - 0.5
    column = recent.X[:, feature]
    column = column[~np.isnan(column)]
    low, high = np.quantile(column, (0.002, 0.998)).tolist() if len(column) else (0.0, 0.0)
    if so_far is None:
        margin = 0.02 * (high - low) or 0.5
        return low - margin, high + margin
    slack = 0.03 * (so_far[1] - so_far[0])
    return (
        low - slack if low < so_far[0] - slack else so_far[0],
        high + slack if high > so_far[1] + slack else so_far[1],
    )


def plane_at(schema: Schema, snapshot: Snapshot, learner: int, spans: Spans) -> Plane:
    assert snapshot.recent
    recent, model = snapshot.recent[snapshot.recent.y >= 0], snapshot.models[learner]
    usual = _usual_row(schema, snapshot.recent.X)
    regions, confidence, border = None, np.zeros((0, 0)), np.zeros((0, 2))
    if model is not None:
        X, side = _grid(schema, usual, spans, _MODEL_SIDE)
        chances = model.predict(Block.plain(X, np.full(len(X), -1))).reshape(side, side, -1)
        even = 1 / schema.n_outputs
        regions, confidence = chances.argmax(axis=2), (chances.max(axis=2) - even) / (1 - even or 1)
    if snapshot.concept is not None:
        X, side = _grid(schema, usual, spans, _TRUTH_SIDE)
        if (truth := snapshot.concept.truth(X)) is not None:
            truth = truth.reshape(side, side)
            edge = np.diff(truth, axis=0, append=truth[-1:]) | np.diff(truth, append=truth[:, -1:])
            border = _places(spans, side)[edge.ravel() != 0]
    points = recent.X[:, list(spans)]
    # Rows with the same nominal value would hide one another.
    scatter = np.sin(recent.ids[:, None] * np.array([12.9898, 78.233])) * 0.3
    points = points + scatter * (schema.cardinalities[list(spans)] > 0)
    known = ~np.isnan(points).any(axis=1)
    return Plane(spans, points[known], recent.y[known], regions, confidence, border)


def _usual_row(schema: Schema, X: Floats) -> Floats:
    known = (~np.isnan(X)).sum(axis=0)
    usual = np.nan_to_num(np.sort(X, axis=0)[known // 2, np.arange(X.shape[1])])  # the median
    for j in np.flatnonzero(schema.cardinalities):
        usual[j] = np.bincount(np.nan_to_num(X[:, j]).astype(np.int64)).argmax()
    return usual


def _places(spans: Spans, side: int) -> Floats:
    steps = (np.arange(side) + 0.5) / side
    across, up = np.meshgrid(*(low + steps * (high - low) for low, high in spans.values()))
    return np.column_stack([across.ravel(), up.ravel()])


def _grid(schema: Schema, usual: Floats, spans: Spans, side: int) -> tuple[Floats, int]:
    side = min(side, int(np.sqrt(_CELLS / schema.n_features)))
    X, places = np.tile(usual, (side * side, 1)), _places(spans, side)
    X[:, list(spans)] = np.where(schema.cardinalities[list(spans)] > 0, abs(places.round()), places)
    return X, side
