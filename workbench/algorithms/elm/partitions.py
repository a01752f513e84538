"""DELM's training: each partition of the rows gives its sums, on a thread or on a Dask worker."""

import functools
import threading
import weakref
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from workbench.algorithms.elm.network import HiddenLayer, sums
from workbench.core import clock
from workbench.core.arrays import Floats
from workbench.core.block import Block
from workbench.core.cluster import CONNECT_SECONDS, connect
from workbench.core.errors import WorkbenchError
from workbench.core.threads import parallel_map

Job = tuple[Any, ...]  # the arguments of `sums`


class Partitions:
    """Connects to its scheduler, if it has one, only when there are rows to train on."""

    def __init__(self, count: int = 1, scheduler: str | None = None) -> None:
        self.count, self.scheduler = count, scheduler
        self._cluster: _Cluster | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Partitions, (self.count, self.scheduler)

    def sums(self, layer: HiddenLayer, classes: int, rows: Block) -> Floats:
        count = min(self.count, len(rows))
        parts = (rows[a:b] for a, b in pairwise(len(rows) * k // count for k in range(count + 1)))
        jobs = [(layer, classes, part.X, part.y, part.w) for part in parts]
        if self.scheduler:
            self._cluster = self._cluster or _Cluster.at(self.scheduler)
            totals = self._cluster.sums(jobs)
        else:
            totals = parallel_map(lambda job: sums(*job), jobs)
        return functools.reduce(np.add, totals)  # in order, wherever they were made


class _Cluster:
    """A connection that the models using an address share. It closes with the last of them."""

    __slots__ = ("__weakref__", "address", "client")
    _open: ClassVar[weakref.WeakValueDictionary[str, Any]] = weakref.WeakValueDictionary()
    _lock = threading.Lock()

    def __init__(self, address: str) -> None:
        with clock.uncounted():
            self.address, self.client = address, connect(address)
        weakref.finalize(self, self.client.close)

    @classmethod
    def at(cls, address: str) -> _Cluster:
        with cls._lock:
            cluster = cls._open.get(address)
            if cluster is None or cluster.client.status != "running":
                cluster = cls._open[address] = cls(address)
            return cluster

    def sums(self, jobs: list[Job]) -> list[Floats]:
        try:
            futures = [self.client.submit(_timed_sums, *job, pure=False) for job in jobs]
            totals, seconds = zip(*map(self._result, futures), strict=True)
        except WorkbenchError:
            raise
        except Exception as error:  # Dask has many, and passes on the workers' own
            raise WorkbenchError(
                f"The cluster at {self.address} failed ({type(error).__name__}). Check that it is "
                "still running, and that its workers have this release of Stream Workbench."
            ) from error
        clock.charge(sum(seconds))
        return list(totals)

    def _result(self, future: Any) -> tuple[Floats, float]:
        while True:
            try:
                return future.result(CONNECT_SECONDS)
            except TimeoutError:
                if not self.client.nthreads():
                    raise WorkbenchError(
                        f"The scheduler at {self.address} has no workers. Start one with "
                        f"`dask worker {self.address}`."
                    ) from None


def _timed_sums(*job: Any) -> tuple[Floats, float]:
    start = clock.cpu_seconds()
    return sums(*job), clock.cpu_seconds() - start
