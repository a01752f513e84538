"""Each label's story, for the views: F1 over time, drift marks, and which labels come together."""

from typing import Any, NamedTuple

import numpy as np

from workbench.algorithms.drift import adwin
from workbench.core.arrays import Array, Floats, Ints
from workbench.core.block import Block
from workbench.core.kernel import kernel
from workbench.evaluation.scorers.label_measures import list_true
from workbench.evaluation.watcher import SAME_CHANGE

MAX_PERIODS = 128  # neighbours merge when the stream outgrows them
MAX_MARKS = 100  # the latest so many are kept for each label
DELTA = 0.002  # shared between the labels, so that more labels bring no more false marks


class LabelRecord(NamedTuple):
    span: Ints  # the rows in a period
    periods: Floats  # periods by labels by (hits, mistakes)
    together: Floats  # labels by labels; the diagonal holds each label's own weight
    true: Array  # room for a row's true labels
    windows: Floats  # an ADWIN per label, on its errors
    last_signal: Ints
    marked: Ints  # how many marks each label has had
    marks: Ints  # labels by MAX_MARKS: a ring of rows


class LabelHistory:
    def __init__(self, labels: int, span: int) -> None:
        self.rows = 0
        self.record = LabelRecord(
            span=np.array([span], np.int64),
            periods=np.zeros((MAX_PERIODS, labels, 2)),
            together=np.zeros((labels, labels)),
            true=np.zeros(labels, np.uint32),
            windows=np.zeros((labels, adwin.WINDOW_SIZE)),
            last_signal=np.full(labels, -SAME_CHANGE - 1, np.int64),
            marked=np.zeros(labels, np.int64),
            marks=np.full((labels, MAX_MARKS), -1, np.int64),
        )

    def add(self, block: Block, outputs: Floats) -> None:
        _record(self.record, block.ids, block.y, block.w, outputs)
        self.rows = int(block.ids[-1]) + 1

    def details(self) -> dict[str, Any]:
        """`label_f1` is labels by periods of `label_period` rows, and NaN where undefined.

        `label_alarms` has a (row, label) pair per mark.
        """
        record, span = self.record, int(self.record.span[0])
        hits, mistakes = record.periods[: -(-self.rows // span)].T
        with np.errstate(invalid="ignore"):
            f1 = 2 * hits / (2 * hits + mistakes)
        labels, slots = np.nonzero(record.marks >= 0)
        return {
            "label_f1": f1,
            "label_period": span,
            "label_alarms": np.column_stack([record.marks[labels, slots], labels]),
            "label_pairs": record.together.copy(),
        }


@kernel(inline=True)
def _merge_periods(r: LabelRecord) -> None:
    r.span[0] *= 2
    for p in range(MAX_PERIODS):
        for j in range(len(r.together)):
            for k in range(2):
                inside = 2 * p < MAX_PERIODS
                merged = r.periods[2 * p, j, k] + r.periods[2 * p + 1, j, k] if inside else 0.0
                r.periods[p, j, k] = merged


@kernel(inline=True)
def _signal(r: LabelRecord, j: int, row: int) -> None:
    adwin.clear(r.windows[j])
    if row - r.last_signal[j] > SAME_CHANGE:
        r.marks[j, r.marked[j] % MAX_MARKS] = row
        r.marked[j] += 1
    r.last_signal[j] = row


@kernel(compact=True)
def _record(r: LabelRecord, ids: Ints, y: Array, w: Floats, outputs: Floats) -> None:
    labels = len(r.together)
    for i in range(len(y)):
        while ids[i] >= r.span[0] * MAX_PERIODS:
            _merge_periods(r)
        period = r.periods[ids[i] // r.span[0]]
        for j in range(labels):
            if y[i, j] < 0 or w[i] <= 0:
                continue
            wrong = 1.0 * (y[i, j] != outputs[i, 1, j])
            period[j, 0] += w[i] * y[i, j] * (1 - wrong)
            period[j, 1] += w[i] * wrong
            if adwin.update(r.windows[j], wrong, DELTA / labels) == adwin.ROSE:
                _signal(r, j, ids[i])
        true = r.true[: list_true(y[i], r.true)]
        for j in true:
            for k in true:
                r.together[j, k] += w[i]
