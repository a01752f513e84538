"""What naive Bayes and tree leaves know of the features: a summary of each one, for each class.

The summaries come in records. Naive Bayes has one record, and a tree has one per growing leaf. A
record follows some or all of the features, each in a slot: numeric features first, then nominal.
A row is first `read` into a record's slots; it can then be scored, observed, or both.
"""

import math
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Array, Floats, Ints
from workbench.core.kernel import kernel
from workbench.core.schema import Schema
from workbench.core.views import DensityView

MEAN, PRECISION, WEIGHT, SQUARES, LOW, HIGH, MOMENTS = range(7)
SEEN, BASE = range(2)
RECORD = np.dtype([("numeric", "u4"), ("nominal", "u4"), ("rows", "i8"), ("due", "i8")], align=True)
MAX_RECORD_BYTES = 1 << 30


class FeatureStatistics(NamedTuple):
    # With an entry per record:
    records: Array  # its numbers of slots, the rows it saw, and when its spreads are next due
    columns: Array  # by slot: the feature
    starts: Array  # by nominal slot: the cell of its first value
    classes: Floats  # by class: the weight SEEN, and the BASE of its naive Bayes score
    moments: Floats  # by class, moment and numeric slot
    spreads: Floats  # by numeric slot: the variance over all classes; 0 for a constant
    # By class and cell: each nominal slot's total, then each value's weight plus Laplace's 1.
    cells: Floats
    # Shared by the records:
    sizes: Array  # by feature: its number of values, or 0 if it is numeric
    order: Array  # the features, numeric ones first
    random: Array  # the state of the generator that picks features
    values: Floats  # the row that was read last, by numeric slot
    picks: Array  # and its cell for each nominal slot; for a missing value, the slot's total


PER_RECORD = FeatureStatistics._fields[:7]


class Layout:
    """The shapes of records that each follow `slots` of the features with these `sizes`."""

    def __init__(self, sizes: Ints, classes: int, slots: int | None = None) -> None:
        self.sizes, self.order = sizes, np.argsort(sizes > 0, kind="stable")
        self.slots = len(sizes) if slots is None else slots
        self.classes = classes
        nominal = np.sort(sizes[sizes > 0])[::-1]
        self.numeric = min(self.slots, len(sizes) - len(nominal))
        self.nominal = min(self.slots, len(nominal))
        self.cells = self.nominal + int(nominal[: self.slots].sum())
        self.branches = max(2, int(sizes.max(initial=0)))

    @cached_property
    def record_bytes(self) -> int:
        floats = self.classes * (2 + MOMENTS * self.numeric + self.cells) + self.numeric
        return 8 * floats + 4 * (self.slots + self.nominal) + RECORD.itemsize

    def objection(self, name: str) -> str | None:
        if self.record_bytes <= MAX_RECORD_BYTES:
            return None
        return (
            f"{name} would need {self.record_bytes / 1e9:,.1f} GB to summarise so many features "
            "for so many classes. Select or hash the features."
        )

    def allocate(self, records: int, seed: int = 0) -> FeatureStatistics:
        """Room for records. Each must be started before use."""
        return FeatureStatistics(
            np.zeros(records, RECORD),
            np.zeros((records, self.slots), np.uint32),
            np.zeros((records, self.nominal), np.uint32),
            np.zeros((records, self.classes, 2)),
            np.zeros((records, self.classes, MOMENTS, self.numeric)),
            np.zeros((records, self.numeric)),
            np.zeros((records, self.classes, self.cells)),
            self.sizes,
            self.order,
            np.array([seed % 2**64], np.uint64),
            np.zeros(self.numeric),
            np.zeros(self.nominal, np.uint32),
        )


def layout(schema: Schema, slots: int | None = None) -> Layout:
    """A shared layout: ensembles build many models for one schema."""
    return _layout(schema.cardinalities.tobytes(), schema.n_outputs, slots)


@lru_cache(maxsize=64)
def _layout(sizes: bytes, classes: int, slots: int | None) -> Layout:
    return Layout(np.frombuffer(sizes, np.int64).copy(), classes, slots)


