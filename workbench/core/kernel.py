"""The one decorator for compiled code."""

import functools
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, overload

from workbench.core import clock

compiling: set[int] = set()  # the threads that are compiling now, for progress messages
_lock = threading.RLock()


@functools.cache
def _source(filename: str) -> bytes:
    path = Path(filename)
    return path.read_bytes() if path.is_file() else b""


class Kernel:
    """A function that Numba compiles on first use. Until then, Numba is not even imported."""

    def __init__(
        self, function: Any, inline: bool, allocates: bool, reorder: bool, compact: bool
    ) -> None:
        functools.update_wrapper(self, function)
        self.function, self.inline = function, inline
        self.allocates, self.reorder, self.compact = allocates, reorder, compact
        # Read now: the file may change before the first call, and the cache must match this code.
        self.source = _source(function.__code__.co_filename)
        self._dispatcher: Any = None

    def __call__(self, *args: Any) -> Any:
        if self.inline:
            raise TypeError(f"{self.function.__name__} is inline: only kernels can call it.")
        return (self._dispatcher or self._load())(*args)

    @property
    def _numba_type_(self) -> Any:
        """Lets other kernels call this one."""
        return self._load()._numba_type_

    def _load(self) -> Any:
        with _lock, clock.uncounted():
            if self._dispatcher is None:
                import numpy.ma  # noqa: F401 (else Numba imports it during a timed first call)

                from workbench.core.compiler import dispatcher

                self._dispatcher = dispatcher(self)
        return self._dispatcher


@overload
def kernel[Function: Callable[..., Any]](function: Function, /) -> Function: ...
@overload
def kernel[Function: Callable[..., Any]](
    *, inline: bool = False, allocates: bool = False, reorder: bool = False, compact: bool = False
) -> Callable[[Function], Function]: ...
def kernel(
    function: Any = None,
    /,
    *,
    inline: bool = False,
    allocates: bool = False,
    reorder: bool = False,
    compact: bool = False,
) -> Any:
    """Compile a function: cached on disk, without the GIL, with NumPy's rules for division.

    Call it with positional arguments. By default it cannot create or return arrays, which frees
    it from reference counting: passing tuples of arrays and taking row views then cost nothing.

    inline: a helper that is merged into its callers. Python cannot call it.
    allocates: it creates arrays.
    reorder: sums may be reordered, so that their loops vectorise. NaN still works.
    compact: its loops are short or use `lanes`, so they are not unrolled.
    """
    if function is None:
        return lambda function: Kernel(function, inline, allocates, reorder, compact)
    return Kernel(function, inline, allocates, reorder, compact)
