"""Every component, by name. Defining a class is all that registers it."""

import re
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.core.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.core.component import Component

_PACKAGES = ("streams", "algorithms", "evaluation")
_classes: dict[str, type["Component"]] = {}


def register(cls: type["Component"]) -> None:
    known = _classes.get(cls.__name__)
    if known and known.__module__ != cls.__module__:
        raise WorkbenchError(f"The name {cls.__name__} is taken by {known.__module__}. Rename it.")
    _classes[cls.__name__] = cls


def find(name: str) -> type["Component"] | None:
    """The component of this exact name. Only its own module is imported."""
    for module in _modules_by_class().get(name, ()):
        import_module(module)
    return _classes.get(name)


def components(kind: str | None = None) -> list[type["Component"]]:
    """All components, or those of one kind, by name."""
    for name in _modules_by_class():
        find(name)
    chosen = [cls for cls in _classes.values() if kind in (None, cls.kind)]
    return sorted(chosen, key=lambda cls: cls.__name__.lower())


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
