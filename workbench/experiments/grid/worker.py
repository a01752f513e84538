"""A local worker's process: jobs come in on standard input, and outcomes go out."""

import gc
import os
import pickle
import queue
import sys
import threading
import time
from typing import Any

_REPORT_SECONDS = 0.25


def serve() -> None:
    # The pipes move to descriptors of their own, where a learner that prints cannot disturb them.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "r+b") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 0)
        os.dup2(2 if sys.stderr else nowhere.fileno(), 1)
    gc.set_threshold(100_000)  # libraries load many objects, and none of them is garbage
    from workbench.experiments.grid.job import compute

    jobs: queue.SimpleQueue[Any] = queue.SimpleQueue()
    next_report = 0.0

    def listen() -> None:
        try:
            while True:
                jobs.put(pickle.load(incoming))
        finally:
            os._exit(0)  # the program has ended or was killed: do not compute on for nobody

    def send(message: object) -> None:
        pickle.dump(message, outgoing)
        outgoing.flush()

    def report(_: object, result: Any) -> None:
        nonlocal next_report
        if time.monotonic() > next_report:
            next_report = time.monotonic() + _REPORT_SECONDS
            send(result.rows / max(1, result.expected_rows))

    threading.Thread(target=listen, daemon=True).start()
    try:
        while True:
            send(compute(jobs.get(), report=report))
    except BrokenPipeError:
        os._exit(0)


if __name__ == "__main__":
    serve()
