"""Cells on a Dask cluster."""

import time
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

from workbench.core.cluster import connect
from workbench.core.errors import WorkbenchError, explain
from workbench.experiments.grid.identity import with_companions
from workbench.experiments.grid.job import Job, Outcome, compute
from workbench.experiments.grid.pools import Pool, Post

MAX_SENT_BYTES = 500 * 10**6  # larger data must be on a file system that the workers share


class Cluster(Pool):
    def __init__(self, address: str, post: Post) -> None:
        self._address, self._post = address, post
        self._client = connect(address)
        self._futures: dict[int, Any] = {}
        self._sent: dict[str, Any] = {}
        self._next_count = 0.0

    def check(self) -> None:
        try:
            if self._client.status != "running":
                raise ConnectionError
            if time.monotonic() > self._next_count:  # workers come and go
                self.size = sum(self._client.nthreads().values())
                self._next_count = time.monotonic() + 1
        except OSError, AttributeError, RuntimeError, CancelledError:
            raise WorkbenchError(
                f"Lost the Dask scheduler at {self._address}. Finished cells are kept: run the "
                "grid again to go on."
            ) from None

    def has_room(self, quick: bool) -> bool:
        return len(self._futures) < max(1, self.size * (3 if quick else 1))

    def submit(self, ticket: int, job: Job, files: Any = None) -> None:
        def done(future: Any) -> None:
            if ticket not in self._futures:
                return
            try:
                outcome = future.result()
                if outcome.needs_files and files is None:
                    self.submit(ticket, job, {path: self._send(path) for path in job.inputs})
                    return
            except (Exception, CancelledError) as error:
                lost = isinstance(error, CancelledError) or type(error).__name__ == "KilledWorker"
                outcome = Outcome(error=f"On the cluster: {explain(error)}", crashed=lost)
            self._futures.pop(ticket, None)
            self._post(ticket, outcome)

        future = self._futures[ticket] = self._client.submit(compute, job, files, pure=False)
        future.add_done_callback(done)

    def _send(self, path: str) -> Any:
        """A file's contents on the cluster. It travels once, however many cells need it."""
        if path not in self._sent or self._sent[path].status != "finished":
            if Path(path).stat().st_size > MAX_SENT_BYTES:
                raise WorkbenchError(
                    f"{path} is too large to send ({MAX_SENT_BYTES // 10**6} MB at most). Put it "
                    "where the workers see it under the same path."
                )
            contents = {file.name: file.read_bytes() for file in with_companions(Path(path))}
            [self._sent[path]] = self._client.scatter([contents], hash=False)
        return self._sent[path]

    def cancel(self, ticket: int) -> None:
        if future := self._futures.pop(ticket, None):
            future.cancel()

    def close(self) -> None:
        self._futures.clear()
        self._client.close()
