"""Spreads independent work over the cores. Kernels release the GIL, so plain threads do."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from workbench.core import clock
from workbench.core.errors import ParameterError

_WORTH_THREADS = 100  # rows


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count() -> int:
    """The threads that one run may keep busy: WORKBENCH_THREADS, or all cores."""
    setting = os.environ.get("WORKBENCH_THREADS")
    if setting and not (setting.isdecimal() and int(setting) > 0):
        raise ParameterError(f"WORKBENCH_THREADS must be a whole number above 0, not {setting!r}.")
    return int(setting) if setting else cores()


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(cores(), thread_name_prefix="workbench-pool")


def parallel_map[Item, Outcome](
    work: Callable[[Item], Outcome], items: Sequence[Item]
) -> list[Outcome]:
    """`[work(item) for item in items]`, on several threads. Handing over costs about 50 µs.

    The caller works too, and never waits for a helper that has not started, so calls can nest.
    """
    helpers = min(thread_count(), len(items)) - 1
    if helpers < 1:
        return [work(item) for item in items]
    outcomes: list[Any] = [None] * len(items)
    waiting = iter(range(len(items)))

    def take_turns() -> float:
        start = clock.cpu_seconds()
        for index in waiting:
            outcomes[index] = work(items[index])
        return clock.cpu_seconds() - start

    futures = [_pool().submit(take_turns) for _ in range(helpers)]
    try:
        take_turns()
    finally:
        clock.charge(sum(future.result() for future in futures if not future.cancel()))
    return outcomes


def share_out[Item, Outcome](
    work: Callable[[Item], Outcome], items: Sequence[Item], rows: int
) -> list[Outcome]:
    """Do independent pieces of work, of so many rows each: across the cores, if that pays."""
    return parallel_map(work, items) if rows >= _WORTH_THREADS else [work(item) for item in items]
