"""Lets long work that yields nothing, such as scanning a file, be stopped from another thread."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_wanted: ContextVar[Callable[[], bool]] = ContextVar("interrupt", default=lambda: False)


class Interrupted(Exception):
    """The work was given up on request."""


@contextmanager
def interruptible(wanted: Callable[[], bool]) -> Iterator[None]:
    """Within this block, `check` raises once `wanted()` is true."""
    token = _wanted.set(wanted)
    try:
        yield
    finally:
        _wanted.reset(token)


def check() -> None:
    if _wanted.get()():
        raise Interrupted
