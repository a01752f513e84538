"""An experiment under way: opens its parts, advances block by block, and copies out results."""

import math
from bisect import bisect_left
from collections.abc import Iterable

import numpy as np

from workbench.core.arrays import Array, Floats
from workbench.core.errors import ParameterError
from workbench.core.seeds import derive
from workbench.core.stream import ENDLESS_ROWS, Drift, Reader
from workbench.evaluation.curve import MAX_POINTS, spacing_for
from workbench.evaluation.drift_score import score_alarms
from workbench.evaluation.evaluator import Bench
from workbench.evaluation.lane import Lane
from workbench.evaluation.scorers.tasks import scorer_for
from workbench.evaluation.watcher import Watcher
from workbench.experiments.experiment import Experiment
from workbench.experiments.result import LearnerResult, Result, Status, Watch


class Progress:
    """Belongs to one thread. Only the results that it makes are safe to share."""

    def __init__(self, experiment: Experiment, reader: Reader, traced: bool = False) -> None:
        if reason := experiment.objection(reader.schema):
            raise ParameterError(reason)
        self.experiment = experiment
        length = reader.expected_rows()
        limit = experiment.rows or (ENDLESS_ROWS if length is None else None)
        spacing = spacing_for(min(rows for rows in (limit, length) if rows is not None))
        evaluator = experiment.evaluator
        detectors = experiment.detectors if evaluator.ordered else ()
        lanes = [
            Lane(
                learner,
                scorer_for(reader.schema)(reader.schema, evaluator.horizon(), spacing),
                [Watcher(detector, spacing, traced) for detector in detectors],
                # Not by position, so that adding a learner never changes another's result.
                derive(experiment.seed, "learner"),
            )
            for learner in experiment.learners
        ]
        self.bench = Bench(reader, lanes, limit, derive(experiment.seed, "evaluator"))
        self.bench.each(Lane.restart)
        self._steps = evaluator.evaluate(self.bench)
        self._drifts: list[Drift] | None = None
        self._drifts_for: tuple[Experiment, int] | None = None
        self._costs: dict[Lane, list[tuple[int, float, int]]] = {lane: [] for lane in lanes}

    def advance(self, rows: int) -> bool:
        """Do one block of at most `rows` rows. False once there is nothing left to do."""
        self.bench.block_rows = rows
        alive = any(lane.error is None for lane in self.bench.lanes)
        return alive and next(self._steps, False) is None

    def steer(self, noise: float | None) -> Experiment:
        """Change the stream from its next row on. Returns the experiment that records it."""
        from workbench.streams.drift.steered import Change, Steered, SteeredReader

        stream, reader = self.experiment.stream, self.bench.reader
        stream = stream if isinstance(stream, Steered) else Steered(stream=stream)
        # Changes that were planned for later rows are overtaken by this one.
        changes = [*(c for c in stream.changes if c.row <= reader.position)]
        changes.append(Change(row=reader.position, noise=noise))
        if not isinstance(reader, SteeredReader):
            reader = SteeredReader(stream.stream, reader, self.experiment.seed)
        reader.plan(changes)
        self.bench.reader = reader
        self.experiment = self.experiment.replace(stream=stream.replace(changes=changes))
        return self.experiment

    def result(self, status: Status, error: str | None = None) -> Result:
        bench = self.bench
        expected = bench.rows if status == "finished" else bench.expected_rows()
        if self.experiment.evaluator.ordered and self._drifts_for != (self.experiment, expected):
            self._drifts, self._drifts_for = (
                bench.reader.drifts(expected),
                (self.experiment, expected),
            )
        drifts = self._drifts
        reached = drifts and drifts[: bisect_left(drifts, bench.rows, key=lambda d: d.start)]
        return Result(
            experiment=self.experiment,
            status=status,
            schema=bench.reader.schema,
            rows=bench.rows,
            expected_rows=expected,
            true_drifts=reached or [],
            coming_drifts=(drifts or [])[len(reached or []) :],
            learners=[self._learner(lane, reached, status) for lane in bench.lanes],
            error=error,
        )

    def _learner(self, lane: Lane, drifts: list[Drift] | None, status: Status) -> LearnerResult:
        scorer, costs = lane.scorer, self._costs[lane]
        # A failed model may be in any state, so it is not asked again.
        counters = {} if lane.error else lane.model.counters()
        rows, size = self.bench.rows, costs[-1][2] if costs else 0
        # Measuring a large ensemble is slow, so costs are sampled more thinly than metrics.
        if status != "running" or not costs or rows >= costs[-1][0] + 5 * scorer.curve.spacing:
            size = size if lane.error else lane.model.size()
            if len(costs) > MAX_POINTS // 4:
                del costs[1::2]
            costs.append((rows, lane.seconds, size))
        unscored = np.full(len(scorer.keys), np.nan)  # spares loading kernels before the first row
        recent = scorer.recent() if lane.scored_to else unscored
        whole = scorer.whole() if lane.scored_to else unscored
        return LearnerResult(
            learner=repr(lane.learner),
            seconds=lane.seconds,
            model_bytes=size,
            metrics=_named(scorer.keys, whole) | counters | lane.counters,
            recent=_named(scorer.keys, recent),
            curve=_curve(lane, recent, np.array(costs)),
            watches=[self._watch(watcher, drifts) for watcher in lane.watchers],
            events=list(lane.events),
            details=scorer.details(),
            error=lane.error,
        )

    def _watch(self, watcher: Watcher, drifts: list[Drift] | None) -> Watch:
        alarms = list(watcher.alarms)
        score = None if drifts is None else score_alarms(alarms, drifts, self.experiment.tolerance)
        trace: dict[str, Array] = {}
        if watcher.trace:
            columns = zip(watcher.monitor.traced, watcher.trace.values.T, strict=True)
            trace = {"row": watcher.trace.rows, **dict(columns)}
        return Watch(repr(watcher.detector), alarms, list(watcher.warnings), score, trace)


def _named(keys: Iterable[str], values: Floats) -> dict[str, float | None]:
    pairs = zip(keys, values.tolist(), strict=True)
    return {key: None if math.isnan(value) else value for key, value in pairs}


def _curve(lane: Lane, recent: Floats, costs: Floats) -> dict[str, Array]:
    rows, values = lane.scorer.curve.rows, lane.scorer.curve.values
    if lane.scored_to > (rows[-1] if len(rows) else 0):  # end at the present row
        rows, values = np.append(rows, lane.scored_to), np.vstack([values, recent])
    return {
        "row": rows.copy(),
        **dict(zip(lane.scorer.keys, values.T.copy(), strict=True)),
        "seconds": np.interp(rows, costs[:, 0], costs[:, 1]),
        "model_bytes": np.interp(rows, costs[:, 0], costs[:, 2]),
    }
