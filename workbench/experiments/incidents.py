"""A learner's true drifts and alarms, each with its verdict, its dip and its explanation."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.core import interrupt
from workbench.core.block import Block
from workbench.core.errors import ParameterError
from workbench.core.stream import Reader, Stream
from workbench.evaluation.change.explanation import Explanation, explain_change
from workbench.evaluation.drift_score import first_alarms
from workbench.evaluation.metrics import metric
from workbench.experiments.result import LearnerResult, Result

WINDOW = 3_000  # rows compared on each side
_CELLS = 3_000_000  # fewer rows where there are very many features
_ALARM_LAG = 300  # an alarm trails its change, so the rows just before it count for neither side
_LEAST = 500  # rows compared even where that reaches past the neighbouring incident

Verdict = Literal["found", "missed", "waiting", "false alarm", "alarm"]


@dataclass(frozen=True)
class Incident:
    row: int
    verdict: Verdict  # the first three are true drifts; "alarm" is where the truth is not known
    delay: int | None
    before: range  # the rows that explain it
    after: range


@dataclass(frozen=True)
class Dip:
    depth: float  # in the run's first metric, from its level before to its worst after
    recovery: int | None  # rows until nine tenths of that were won back; None if they never were


def incidents(result: Result, learner: LearnerResult) -> list[Incident]:
    """By row, as seen by the experiment's first detector."""
    drifts, tolerance = result.true_drifts, result.experiment.tolerance
    found = first_alarms(learner.alarms, drifts, tolerance)
    spans: list[tuple[int, int, int, Verdict, int | None]] = []
    for drift, alarm in zip(drifts, found, strict=True):
        waiting = not result.ended and result.rows <= drift.end + tolerance
        verdict: Verdict = "found" if alarm is not None else "waiting" if waiting else "missed"
        delay = None if alarm is None else alarm - drift.start
        spans.append((drift.start, drift.start, drift.end, verdict, delay))
    known = bool(learner.watches and learner.watches[0].score)
    for row in set(learner.alarms) - set(found):
        start = max(row - _ALARM_LAG, row // 2)
        spans.append((row, start, row, "false alarm" if known else "alarm", None))
    spans.sort(key=lambda span: span[0])
    listed = []
    for index, (row, start, end, verdict, delay) in enumerate(spans):
        room_before = start - spans[index - 1][2] if index else WINDOW
        room_after = spans[index + 1][1] - end if index + 1 < len(spans) else WINDOW
        before, after = (min(max(room, _LEAST), WINDOW) for room in (room_before, room_after))
        sides = range(max(0, start - before), start), range(end, end + after)
        listed.append(Incident(row, verdict, delay, *sides))
    return listed


def dip(learner: LearnerResult, incident: Incident, until: int) -> Dip | None:
    """What the incident cost on the curve, up to the row `until`. None without points near it."""
    key = next(iter(learner.recent))
    rows = learner.curve["row"]
    values = learner.curve[key] * (1 if metric(key).higher_is_better else -1)
    began, earlier = incident.before.stop, incident.before.stop - len(incident.before) // 2
    bounds = (earlier, began + 1, until + 1, incident.after.stop + WINDOW)
    first, start, end, late = rows.searchsorted(bounds).tolist()
    first = min(start - 1, first)
    if first < 0 or end <= start or not np.isfinite(values[first:end]).all():
        return None
    level, after = float(values[first:start].mean()), values[start:end]
    soon = max(1, late - start)
    worst = int(after[:soon].argmin())
    depth = max(0.0, level - float(after[worst]))
    back = np.flatnonzero(after[worst:] >= level - depth / 10)
    recovery = max(0, int(rows[start + worst + back[0]]) - incident.row) if len(back) else None
    return Dip(depth, recovery)


def explain_drift(stream: Stream, row: int, *, window: int = WINDOW, seed: int = 1) -> Explanation:
    """Compare the `window` rows before a row with the `window` rows from it on.

    >>> from workbench import Hyperplane
    >>> explain_drift(Hyperplane(), 25_000).kind, explain_drift(Hyperplane(), 10_000).kind
    ('concept', 'nothing')
    """
    if row < 1 or window < 1:
        raise ParameterError("The row and the window must be at least 1.")
    return explain_rows(stream, seed, range(max(0, row - window), row), range(row, row + window))


def explain_rows(stream: Stream, seed: int, before: range, after: range) -> Explanation:
    """The stream is read again up to these rows, so that a run need not keep its rows."""

    def explain(reader: Reader) -> Explanation:
        most = _CELLS // (1_000 if reader.schema.sparse else max(1, reader.schema.n_features))
        blocks = [_rows(reader, rows) for rows in (before[-most:], after[:most])]
        return explain_change(reader.schema, *blocks)

    return stream.read_with(explain, seed)


def _rows(reader: Reader, rows: range) -> Block | None:
    for _ in reader.blocks(rows.start - reader.position):
        interrupt.check()
    return reader.take(len(rows))