def densities(title: str, s: FeatureStatistics, r: int, prior: Floats) -> DensityView:
    numeric, nominal = int(s.records["numeric"][r]), int(s.records["nominal"][r])
    moments = s.moments[r, :, :, :numeric]
    weight = np.where(moments[:, WEIGHT] > 0, moments[:, WEIGHT], np.nan)
    mean, deviation = np.full((2, len(prior), len(s.sizes)), np.nan)
    mean[:, s.columns[r, :numeric]] = np.where(weight > 0, moments[:, MEAN], np.nan)
    deviation[:, s.columns[r, :numeric]] = np.sqrt(moments[:, SQUARES] / weight)
    cells = s.cells[r]
    frequencies = {
        j: cells[:, start : start + s.sizes[j]] / cells[:, k, None]
        for k, j, start in zip(
            range(nominal), s.columns[r, numeric:].tolist(), s.starts[r].tolist(), strict=False
        )
    }
    shares = prior / prior.sum() if prior.any() else np.full(len(prior), 1 / len(prior))
    return DensityView(title, shares, mean, deviation, frequencies)


@kernel(inline=True)
def _uniform(state: Array) -> float:
    """SplitMix64."""
    z = state[0] = state[0] + np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (z >> np.uint64(11)) * 2.0**-53


@kernel(inline=True)
def start(s: FeatureStatistics, r: int) -> None:
    """Empty a record, and draw its features if it has no room for all."""
    slots, features = s.columns.shape[1], len(s.order)
    numeric = nominal = 0
    cell = s.starts.shape[1]
    for at in range(features):
        if _uniform(s.random) * (features - at) < slots - numeric - nominal:
            j = s.columns[r, numeric + nominal] = s.order[at]
            if s.sizes[j]:
                s.starts[r, nominal] = cell
                cell += s.sizes[j]
                nominal += 1
            else:
                s.spreads[r, numeric] = 0.0
                numeric += 1
    record = s.records[r]
    record.numeric, record.nominal, record.rows, record.due = numeric, nominal, 0, 0
    for c in range(s.classes.shape[1]):
        s.classes[r, c, SEEN] = 0.0
        m, cells = s.moments[r, c], s.cells[r, c]
        for moment in range(MOMENTS):
            empty = math.inf if moment == LOW else -math.inf if moment == HIGH else 0.0
            for k in range(numeric):
                m[moment, k] = empty
        for k in range(cell):
            cells[k] = s.sizes[s.columns[r, numeric + k]] if k < nominal else 1.0


@kernel(inline=True)
def read(s: FeatureStatistics, r: int, x: Floats) -> bool:
    """Take a row into a record's slots. Says whether a numeric value is missing."""
    numeric, columns, starts = s.records[r].numeric, s.columns[r], s.starts[r]
    missing = False
    for k in range(numeric):
        value = s.values[k] = x[columns[k]]
        missing |= math.isnan(value)
    for k in range(s.records[r].nominal):
        value = x[columns[numeric + k]]
        s.picks[k] = k if math.isnan(value) else starts[k] + np.int32(value)
    return missing


@kernel(inline=True)
def observe(s: FeatureStatistics, r: int, c: int, w: float) -> None:
    """Count the row that was read last as one of class c."""
    s.classes[r, c, SEEN] += w
    m, cells = s.moments[r, c], s.cells[r, c]
    for k in range(s.records[r].numeric):
        # Welford's update, with no branch around it so that the loop vectorises.
        value, before, mean = s.values[k], m[WEIGHT, k], m[MEAN, k]
        known = not math.isnan(value)
        after = before + (w if known else 0.0)
        step = value - mean
        move = step * (w / after)
        m[WEIGHT, k] = after
        m[MEAN, k] = (mean + move if before > 0 else value) if known else mean
        m[SQUARES, k] += before * step * move if known & (before > 0) else 0.0
        m[LOW, k] = value if value < m[LOW, k] else m[LOW, k]
        m[HIGH, k] = value if value > m[HIGH, k] else m[HIGH, k]
    for k in range(s.records[r].nominal):
        if s.picks[k] != k:
            cells[k] += w
            cells[s.picks[k]] += w
