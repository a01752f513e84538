"""A bounded set of snapshots of a run, for looking back at any moment."""

import copy
from bisect import bisect_right
from collections import deque
from dataclasses import dataclass
from time import perf_counter, process_time, thread_time
from typing import Any

import numpy as np

from workbench.core.block import Block
from workbench.core.learner import Model
from workbench.core.stream import Reader
from workbench.evaluation.curve import spacing_for
from workbench.evaluation.evaluator import Bench

MAX_SNAPSHOTS = 200
MAX_BYTES = 100_000_000
RECENT_ROWS = 500
_BUSY_SHARE, _IDLE_SHARE = 0.02, 0.15  # of the run's time at work, and of that waiting for its pace
_ALLOWANCE = 0.04  # seconds beyond those, spread over the rows so that the end gets its share
_SKIPPED = 4  # places that a block passes over when there is no time for a snapshot
_FRESH = 0.06  # seconds after which the snapshot of the present is taken anew


@dataclass(frozen=True, eq=False)
class Snapshot:
    row: int  # rows done
    recent: Block | None  # the rows just before
    models: list[Model | None]  # a copy per learner; None where it cannot be copied
    details: list[dict[str, Any]]  # each scorer's
    concept: Reader | None  # a copy of the stream, to ask for its `truth`, where it has one
    size: int  # in bytes


class Recording:
    """An observer of a `Run`. Any thread may read `snapshots` and call `at`.

    Snapshots fall on round rows. They thin out when they would take too much memory, and are
    skipped when they would take too much of the run's time.
    """

    def __init__(self) -> None:
        self.snapshots: tuple[Snapshot, ...] = ()
        self.present: Snapshot | None = None
        self._spacing, self._affordable = 0, True
        self._blocks: deque[Block] = deque()
        self._began = self._last = perf_counter()
        self._first_reading, self._spent = process_time(), 0.0

    def at(self, row: int | None) -> Snapshot | None:
        """The latest snapshot at or before a row, or else the first. None asks for the present."""
        present, kept = self.present, self.snapshots
        if row is None or not kept or (present and row >= present.row):
            return present
        return kept[max(0, bisect_right(kept, row, key=lambda snapshot: snapshot.row) - 1)]

    def next_stop(self, bench: Bench) -> int:
        self._spacing = self._spacing or spacing_for(bench.expected_rows() * 5)
        # Short blocks cost time too, so they grow while snapshots are being skipped.
        places = 1 if self._affordable else _SKIPPED
        return (bench.rows // self._spacing + places) * self._spacing

    def observe(self, bench: Bench, resting: bool) -> None:
        if self.present and bench.rows < self.present.row:  # the run has started over
            self.snapshots, self.present = (), None
            self._blocks.clear()
        self._keep_rows(bench.latest)
        now = perf_counter()
        busy = min(process_time() - self._first_reading, now - self._began)
        earned = _BUSY_SHARE * busy + _IDLE_SHARE * (now - self._began - busy)
        self._affordable = self._spent <= earned + _ALLOWANCE * bench.rows / max(
            1, bench.expected_rows()
        )
        last_kept = self.snapshots[-1].row if self.snapshots else 0
        due = self._spacing and bench.rows // self._spacing > last_kept // self._spacing
        fresh = self.present is not None and self.present.row == bench.rows
        # The present gets only what time is left over, so that it never crowds out the past.
        spare = now - self._last > _FRESH and self._spent < earned
        if (resting and not fresh) or (due and self._affordable) or (spare and not resting):
            began = thread_time()
            self.present = self._take(bench)
            if due:
                self._keep(self.present)
            self._spent += thread_time() - began
            self._last = now

    def _keep_rows(self, block: Block | None) -> None:
        if block is not None and not (self._blocks and self._blocks[-1] is block):
            self._blocks.append(block)
            rows = sum(map(len, self._blocks))
            while rows - len(self._blocks[0]) >= RECENT_ROWS:
                rows -= len(self._blocks.popleft())

    def _take(self, bench: Bench) -> Snapshot:
        recent, concept, size = None, None, 0
        if self._blocks:
            recent = Block.join([block[-RECENT_ROWS:] for block in self._blocks])
            recent = recent[np.arange(max(0, len(recent) - RECENT_ROWS), len(recent))]  # a copy
            size = 2 * recent.X.data.nbytes if recent.sparse else recent.X.nbytes
            if not recent.sparse and bench.reader.truth(recent.X[:1]) is not None:
                concept = _copy(bench.reader)
        models: list[Model | None] = []
        for lane in bench.lanes:
            bytes_held = MAX_BYTES if lane.error else lane.model.size()
            models.append(_copy(lane.model) if bytes_held < MAX_BYTES else None)
            size += bytes_held if models[-1] else 0
        details = [lane.scorer.details() for lane in bench.lanes]
        size += sum(getattr(x, "nbytes", 0) for arrays in details for x in arrays.values())
        return Snapshot(bench.rows, recent, models, details, concept, size)

    def _keep(self, snapshot: Snapshot) -> None:
        kept = [*self.snapshots, snapshot]
        while len(kept) > MAX_SNAPSHOTS or (
            len(kept) > 1 and sum(s.size for s in kept) > MAX_BYTES
        ):
            self._spacing *= 2
            kept = list({s.row // self._spacing: s for s in reversed(kept)}.values())[::-1]
        self.snapshots = tuple(kept)


def _copy(value: Any) -> Any:
    try:
        return copy.deepcopy(value)
    except Exception:  # a user's model may hold anything, and looking must never break a run
        return None
