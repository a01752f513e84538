"""What a run has measured, as immutable plain data."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

import numpy as np

from workbench.core.arrays import Array
from workbench.core.learner import Event
from workbench.core.schema import Schema
from workbench.core.stream import Drift
from workbench.evaluation.drift_score import DriftScore
from workbench.experiments.experiment import Experiment

Status = Literal["preparing", "running", "paused", "finished", "stopped", "failed"]
NO_SCORES = "No row was scored: the stream ended before the evaluator's first test."


@dataclass(frozen=True)
class Watch:
    """What one detector saw in one learner's errors."""

    detector: str
    alarms: list[int]
    warnings: list[int]
    score: DriftScore | None  # None where the true drifts are not known
    trace: dict[str, Array] = field(default_factory=dict)  # "row", and the detector's inner values


@dataclass(frozen=True)
class LearnerResult:
    learner: str  # its spec
    seconds: float  # CPU time in the learner and its metrics, over all threads
    model_bytes: int
    metrics: dict[str, float | None]  # over the whole run, with the model's counters
    recent: dict[str, float | None]  # over the evaluator's window, or faded
    curve: dict[str, Array]  # "row" (rows seen so far), each metric, "seconds" and "model_bytes"
    watches: list[Watch]
    events: list[Event]
    details: dict[str, Any]  # arrays for views, such as "confusion"
    error: str | None = None

    @property
    def alarms(self) -> list[int]:
        """The rows at which the experiment's first detector raised an alarm."""
        return self.watches[0].alarms if self.watches else []

    def until(self, row: int) -> LearnerResult:
        """Its curves and marks as they stood at a row. The figures stay those of the end."""
        shown = self.curve["row"] <= row
        watches = [
            replace(
                watch,
                alarms=[at for at in watch.alarms if at < row],
                warnings=[at for at in watch.warnings if at < row],
            )
            for watch in self.watches
        ]
        curve = {key: values[shown] for key, values in self.curve.items()}
        events = [event for event in self.events if event.row < row]
        return replace(self, curve=curve, watches=watches, events=events)

    def figure(self, key: str) -> float | None:
        """A whole-run metric, "seconds" or "model_bytes"."""
        return {"seconds": self.seconds, "model_bytes": self.model_bytes, **self.metrics}.get(key)

    def to_dict(self) -> dict[str, Any]:
        return {
            "learner": self.learner,
            "seconds": self.seconds,
            "model_bytes": self.model_bytes,
            "alarms": self.alarms,
            "metrics": self.metrics,
            "recent": self.recent,
            "detectors": [
                {
                    "detector": watch.detector,
                    "alarms": watch.alarms,
                    "warnings": watch.warnings,
                    "score": asdict(watch.score) if watch.score else None,
                }
                for watch in self.watches
            ],
            "events": [event._asdict() for event in self.events],
            "error": self.error,
        }


@dataclass(frozen=True)
class Result:
    experiment: Experiment
    status: Status = "preparing"
    schema: Schema | None = None  # None until the stream is open
    rows: int = 0
    expected_rows: int = 0
    true_drifts: list[Drift] = field(default_factory=list)  # those reached so far
    coming_drifts: list[Drift] = field(default_factory=list)
    learners: list[LearnerResult] = field(default_factory=list)
    error: str | None = None  # why the run as a whole failed
    versions: dict[str, str] = field(default_factory=dict)  # of a saved run: what computed it

    @property
    def ended(self) -> bool:
        return self.status in ("finished", "stopped", "failed")

    def until(self, row: int) -> Result:
        """The curves, drifts and marks as they stood at a row."""
        drifts = [*self.true_drifts, *self.coming_drifts]
        return replace(
            self,
            rows=row,
            true_drifts=[drift for drift in drifts if drift.start < row],
            coming_drifts=[drift for drift in drifts if drift.start >= row],
            learners=[learner.until(row) for learner in self.learners],
        )

    def departs_from(self, other: Result) -> bool:
        """Whether two runs of one experiment scored differently, as far as both have come."""
        whole = self.status == other.status == "finished"
        if whole and self.rows != other.rows:
            return True
        whole |= self.rows == other.rows and self.experiment.evaluator.ordered
        # One that is still preparing has no learners yet.
        pairs = zip(self.learners, other.learners, strict=False)
        return any(_differ(own, theirs, whole) for own, theirs in pairs)

    def to_dict(self) -> dict[str, Any]:
        """The summary that `workbench run --json` prints."""
        return {
            "rows": self.rows,
            "status": self.status,
            "true_drifts": [{"start": d.start, "end": d.end} for d in self.true_drifts],
            "learners": [learner.to_dict() for learner in self.learners],
            "error": self.error,
        }

    def to_frame(self, table: Literal["summary", "curves", "events"] = "summary") -> Any:
        """A pandas data frame: a row per learner, per point of a curve, or per event."""
        from workbench.experiments.saving.tables import result_frame

        return result_frame(self, table)


def _differ(one: LearnerResult, other: LearnerResult, whole: bool) -> bool:
    keys = sorted(one.recent.keys() & other.recent.keys())  # releases may add metrics
    _, *shared = np.intersect1d(one.curve["row"], other.curve["row"], return_indices=True)
    figures = []
    for learner, points in zip((one, other), shared, strict=True):
        ends = [learner.metrics[key] for key in keys if whole and not (one.error or other.error)]
        curves = (learner.curve[key][points] for key in keys)
        figures.append(np.concatenate([np.array(ends, float), *curves]))
    return not np.allclose(figures[0], figures[1], rtol=0, atol=1e-9, equal_nan=True)
