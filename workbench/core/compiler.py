"""Hands kernels to Numba, with a disk cache that notices every change to what they are built of.

Compiled kernels are looked for among those that were made on installing (tools/first_runs.py), and
then in the user's cache folder, where new ones go.
"""

import hashlib
import pickle
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import caching, event, serialize
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

from workbench.core import clock, lanes_compiler, pipelines
from workbench.core.errors import WorkbenchError
from workbench.core.folders import cache_folder, resource
from workbench.core.kernel import Kernel, compiling
from workbench.core.saving import atomic_path

FOLDER = "kernels"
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
        compiled._cache = _Cache(kernel)
    for step in ("typeof_pyval", "_compile_for_args"):  # taken only when a call brings new types
        setattr(compiled, step, clock.uncounted()(getattr(compiled, step)))
    return compiled


class _Cache(caching.NullCache):
    """A file for each kernel and signature, named for all that its machine code depends on.

    Numba's own cache misses a changed callee, constant or tuple in another file. It also readies
    the compiler before it loads anything, which imports SciPy among much else.
    """

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel

    def _name(self, sig: Any, target_context: Any) -> str:
        function = self._kernel.function
        setting = (
            fingerprint(function.__module__),
            function.__code__.co_firstlineno,
            str(sig),
            EXTENSION_SUFFIXES[0],  # names this Python and its platform
            target_context.codegen().magic_tuple(),  # and this, the processor
        )
        digest = hashlib.blake2b(repr(setting).encode() + self._kernel.source, digest_size=12)
        for cell in function.__closure__ or ():
            digest.update(serialize.dumps(cell.cell_contents))
        return digest.hexdigest()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        name = self._name(sig, target_context)
        for folder in (resource(FOLDER), cache_folder() / FOLDER):
            try:
                types, saved = pickle.loads((folder / name).read_bytes())
            except Exception:  # not there, or damaged
                continue
            if types == sig:  # the name does not tell apart two tuples that are called the same
                _, _, (machine_code, _) = saved[0]
                if b"NRT_" in machine_code:  # it allocates, and so calls Numba's runtime
                    rtsys.initialize(target_context)
                return CompileResult._rebuild(target_context, *saved)
        return None

    def save_overload(self, sig: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # addresses, which hold in this process alone
            return
        path = cache_folder() / FOLDER / self._name(sig, result.target_context)
        # A full disk or a read-only folder costs the next start some time, and no more.
        with suppress(WorkbenchError, OSError), atomic_path(path) as draft:
            draft.write_bytes(serialize.dumps((sig, result._reduce())))


@cache
def fingerprint(module: str) -> str:
    """A hash of a module's kernels and of the kernels, tuples and constants that they can reach."""
    # Not NumPy's version: pip may build with another than is installed, and kernels link to none.
    setting = (numba.__version__, _config.BOUNDSCHECK)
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
