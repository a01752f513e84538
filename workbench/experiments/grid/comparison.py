"""A grid's results: its cells, and the folder that holds them."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from pydantic import TypeAdapter

from workbench.core.component import Component
from workbench.core.data_paths import with_paths
from workbench.core.errors import DataError
from workbench.core.saving import write_text
from workbench.experiments.grid.grid import Grid
from workbench.experiments.grid.identity import fingerprint
from workbench.experiments.result import Result
from workbench.experiments.saving import tables
from workbench.experiments.saving.files import NewerFormatError, check_format, from_table
from workbench.experiments.saving.result_files import SUFFIX, load_result, opened

if TYPE_CHECKING:
    from workbench.experiments.grid.analysis import Analysis

FORMAT = 1
INDEX = "comparison.json"
MAX_LABEL = 60

State = Literal["waiting", "running", "finished", "failed", "cancelled"]


class Entry(NamedTuple):
    """A stream or a learner of a grid."""

    label: str  # short, and unique among its kind
    spec: str


@dataclass(frozen=True)
class Cell:
    stream: int  # positions in the comparison's lists
    learner: int
    seed: int
    key: str  # a hash of all that decides its numbers; names its file
    state: State = "waiting"
    progress: float = 0.0
    error: str | None = None
    figures: dict[str, float | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Comparison:
    """The cells of a grid at one moment. Curves stay on disk until they are asked for."""

    folder: Path
    settings: dict[str, Any]  # the grid, as in its TOML file
    streams: list[Entry]
    learners: list[Entry]
    cells: list[Cell]

    def grid(self) -> Grid:
        return from_table(self.settings, self.folder, Grid)

    def path(self, cell: Cell) -> Path:
        return self.folder / "cells" / f"{cell.key}{SUFFIX}"

    def result(self, cell: Cell) -> Result:
        """A finished cell's whole run."""
        return load_result(self.path(cell))

    def name(self, cell: Cell) -> str:
        learner, stream = self.learners[cell.learner], self.streams[cell.stream]
        return f"{learner.label} on {stream.label}, seed {cell.seed}"

    def counts(self) -> Counter[State]:
        return Counter(cell.state for cell in self.cells)

    def failures(self) -> list[str]:
        """Each distinct error once, with the first cell that it hit."""
        hit: dict[str, list[Cell]] = {}
        for cell in self.cells:
            if cell.error:
                hit.setdefault(cell.error, []).append(cell)
        return [
            f"{self.name(first)}{f' and {len(rest):,} more' if rest else ''}: {error}"
            for error, (first, *rest) in hit.items()
        ]

    def metrics(self) -> list[str]:
        """The figures that some finished cell defines."""
        defined = (k for cell in self.cells for k, v in cell.figures.items() if v is not None)
        return list(dict.fromkeys(defined))

    def analyse(self, metric: str | None = None, alpha: float = 0.05) -> Analysis:
        """Means, ranks and tests for one figure: by default the first, such as accuracy."""
        from workbench.experiments.grid.analysis import Analysis

        return Analysis(self, metric, alpha)

    def records(self) -> Iterator[tables.Record]:
        for cell in self.cells:
            yield {
                "stream": self.streams[cell.stream].spec,
                "learner": self.learners[cell.learner].spec,
                "seed": cell.seed,
                "state": cell.state,
                **cell.figures,
                "error": cell.error,
                "file": f"cells/{self.path(cell).name}" if cell.state == "finished" else "",
            }

    def to_frame(self) -> Any:
        """A pandas data frame with a row per cell."""
        return tables.frame(self.records())

    def stored(self, cell: Cell) -> Cell:
        """The cell as finished, if its file is there and whole."""
        try:
            figures = read_figures(self.path(cell))
        except NewerFormatError:
            raise
        except DataError:
            return cell  # damaged or missing, so it is computed again
        return replace(cell, state="finished", progress=1.0, error=None, figures=figures)

    def save_index(self, name: str = INDEX) -> None:
        index = {
            "format": FORMAT,
            "grid": self.settings,
            "streams": [entry._asdict() for entry in self.streams],
            "learners": [entry._asdict() for entry in self.learners],
            "cells": [
                {"stream": c.stream, "learner": c.learner, "seed": c.seed, "key": c.key}
                | ({"state": c.state, "error": c.error} if c.error else {})
                for c in self.cells
            ],
        }
        write_text(self.folder / name, json.dumps(index))


def load_comparison(folder: str | os.PathLike[str]) -> Comparison:
    """The results in a grid's folder, finished or not. Needs no data file and no plug-in."""
    path = Path(folder).absolute()
    comparison = _read_index(path if path.is_file() else path / INDEX)
    return replace(comparison, cells=[comparison.stored(cell) for cell in comparison.cells])


def succeed_earlier(comparison: Comparison) -> dict[str, str | None]:
    """Make way for a new index. Returns, by key, why cells failed in the folder's last run.

    An index with results that the new one lacks is kept under another name, and still opens.
    """
    try:
        earlier = _read_index(comparison.folder / INDEX)
    except NewerFormatError:
        raise
    except DataError:
        return {}
    keys = {cell.key for cell in comparison.cells}
    if any(cell.key not in keys and earlier.path(cell).exists() for cell in earlier.cells):
        name = fingerprint([cell.key for cell in earlier.cells])[:8]
        earlier.save_index(f"comparison-{name}.json")
    return {cell.key: cell.error for cell in earlier.cells}


def _read_index(path: Path) -> Comparison:
    try:
        index = json.loads(path.read_bytes())
        check_format(path, index["format"], FORMAT)
        comparison = TypeAdapter(Comparison).validate_python(
            index | {"folder": path.parent, "settings": index["grid"]}
        )
        for cell in comparison.cells:
            if not (comparison.name(cell) and re.fullmatch("[0-9a-f]+", cell.key)):
                raise ValueError(cell.key)
    except DataError:
        raise
    except OSError as error:
        raise DataError(
            f"{path.parent} holds no comparison ({path.name}: {error.strerror})."
        ) from None
    except ValueError, LookupError, TypeError, RecursionError:
        raise DataError(f"{path} is not the index of a comparison, or it is damaged.") from None
    return comparison


def read_figures(source: Any) -> dict[str, float | None]:
    """The whole-run figures in a cell's file."""
    with opened(source, verify=True) as (document, _):
        learner = document["learners"][0]
        figures = learner["metrics"] | {key: learner[key] for key in ("seconds", "model_bytes")}
        for watch in learner["watches"][:1]:
            figures["alarms"] = len(watch["alarms"])
            figures |= {f"drift_{key}": value for key, value in (watch["score"] or {}).items()}
        return {key: None if value is None else float(value) for key, value in figures.items()}


def entries(components: Sequence[Component]) -> list[Entry]:
    """Labels drop empty brackets and folders. Long or equal ones give way to a number."""

    def short(component: Component) -> str:
        brief = with_paths(component, lambda file: file.name)
        if type(brief).__name__ == "File" and list(brief.changed()) == ["path"]:
            return str(brief.path)
        return re.sub(r"(?<=\w)\(\)(?=[,)\]]|$)", "", repr(brief))

    labels = [short(component) for component in components]
    uses = Counter(labels)
    for number, (label, component) in enumerate(zip(labels, components, strict=True), 1):
        if len(label) > MAX_LABEL or uses[label] > 1:
            stem = label if len(label) <= MAX_LABEL else type(component).__name__
            labels[number - 1] = f"{stem} #{number}"
    return [Entry(label, repr(part)) for label, part in zip(labels, components, strict=True)]
