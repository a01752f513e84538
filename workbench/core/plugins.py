"""Finds users' own components: files in the plug-in folder, and packages' entry points."""

import sys
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from importlib import util
from pathlib import Path

from workbench.core.errors import explain
from workbench.core.folders import user_folder

ENTRY_POINTS = "stream_workbench.plugins"


def plugin_folder() -> Path:
    return user_folder() / "plugins"


def discover() -> Iterator[tuple[str, Callable[[], object]]]:
    """Each plug-in's name for messages, and a function that imports and returns it."""
    from importlib.metadata import entry_points

    for point in entry_points(group=ENTRY_POINTS):
        yield f"{point.name} ({point.value})", point.load
    for path in sorted(plugin_folder().glob("[!._]*.py")):
        yield str(path), partial(_import_file, path)


def _import_file(path: Path) -> object:
    # The prefix keeps a plug-in called random.py from hiding Python's own module.
    name = f"workbench_plugin_{path.stem.replace('.', '_')}"
    spec = util.spec_from_file_location(name, path)
    assert spec and spec.loader
    sys.modules[name] = module = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def fault(error: BaseException, filename: str) -> str:
    """An error's message, with the last line of this file that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == filename]
    return (f"line {lines[-1]}: " if lines else "") + explain(error)
