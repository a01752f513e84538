"""Scores alarms against the true drifts."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.core.stream import Drift

TOLERANCE = 5_000


@dataclass(frozen=True)
class DriftScore:
    hits: int
    misses: int
    false_alarms: int
    delay: float | None  # the mean over hits, in rows from the drift's start
    precision: float | None
    recall: float | None
    f1: float | None


def first_alarms(
    alarms: Sequence[int], drifts: Sequence[Drift], tolerance: int = TOLERANCE
) -> list[int | None]:
    """For each drift, the alarm that found it, or None.

    That is the first from its start until `tolerance` rows after its end, or until the next drift.
    """
    found: list[int | None] = []
    for index, drift in enumerate(drifts):
        limit = drift.end + tolerance
        if index + 1 < len(drifts):
            limit = min(limit, drifts[index + 1].start - 1)
        first = bisect_left(alarms, drift.start)
        found.append(alarms[first] if first < len(alarms) and alarms[first] <= limit else None)
    return found


def score_alarms(
    alarms: Sequence[int], drifts: Sequence[Drift], tolerance: int = TOLERANCE
) -> DriftScore:
    pairs = zip(drifts, first_alarms(alarms, drifts, tolerance), strict=True)
    delays = [alarm - drift.start for drift, alarm in pairs if alarm is not None]
    hits = len(delays)
    return DriftScore(
        hits=hits,
        misses=len(drifts) - hits,
        false_alarms=len(alarms) - hits,
        delay=sum(delays) / hits if hits else None,
        precision=hits / len(alarms) if alarms else None,
        recall=hits / len(drifts) if drifts else None,
        f1=2 * hits / (len(alarms) + len(drifts)) if alarms or drifts else None,
    )
