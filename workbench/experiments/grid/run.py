"""Drives a grid: hands out cells, stores each as it finishes, cancels and retries."""

import io
import itertools
import os
import queue
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, Self

from workbench.core.errors import ParameterError, WorkbenchError, explain
from workbench.core.saving import atomic_path
from workbench.core.threads import cores
from workbench.experiments.grid.comparison import Comparison, read_figures, succeed_earlier
from workbench.experiments.grid.grid import Grid
from workbench.experiments.grid.job import Outcome
from workbench.experiments.grid.plan import Plan
from workbench.experiments.grid.pools import Pool, Processes, ThisProgram
from workbench.experiments.saving.result_files import SUFFIX

MAX_WORKERS = 512
_ATTEMPTS = 2  # a worker may die by no fault of its cell's, so the cell gets another
_QUICK_SECONDS = 0.25
_MAX_UNSTORED = 32  # results that may wait for a slow disk
_TICK = 0.2


@dataclass(frozen=True)
class _Flight:
    index: int
    pool: Pool


class GridRun:
    """One run of a grid, in the calling thread (`drive`) or its own (`start`).

    Any thread may call `snapshot`, `cancel`, `retry` and `stop`.
    """

    def __init__(
        self,
        grid: Grid,
        folder: str | os.PathLike[str],
        workers: int | None = None,
        scheduler: str | None = None,
        only: Iterable[int] | None = None,
    ) -> None:
        """`only` names the positions of the cells to compute, if not all that are missing."""
        if workers is not None and not 1 <= workers <= MAX_WORKERS:
            raise ParameterError(f"workers must be from 1 to {MAX_WORKERS}, not {workers}.")
        self.grid, self.folder = grid, Path(folder).absolute()
        self.workers, self.scheduler = workers or cores(), scheduler
        self.reused = 0  # cells that the folder already had
        self.ended = False
        self.error: str | None = None  # why the grid as a whole could not go on
        self.plan: Plan | None = None
        self._only = None if only is None else set(only)
        self._inbox: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._waiting: deque[int] = deque()
        self._flights: dict[int, _Flight] = {}
        self._tickets = itertools.count()
        self._crashes: Counter[int] = Counter()
        self._seconds: dict[tuple[int, int], float] = {}  # the latest, by stream and learner
        self._unstored = 0
        self._pool: Pool | None = None
        self._stopping = False
        self._thread: threading.Thread | None = None

    def start(self) -> Self:
        def work() -> None:
            with suppress(Exception):  # it is kept in `error`
                self.drive()

        self._thread = threading.Thread(target=work, name="workbench-grid", daemon=True)
        self._thread.start()
        return self

    def join(self, timeout: float | None = None) -> None:
        if self._thread:
            self._thread.join(timeout)

    def snapshot(self) -> Comparison | None:
        """The cells as they stand; None until the input files are hashed."""
        plan = self.plan
        return replace(plan.comparison, cells=list(plan.comparison.cells)) if plan else None

    def stop(self) -> None:
        """Abandon the cells under way. Finished ones stay."""
        self._stopping = True
        self._inbox.put(lambda: None)

    def cancel(self, index: int) -> None:
        self._inbox.put(partial(self._cancel, index))

    def retry(self, index: int) -> None:
        self._inbox.put(partial(self._retry, index))

    @property
    def lacks_workers(self) -> bool:
        return self._pool is not None and self._pool.size == 0

    def seconds_left(self) -> float | None:
        """An estimate from how long like cells took; None before any has finished."""
        comparison, known = self.snapshot(), dict(self._seconds)
        if not (comparison and known and self._pool and self._pool.size):
            return None
        by_learner = defaultdict(list)
        for (_, learner), seconds in known.items():
            by_learner[learner].append(seconds)
        usual, typical = fmean(known.values()), {j: fmean(s) for j, s in by_learner.items()}
        left = [
            known.get((c.stream, c.learner), typical.get(c.learner, usual)) * (1 - c.progress)
            for c in comparison.cells
            if c.state in ("waiting", "running")
        ]
        return max([sum(left) / self._pool.size, *left])

    def drive(self, report: Callable[[Self], object] | None = None) -> Comparison:
        """Run until every cell has ended, or `stop`. Raises only if the whole grid cannot go on."""
        try:
            with ExitStack() as stack:
                self._pool = stack.enter_context(closing(self._open_pool()))
                self._here = stack.enter_context(closing(ThisProgram(self._post)))
                self._prepare()
                stack.callback(self._wind_up)
                self._disk = ThreadPoolExecutor(2, "workbench-grid")
                self._loop(self._pool, report)
        except Exception as error:
            self.error = explain(error)
            raise
        finally:
            self.ended = True
        return self._comparison

    def _open_pool(self) -> Pool:
        if self.scheduler is None:
            return Processes(self.workers, self._post)
        from workbench.experiments.grid.cluster import Cluster

        return Cluster(self.scheduler, self._post)

    def _prepare(self) -> None:
        plan = Plan(self.grid, self.folder)
        comparison = self._comparison = plan.comparison
        self._job = plan.job
        errors = succeed_earlier(comparison)
        for index, cell in enumerate(comparison.cells):
            cell = comparison.stored(cell)
            if cell.state == "finished":
                self.reused += 1
            elif self._only is None or index in self._only:
                self._waiting.append(index)
            else:
                error = errors.get(cell.key)
                cell = replace(cell, state="failed" if error else "cancelled", error=error)
            comparison.cells[index] = cell
        comparison.save_index()
        for draft in self.folder.glob("cells/.*"):  # left by a program that was killed
            with suppress(OSError):
                if draft.suffix == SUFFIX and time.time() - draft.stat().st_mtime > 60:
                    draft.unlink()
        self.plan = plan

    def _loop(self, pool: Pool, report: Callable[[Self], object] | None) -> None:
        next_report = 0.0
        while not self._stopping:
            self._hand_out(pool)
            if not (self._waiting or self._flights or self._unstored) and self._inbox.empty():
                return
            with suppress(queue.Empty):
                self._inbox.get(timeout=_TICK)()
            if report and time.monotonic() > next_report:
                report(self)
                next_report = time.monotonic() + _TICK

    def _hand_out(self, pool: Pool) -> None:
        pool.check()
        cells = self._comparison.cells
        while self._waiting and self._unstored < _MAX_UNSTORED:
            cell = cells[self._waiting[0]]
            if cell.state != "waiting":
                self._waiting.popleft()
                continue
            job, portable = self._job(cell)
            chosen = pool if portable else self._here
            # Never queue behind a cell that may take long: another worker could be free sooner.
            ahead = [cell, *(cells[flight.index] for flight in self._flights.values())]
            quick = all(self._seconds.get((c.stream, c.learner), 1) < _QUICK_SECONDS for c in ahead)
            if not chosen.has_room(quick):
                return
            index, ticket = self._waiting.popleft(), next(self._tickets)
            self._flights[ticket] = _Flight(index, chosen)
            self._set(index, state="running")
            chosen.submit(ticket, job)

    def _post(self, ticket: int, message: float | Outcome) -> None:
        self._inbox.put(partial(self._receive, ticket, message))

    def _receive(self, ticket: int, message: float | Outcome) -> None:
        if ticket not in self._flights:
            return
        index = self._flights[ticket].index
        if not isinstance(message, Outcome):
            self._set(index, progress=message)
            return
        del self._flights[ticket]
        self._crashes[index] += message.crashed and message.error is not None
        if message.crashed and self._crashes[index] < _ATTEMPTS:
            self._set(index, state="waiting", progress=0.0)
            self._waiting.appendleft(index)
        elif message.error:
            self._set(index, state="failed", error=message.error)
        else:
            cell = self._comparison.cells[index]
            self._seconds[cell.stream, cell.learner] = message.seconds
            self._unstored += 1
            stored = self._disk.submit(_store, self._comparison.path(cell), message.content)
            stored.add_done_callback(lambda _: self._inbox.put(partial(self._done, index, stored)))

    def _done(self, index: int, stored: Any) -> None:
        self._unstored -= 1
        if error := stored.exception():
            raise WorkbenchError(
                f"{explain(error)} Finished cells are kept: run the grid again to go on."
            )
        self._set(index, state="finished", progress=1.0, figures=stored.result())

    def _cancel(self, index: int) -> None:
        tickets = [ticket for ticket, flight in self._flights.items() if flight.index == index]
        for ticket in tickets:
            self._flights.pop(ticket).pool.cancel(ticket)
        if tickets or self._comparison.cells[index].state == "waiting":
            self._set(index, state="cancelled", progress=0.0)

    def _retry(self, index: int) -> None:
        if self._comparison.cells[index].state in ("failed", "cancelled"):
            self._set(index, state="waiting", progress=0.0, error=None)
            self._crashes[index] = 0
            self._waiting.appendleft(index)

    def _set(self, index: int, **changes: Any) -> None:
        self._comparison.cells[index] = replace(self._comparison.cells[index], **changes)

    def _wind_up(self) -> None:
        """However the run ends, store what has arrived."""
        self._drain()
        self._flights.clear()
        self._disk.shutdown()
        self._drain()
        for index, cell in enumerate(self._comparison.cells):
            if cell.state in ("waiting", "running"):
                self._set(index, state="cancelled", progress=0.0)
        with suppress(WorkbenchError):  # it adds only the errors to the index that is there
            self._comparison.save_index()

    def _drain(self) -> None:
        while not self._inbox.empty():
            with suppress(WorkbenchError):  # what cannot be stored is computed again next time
                self._inbox.get()()


def _store(path: Path, content: bytes) -> dict[str, float | None]:
    with atomic_path(path) as draft:
        draft.write_bytes(content)
    return read_figures(io.BytesIO(content))
