"""Where cells run: in worker processes, or in this program if they cannot leave it."""

import os
import pickle
import subprocess
import sys
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, cast

from workbench.experiments.grid.job import Job, Outcome, compute
from workbench.experiments.result import Result
from workbench.experiments.run import Run

# Called from any thread with a ticket, and the share of its rows done or else its outcome.
Post = Callable[[int, float | Outcome], None]

# Workers fill the cores by themselves, and one thread sums in the same order everywhere.
_ONE_THREAD = ("WORKBENCH_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class Pool(ABC):
    """Steered by one thread. After `cancel`, a ticket's messages mean nothing."""

    size = 1  # cells that it computes at once

    def check(self) -> None:  # noqa: B027 (local pools cannot be lost)
        """Raise if no cell can be computed any more."""

    @abstractmethod
    def has_room(self, quick: bool) -> bool:
        """Whether to submit a job now. `quick` jobs may queue, so that workers never wait."""

    @abstractmethod
    def submit(self, ticket: int, job: Job) -> None: ...

    @abstractmethod
    def cancel(self, ticket: int) -> None: ...

    @abstractmethod
    def close(self) -> None: ...


class Processes(Pool):
    """Plain subprocesses: unlike multiprocessing's, they never run the user's script again."""

    def __init__(self, size: int, post: Post) -> None:
        self.size, self._post = size, post
        self._workers: list[_Worker] = []

    def has_room(self, quick: bool) -> bool:
        self._workers = [worker for worker in self._workers if worker.alive]
        depth = 2 if quick else 1
        return len(self._workers) < self.size or any(len(w.tickets) < depth for w in self._workers)

    def submit(self, ticket: int, job: Job) -> None:
        if len(self._workers) < self.size and all(worker.tickets for worker in self._workers):
            self._workers.append(_Worker(self._post))
        min(self._workers, key=lambda worker: len(worker.tickets)).send(ticket, job)

    def cancel(self, ticket: int) -> None:
        for worker in self._workers:
            if ticket in worker.tickets:
                worker.end()

    def close(self) -> None:
        for worker in self._workers:
            worker.end()


class _Worker:
    def __init__(self, post: Post) -> None:
        self.tickets: deque[int] = deque()
        self.alive = True
        self._ended = False
        self._post, self._lock = post, threading.Lock()
        paths = os.pathsep.join(str(Path(path).absolute()) for path in sys.path)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "workbench.experiments.grid.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | dict.fromkeys(_ONE_THREAD, "1") | {"PYTHONPATH": paths},
            start_new_session=True,  # Ctrl+C is for the program, which then ends its workers
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._input = cast(IO[bytes], self._process.stdin)
        self._listener = threading.Thread(target=self._listen, name="workbench-grid", daemon=True)
        self._listener.start()

    def send(self, ticket: int, job: Job) -> None:
        with self._lock:
            if not self.alive:
                self._post(ticket, Outcome(crashed=True))
                return
            self.tickets.append(ticket)
        with suppress(OSError, ValueError):  # it has died, which the listener reports
            pickle.dump(job, self._input)
            self._input.flush()

    def end(self) -> None:
        self._ended = True
        self._process.kill()
        self._listener.join()

    def _listen(self) -> None:
        output = cast(IO[bytes], self._process.stdout)
        with output, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                message = pickle.load(output)
                done = isinstance(message, Outcome)
                self._post(self.tickets.popleft() if done else self.tickets[0], message)
        self._process.kill()
        code = self._process.wait()
        with suppress(OSError):
            self._input.close()
        crash = Outcome(
            error=f"Its worker died (exit code {code}), perhaps for lack of memory.", crashed=True
        )
        with self._lock:
            self.alive = False
            for place, ticket in enumerate(self.tickets):  # only the first had begun
                self._post(ticket, replace(crash, error=None) if place or self._ended else crash)


class ThisProgram(Pool):
    """For classes that exist only here, such as those of a script or a notebook."""

    def __init__(self, post: Post) -> None:
        self._post = post
        self._ticket: int | None = None
        self._cancelled = threading.Event()
        self._thread: threading.Thread | None = None

    def has_room(self, quick: bool) -> bool:
        return self._ticket is None

    def submit(self, ticket: int, job: Job) -> None:
        def report(run: Run, result: Result) -> None:
            self._post(ticket, result.rows / max(1, result.expected_rows))
            if self._cancelled.is_set():
                run.stop()

        def work() -> None:
            outcome = Outcome(error="It ended the program.")
            try:
                outcome = compute(job, report=report)
            finally:
                self._ticket = None
                self._post(ticket, outcome)

        self._ticket = ticket
        self._cancelled.clear()
        self._thread = threading.Thread(target=work, name="workbench-grid", daemon=True)
        self._thread.start()

    def cancel(self, ticket: int) -> None:
        if ticket == self._ticket:
            self._cancelled.set()

    def close(self) -> None:
        self._cancelled.set()
        if self._thread:
            self._thread.join()
