"""CPU time spent on behalf of a thread: with the work it hands out, without loading code."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class _Account(threading.local):
    adjustment = 0.0


_account = _Account()


def cpu_seconds() -> float:
    """A clock for this thread. Only differences between readings mean anything."""
    return time.thread_time() + _account.adjustment


def charge(seconds: float) -> None:
    """Count CPU time that another thread or process spent for this one."""
    _account.adjustment += seconds


@contextmanager
def uncounted() -> Iterator[None]:
    """Stop this thread's clock, as while it imports a library or compiles a kernel."""
    start = cpu_seconds()
    try:
        yield
    finally:
        charge(start - cpu_seconds())
