"""The data files that components name."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from workbench.core.component import Component, parts
from workbench.core.errors import WorkbenchError
from workbench.core.parameters import parameters


def with_paths(value: Any, move: Callable[[Path], str]) -> Any:
    """A component with `move` applied to every file that it or its parts name."""
    if isinstance(value, tuple):
        return tuple(with_paths(item, move) for item in value)
    if not isinstance(value, Component):
        return value
    changes = {}
    for name, old in value.changed().items():
        if parameters(type(value))[name].editor == "file" and old:
            changes[name] = move(Path(old).expanduser())
        elif isinstance(old, Component | tuple):
            changes[name] = with_paths(old, move)
    changes = {name: new for name, new in changes.items() if new != getattr(value, name)}
    return value.replace(**changes) if changes else value


def data_files(component: Component) -> list[Path]:
    """The files that a component or its parts name."""
    return [
        Path(getattr(part, name)).expanduser()
        for part in parts(component)
        for name, parameter in parameters(type(part)).items()
        if parameter.editor == "file" and getattr(part, name)
    ]


def refuse_own_data(component: Component, output: str | os.PathLike[str]) -> None:
    """Raise if writing to `output` would replace a file that the component reads."""
    target = Path(output).expanduser()
    if target.exists() and any(f.exists() and target.samefile(f) for f in data_files(component)):
        raise WorkbenchError(f"{output} holds the data that is being read. Choose another name.")
