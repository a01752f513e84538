"""What naive Bayes and tree leaves know of the features: a summary of each one, for each class.

The summaries come in records. Naive Bayes has one record, and a tree has one per growing leaf. A
record follows some or all of the features, each in a slot: numeric features first, then nominal.
Numeric slots come in groups of eight, which kernels handle as `lanes`.
A row is first `read` into a record's slots; it can then be scored, observed, or both.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from workbench.algorithms.visits import read_inputs
from workbench.core import lanes
from workbench.core.arrays import Array, Floats, Ints
from workbench.core.kernel import kernel
from workbench.core.lanes import WIDTH, Lanes, load, store, where
from workbench.core.schema import Schema
from workbench.core.views import DensityView

# One class's summary of a group of numeric slots. `likelihood` keeps the precision up to date.
GAUSSIANS = np.dtype(
    [(name, "f8", WIDTH) for name in ("mean", "precision", "weight", "squares", "low", "high")]
)
RECORD = np.dtype(
    [
        ("numeric", "u4"),  # slots
        ("nominal", "u4"),
        ("binary", "?"),  # some numeric slot has seen only 0 and 1
        ("rows", "i8"),
        ("due", "i8"),  # the row at which its spreads are next updated
    ],
    align=True,
)
# The slots in a record, the state of a random generator, and whether the last row lacks a value.
SHARED = np.dtype([("slots", "i8"), ("random", "u8"), ("missing", "?")], align=True)
NO_VALUE = 0  # the cell that a missing value picks; it always holds 1
MAX_RECORD_BYTES = 1 << 30
_FLOAT = np.dtype(np.float64)


class FeatureStatistics(NamedTuple):
    # With an entry per record:
    records: Array
    columns: Array  # by slot: the feature
    starts: Floats  # by nominal slot: the cell of its first value and class
    seen: Floats  # by class: the weight
    bases: Floats  # by class: the part of its naive Bayes score that is the same for every row
    gaussians: Array  # by class and group
    spreads: Floats  # by numeric slot: the variance over all classes; see `likelihood`
    cells: Floats  # by nominal value, then class: the weight, plus Laplace's 1
    totals: Floats  # by class and nominal slot: the sum of its cells
    # Shared by the records:
    shared: Array  # one SHARED
    sizes: Array  # by feature: its number of values, or 0 if it is numeric
    order: Array  # the features, numeric ones first
    values: Floats  # the row that was read last, by numeric slot
    picks: Array  # and for each nominal slot, its value's cell for class 0
    scores: Floats  # room for its naive Bayes scores


class Layout:
    """The shapes of records that each follow `slots` of the features with these `sizes`."""

    def __init__(self, sizes: Ints, classes: int, slots: int | None = None) -> None:
        self.sizes, self.order = sizes, np.argsort(sizes > 0, kind="stable")
        self.slots = len(sizes) if slots is None else slots
        self.classes = classes
        self.branches = max(2, int(sizes.max(initial=0)))
        widest = np.sort(sizes[sizes > 0])[::-1]
        self.numeric = numeric = lanes.padded(min(self.slots, len(sizes) - len(widest)))
        self.nominal = nominal = min(self.slots, len(widest))
        cells = (1 + int(widest[:nominal].sum())) * classes + WIDTH if nominal else 0
        self.parts: list[tuple[tuple[int, ...], np.dtype]] = [
            ((), RECORD),
            ((self.slots + WIDTH,), np.dtype(np.uint32)),
            ((lanes.padded(nominal),), _FLOAT),
            ((classes,), _FLOAT),
            ((lanes.padded(classes),), _FLOAT),
            ((classes, numeric // WIDTH), GAUSSIANS),
            ((numeric,), _FLOAT),
            ((cells,), _FLOAT),
            ((classes, lanes.padded(nominal)), _FLOAT),
        ]
        self.record_bytes = sum(math.prod(shape) * kind.itemsize for shape, kind in self.parts)

    def objection(self, name: str) -> str | None:
        if self.record_bytes <= MAX_RECORD_BYTES:
            return None
        return (
            f"{name} would need {self.record_bytes / 1e9:,.1f} GB to summarise so many features "
            "for so many classes. Select or hash the features."
        )

    def _records(self, number: int) -> list[Array]:
        return [
            (lanes.zeros if kind is GAUSSIANS else np.zeros)((number, *shape), kind)
            for shape, kind in self.parts
        ]

    def allocate(self, records: int, seed: int = 0) -> FeatureStatistics:
        """Room for records. Each must be started before use."""
        shared = np.array([(self.slots, seed % 2**64, False)], SHARED)
        values, picks = np.zeros(self.numeric), np.zeros(lanes.padded(self.nominal), np.uint32)
        scores = np.zeros(lanes.padded(self.classes))
        rest = [shared, self.sizes, self.order, values, picks, scores]
        return FeatureStatistics(*self._records(records), *rest)

    def enlarge(self, s: FeatureStatistics, records: int) -> FeatureStatistics:
        larger = self._records(records)
        for new, old in zip(larger, s, strict=False):
            copy_rows(old, new)
        return FeatureStatistics(*larger, *s[len(larger) :])


def copy_rows(source: Array, target: Array) -> None:
    """Fill the start of a longer array. Records go as bytes: NumPy copies fields one by one."""
    if source.dtype.names:
        source, target = source.ravel().view(np.uint8), target.ravel().view(np.uint8)
    target[: len(source)] = source


def layout(schema: Schema, slots: int | None = None) -> Layout:
    """A shared layout: ensembles build many models for one schema."""
    return _layout(schema.cardinalities.tobytes(), schema.n_outputs, slots)


@lru_cache(maxsize=64)
def _layout(sizes: bytes, classes: int, slots: int | None) -> Layout:
    return Layout(np.frombuffer(sizes, np.int64).copy(), classes, slots)


def densities(title: str, s: FeatureStatistics, r: int, prior: Floats) -> DensityView:
    numeric, nominal = int(s.records["numeric"][r]), int(s.records["nominal"][r])
    classes, columns = len(prior), s.columns[r]
    weight, centre, squares = (
        s.gaussians[r][name].reshape(classes, -1)[:, :numeric]
        for name in ("weight", "mean", "squares")
    )
    weight = np.where(weight > 0, weight, np.nan)
    mean, deviation = np.full((2, classes, len(s.sizes)), np.nan)
    mean[:, columns[:numeric]] = np.where(weight > 0, centre, np.nan)
    deviation[:, columns[:numeric]] = np.sqrt(squares / weight)
    frequencies = {}
    for k, start in enumerate(s.starts[r, :nominal].astype(int).tolist()):
        j = int(columns[numeric + k])
        cells = s.cells[r, start : start + s.sizes[j] * classes]
        frequencies[j] = (cells.reshape(-1, classes) / s.totals[r, :, k]).T
    shares = prior / prior.sum() if prior.any() else np.full(len(prior), 1 / len(prior))
    return DensityView(title, shares, mean, deviation, frequencies)


@kernel(inline=True)
def uniform(s: FeatureStatistics) -> float:
    """A random number from 0 to 1, by SplitMix64."""
    z = s.shared[0].random = s.shared[0].random + np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (z >> np.uint64(11)) * 2.0**-53


@kernel(inline=True)
def count_groups(s: FeatureStatistics, r: int) -> int:
    most = s.gaussians.shape[2]  # known before a kernel's loop, unlike the record's own number
    return most if most <= 1 else (s.records[r].numeric + WIDTH - 1) >> 3


@kernel(inline=True)
def count_nominal(s: FeatureStatistics, r: int) -> int:
    return s.records[r].nominal if len(s.picks) else 0


@kernel(inline=True)
def start(s: FeatureStatistics, r: int) -> None:
    """Empty a record, and draw its features if it has no room for all."""
    slots, features, classes = s.shared[0].slots, len(s.order), s.seen.shape[1]
    numeric = nominal = 0
    cell = classes
    for at in range(features):
        if uniform(s) * (features - at) < slots - numeric - nominal:
            j = s.columns[r, numeric + nominal] = s.order[at]
            if s.sizes[j]:
                s.starts[r, nominal] = cell
                cell += s.sizes[j] * classes
                nominal += 1
            else:
                numeric += 1
    record = s.records[r]
    record.numeric, record.nominal = numeric, nominal
    record.rows = record.due = 0
    for at in range(0, classes, WIDTH):
        store(s.bases[r], at, -math.inf)
    for at in range(0, cell if nominal else 0, WIDTH):
        store(s.cells[r], at, 1.0)
    for c in range(classes):
        s.seen[r, c] = 0.0
        for group in range(count_groups(s, r)):
            g = s.gaussians[r, c, group]
            store(g.weight, 0, 0.0)
            store(g.squares, 0, 0.0)
            store(g.low, 0, math.inf)
            store(g.high, 0, -math.inf)
        for k in range(s.totals.shape[2]):
            s.totals[r, c, k] = s.sizes[s.columns[r, numeric + k]] if k < nominal else 1


@kernel(inline=True)
def _slot_values(s: FeatureStatistics, r: int, x: Floats, at: int, in_order: bool) -> Lanes:
    return read_inputs(x, at) if in_order else lanes.gather(x, s.columns[r], at)


@kernel(inline=True)
def read(s: FeatureStatistics, r: int, x: Floats) -> None:
    """Take a row into a record's slots. Lanes past the last slot get values of no meaning."""
    numeric, nominal = s.records[r].numeric, count_nominal(s, r)
    missing = False
    for group in range(count_groups(s, r)):
        at = group * WIDTH
        values = _slot_values(s, r, x, at, numeric == len(x))
        store(s.values, at, values)
        missing |= lanes.first(values != values) < WIDTH
    for at in range(0, nominal, WIDTH):
        values = _slot_values(s, r, x, numeric + at, nominal == len(x))
        cells = load(s.starts[r], at) + values * s.seen.shape[1]
        store(s.picks, at, where(values == values, cells, NO_VALUE))
        missing |= lanes.first(values != values) < WIDTH
    s.shared[0].missing = missing


