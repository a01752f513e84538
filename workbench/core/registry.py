"""Every component, by name. Defining a class is all that registers it."""

import inspect
import re
import sys
import threading
from contextlib import redirect_stdout
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.core.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.core.component import Component

_PACKAGES = ("streams", "algorithms", "evaluation")
_classes: dict[str, type[Component]] = {}
_problems: list[str] | None = None  # None until the plug-ins are loaded
_loading = threading.RLock()


def register(cls: type[Component]) -> None:
    ours = cls.__module__.startswith("workbench.")
    known = _classes.get(cls.__name__) if ours else _built_in(cls.__name__)
    if known and known.__module__ != cls.__module__:
        raise WorkbenchError(f"The name {cls.__name__} is taken by {known.__module__}. Rename it.")
    _classes[cls.__name__] = cls


def find(name: str) -> type[Component] | None:
    """The component of this exact name. For a built-in one, only its own module is imported."""
    if found := _built_in(name):
        return found
    _load_plugins()
    return _classes.get(name)


def _built_in(name: str) -> type[Component] | None:
    for module in _modules_by_class().get(name, ()):
        import_module(module)
    return _classes.get(name)


def components(kind: str | None = None) -> list[type[Component]]:
    """All components, or those of one kind, by name."""
    for name in _modules_by_class():
        _built_in(name)
    _load_plugins()
    chosen = [cls for cls in _classes.values() if kind in (None, cls.kind)]
    return sorted(chosen, key=lambda cls: cls.__name__.lower())


def problems(load: bool = True) -> list[str]:
    """A message for each plug-in that was left out. Without `load`, only those met so far."""
    if load:
        _load_plugins()
    return list(_problems or ())


def _load_plugins() -> None:
    global _problems
    with _loading:
        if _problems is not None:
            return
        _problems = []
        from workbench.core import plugins

        for source, load in plugins.discover():
            before = set(_classes)
            try:
                with redirect_stdout(sys.stderr):  # standard output may be meant for JSON
                    _check(load())
            except (Exception, SystemExit) as error:
                _problems.append(
                    f"The plug-in {source} was left out: {plugins.fault(error, source)}"
                )
                for name in set(_classes) - before:
                    if not _classes[name].__module__.startswith("workbench."):
                        del _classes[name]


def _check(plugin: object) -> None:
    """Raise now what would otherwise break a picker later, or hide a class without a word."""
    from workbench.core.component import Component
    from workbench.core.parameters import parameters

    home = getattr(plugin, "__name__", "")
    defined = [c for c in vars(plugin).values() if getattr(c, "__module__", None) == home]
    for cls in [plugin] if isinstance(plugin, type) else defined:
        if not (isinstance(cls, type) and issubclass(cls, Component)) or cls.__name__[0] == "_":
            continue
        if not inspect.isabstract(cls):
            cls.model_rebuild()
            if not any(parameter.required for parameter in parameters(cls).values()):
                cls()
        elif not cls.__subclasses__():
            lacking = " and ".join(sorted(cls.__abstractmethods__))
            raise WorkbenchError(f"{cls.__name__} must define {lacking}.")


@cache
def _modules_by_class() -> dict[str, list[str]]:
    # Reading the sources takes a few milliseconds; importing them all takes far longer.
    root = Path(__file__).parents[1]
    index: dict[str, list[str]] = {}
    for package in _PACKAGES:
        for path in sorted((root / package).rglob("*.py")):
            module = ".".join(path.relative_to(root.parent).with_suffix("").parts)
            for name in re.findall(rb"\nclass ([A-Z]\w*)\(", path.read_bytes()):
                index.setdefault(name.decode(), []).append(module)
    return index
