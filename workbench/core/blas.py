"""Keeps matrix products on the calling thread, where the clock sees them and lanes do not fight."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from workbench.core import clock

_lock = threading.Lock()
_holders: list[Any] = []  # the same limiter, once for each thread inside


@cache
def _controller() -> Any:
    with clock.uncounted():
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The setting is the whole process's, so the last thread to leave restores it."""
    with _lock:
        _holders.append(_holders[0] if _holders else _controller().limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            limiter = _holders.pop()
            if not _holders:
                limiter.restore_original_limits()