@kernel(inline=True)
def _add_values(g: Any, values: Lanes, w: float) -> None:
    """Welford's update. A first value becomes the mean exactly, so a constant has no variance."""
    known, before, mean = values == values, load(g.weight, 0), load(g.mean, 0)
    step = values - mean
    move = step * (w / (before + w))
    store(g.weight, 0, where(known, before + w, before))
    store(g.mean, 0, where(known, where(before > 0, mean + move, values), mean))
    store(g.squares, 0, load(g.squares, 0) + where(known & (before > 0), before * step * move, 0))
    low, high = load(g.low, 0), load(g.high, 0)
    store(g.low, 0, where(values < low, values, low))
    store(g.high, 0, where(values > high, values, high))


@kernel(inline=True)
def observe_numeric(s: FeatureStatistics, r: int, c: int, w: float) -> None:
    """`observe`, leaving out the nominal slots."""
    s.seen[r, c] += w
    for group in range(count_groups(s, r)):
        _add_values(s.gaussians[r, c, group], load(s.values, group * WIDTH), w)


@kernel(inline=True)
def observe(s: FeatureStatistics, r: int, c: int, w: float) -> None:
    """Count the row that was read last as one of class c."""
    observe_numeric(s, r, c, w)
    nominal = count_nominal(s, r)
    if not nominal:
        return
    totals, cells = s.totals[r, c], s.cells[r, c:]
    if s.shared[0].missing:
        for k in range(nominal):
            totals[k] += w * (s.picks[k] != NO_VALUE)
    else:
        for at in range(0, nominal, WIDTH):
            store(totals, at, load(totals, at) + where(lanes.positions() < nominal - at, w, 0))
    for k in range(nominal):
        cells[s.picks[k]] += w
    cells[NO_VALUE] = 1.0


@kernel(inline=True)
def value_range(s: FeatureStatistics, r: int, group: int) -> tuple[Lanes, Lanes]:
    """The lowest and highest values in a group's slots, over all classes."""
    low, high = lanes.full(math.inf), lanes.full(-math.inf)
    for c in range(s.seen.shape[1]):
        g = s.gaussians[r, c, group]
        low = where(load(g.low, 0) < low, load(g.low, 0), low)
        high = where(load(g.high, 0) > high, load(g.high, 0), high)
    return low, high
