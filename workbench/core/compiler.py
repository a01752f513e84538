"""Hands kernels to Numba, with a disk cache that notices every change to what they are built of."""

import hashlib
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import caching, event
from numba.core.runtime import rtsys

from workbench.core import clock, lanes_compiler, pipelines
from workbench.core.folders import cache_folder
from workbench.core.kernel import Kernel, compiling

_config: Any = numba.config  # its attributes are made at run time


def dispatcher(kernel: Kernel) -> Any:
    compiled = numba.njit(  # type: ignore[call-overload]
        kernel.function,
        nogil=True,
        error_model="numpy",
        forceinline=kernel.inline,
        no_cpython_wrapper=kernel.inline,
        no_cfunc_wrapper=True,
        pipeline_class=pipelines.pipeline(kernel.inline, kernel.compact),
        _nrt=kernel.allocates,
        # Not plain `fastmath`, which makes `isnan` false.
        fastmath={"reassoc", "nsz", "contract"} if kernel.reorder else False,
    )
    if kernel.source and not kernel.inline:
        usual = _config.CACHE_LOCATOR_CLASSES
        _config.CACHE_LOCATOR_CLASSES = f"{__name__}.Locator"
        try:
            compiled._cache = _Cache(kernel.function)
        except OSError:
            pass  # no writable folder: compile in every process
        finally:
            _config.CACHE_LOCATOR_CLASSES = usual
    for step in ("typeof_pyval", "_compile_for_args"):  # taken only when a call brings new types
        setattr(compiled, step, clock.uncounted()(getattr(compiled, step)))
    return compiled


class _Cache(caching.FunctionCache):
    """Loads a kernel without first readying the compiler, which imports SciPy among much else."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            saved = self._cache_file.load(self._index_key(sig, target_context.codegen()))
        except Exception:  # a damaged file, as after a power cut: forget it and compile again
            with suppress(OSError):
                self.flush()
            return None
        if not saved:
            return None
        _, _, (machine_code, _) = saved[0]
        if b"NRT_" in machine_code:  # it allocates, and so calls Numba's runtime
            rtsys.initialize(target_context)
        return self._impl.rebuild(target_context, saved)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk costs the next start some time, and no more
            super().save_overload(sig, data)


class Locator(caching._CacheLocator):
    """Keeps a module's kernels in a folder named for their fingerprint.

    Numba's own check misses a changed callee, constant or tuple in another file.
    """

    def __init__(self, function: Any, filename: str) -> None:
        self._py_file, self._line = filename, function.__code__.co_firstlineno
        self._folder = cache_folder() / "kernels" / fingerprint(function.__module__)

    @classmethod
    def from_function(cls, function: Any, filename: str) -> "Locator":
        locator = cls(function, filename)
        locator.ensure_cache_path()
        return locator

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> str:
        return self._folder.name

    def get_disambiguator(self) -> str:
        return str(self._line)


@cache
def fingerprint(module: str) -> str:
    """A hash of a module's kernels and of the kernels, tuples and constants that they can reach."""
    setting = (numba.__version__, np.__version__, _config.BOUNDSCHECK)
    digest = hashlib.blake2b(repr(setting).encode(), digest_size=10)
    for file in (__file__, lanes_compiler.__file__, pipelines.__file__):
        digest.update(Path(file).read_bytes())
    reached = [module]
    for name in reached:
        digest.update(name.encode())  # the cache names tuples by their module
        for key, value in sorted(vars(sys.modules[name]).items()):
            home = None
            if isinstance(value, Kernel):
                digest.update(value.source)
                home = value.function.__module__
            elif isinstance(value, type) and hasattr(value, "_fields"):
                digest.update(repr(value._fields).encode())
                home = value.__module__
            elif isinstance(value, ModuleType) and value.__name__.startswith("workbench."):
                home = value.__name__
            elif key.isupper() and isinstance(value, int | float | np.generic | np.ndarray):
                digest.update(key.encode() + np.asarray(value).tobytes())
            if home and home not in reached:
                reached.append(home)
    return digest.hexdigest()


class _Nested(event.Listener, threading.local):
    """Follows the outermost of a thread's nested compiler events."""

    depth = 0
    began = 0.0

    def __init__(self, announce: bool) -> None:
        self.announce = announce

    def on_start(self, _: Any) -> None:
        self.depth += 1
        if self.depth == 1:
            self.began = clock.cpu_seconds()
            if self.announce:
                compiling.add(threading.get_ident())

    def on_end(self, _: Any) -> None:
        self.depth -= 1
        if self.depth == 0:
            clock.charge(self.began - clock.cpu_seconds())
            if self.announce:
                compiling.discard(threading.get_ident())


event.register("numba:compiler_lock", _Nested(announce=False))  # held to load from the cache, too
event.register("numba:compile", _Nested(announce=True))
