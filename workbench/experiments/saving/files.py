"""Experiments as TOML files."""

import os
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tomli_w

from workbench.core.component import Component
from workbench.core.data_paths import with_paths
from workbench.core.errors import DataError, WorkbenchError
from workbench.core.saving import write_text
from workbench.core.spec import parse
from workbench.core.stream import Stream
from workbench.experiments.experiment import Experiment

FORMAT = 1
MAX_BYTES = 10_000_000


class NewerFormatError(DataError):
    """A later release wrote this file, so it must be left as it is."""


def save_experiment(experiment: Experiment, path: str | os.PathLike[str]) -> None:
    write_text(path, tomli_w.dumps(to_table(experiment, Path(path).resolve().parent)))


def load_experiment(path: str | os.PathLike[str]) -> Experiment:
    return load(path, Experiment)


def load(path: str | os.PathLike[str], cls: type[Component]) -> Any:
    """An experiment or a grid."""
    table = read_toml(path, FORMAT)
    try:
        return from_table(table, Path(path).resolve().parent, cls)
    except WorkbenchError as error:
        raise DataError(f"{path}: {error}") from None


def read_toml(path: str | os.PathLike[str], newest: int) -> dict[str, Any]:
    """The contents of a versioned TOML file. One without a `format` is of the first."""
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise DataError(f"it is larger than {MAX_BYTES // 10**6} MB")
        table = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise DataError(f"Cannot open {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise DataError(f"Cannot read {path} as TOML in UTF-8: {error}.") from None
    check_format(path, table.setdefault("format", 1), newest)
    return table


def check_format(path: str | os.PathLike[str], version: object, newest: int) -> None:
    if not isinstance(version, int) or not 1 <= version <= newest:
        raise NewerFormatError(
            f"{path} has format {version!r}, and this release reads up to format {newest}. "
            "Upgrade Stream Workbench to open it."
        )


def to_table(
    experiment: Component, folder: Path | None, spec: Callable[[Component], str] | None = None
) -> dict[str, Any]:
    """An experiment or a grid as specs. Data files within `folder` are named relative to it."""

    def relative(file: Path) -> str:
        file = file.absolute()
        if folder and file.is_relative_to(folder):
            return file.relative_to(folder).as_posix()
        return str(file)

    def plain(value: Any) -> Any:
        if isinstance(value, tuple):
            return [plain(item) for item in value]
        return (spec or spec_of)(value) if isinstance(value, Component) else value

    table: dict[str, Any] = {"format": FORMAT}
    for name, value in with_paths(experiment, relative):
        if name == "detector":
            table["detectors"] = plain((value,) if isinstance(value, Component) else value or ())
        elif value is not None:
            table[name] = plain(value)
    return table


def from_table(table: dict[str, Any], folder: Path, cls: type[Component] = Experiment) -> Any:
    values = {key: value for key, value in table.items() if key != "format"}
    if "detectors" in values:
        detectors = values.pop("detectors")
        single = isinstance(detectors, list) and len(detectors) == 1
        values["detector"] = detectors[0] if single else detectors or None
    return with_paths(cls(**values), lambda file: str(folder / file))


def spec_of(component: Component) -> str:
    """The component's spec, checked to read back as the same component."""
    spec = repr(component)
    try:
        if parse(spec) == component:
            return spec
    except WorkbenchError:
        pass
    advice = "Export its data to a file" if isinstance(component, Stream) else "Make it a plug-in"
    raise WorkbenchError(f"{spec} exists only in this program. {advice} first.")
