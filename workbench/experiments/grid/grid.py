"""A grid: streams by learners by parameter sweeps by seeds."""

import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import tomli_w
from pydantic import field_validator, model_validator

from workbench.core.component import Component, param
from workbench.core.detector import Detector
from workbench.core.errors import ParameterError
from workbench.core.learner import Learner
from workbench.core.saving import write_text
from workbench.core.stream import Stream
from workbench.evaluation.evaluator import Evaluator
from workbench.experiments.experiment import Experiment
from workbench.experiments.grid.sweeps import Sweeps, check_used, normalised, variants
from workbench.experiments.saving.files import load, to_table

if TYPE_CHECKING:
    from workbench.experiments.grid.comparison import Comparison

MAX_CELLS = 100_000
SHARED = ("evaluator", "detector", "rows", "tolerance")  # as in an experiment, for every cell


def _as_in_experiment(name: str) -> Any:
    return Experiment.model_fields[name]


class Grid(Component):
    """Every learner on every stream with every seed. Each such experiment is a cell.

    >>> grid = Grid(streams="Hyperplane", learners="NaiveBayes", seeds=3,
    ...             sweeps={"Hyperplane.noise": [0.0, 0.2]})
    >>> grid.swept_streams(), grid.seeds
    ([Hyperplane(noise=0.0), Hyperplane(noise=0.2)], (1, 2, 3))
    """

    streams: tuple[Stream, ...] = param(..., "Where the rows come from.", min_length=1)
    learners: tuple[Learner, ...] = param(..., "What learns from them.", min_length=1)
    sweeps: Sweeps = param({}, "Values to try, by Component.parameter.")
    seeds: tuple[int, ...] = param(
        (1,), "A list of seeds, or how many: 3 is 1, 2, 3.", editor="seeds"
    )
    evaluator: Evaluator = _as_in_experiment("evaluator")
    detector: Detector | tuple[Detector, ...] | None = _as_in_experiment("detector")
    rows: int | None = _as_in_experiment("rows")
    tolerance: int = _as_in_experiment("tolerance")

    @field_validator("sweeps", mode="before")
    @classmethod
    def _read_sweeps(cls, sweeps: Any) -> Sweeps:
        return normalised(sweeps)

    @field_validator("seeds", mode="before")
    @classmethod
    def _count_seeds(cls, seeds: Any) -> Any:
        return range(1, min(seeds, MAX_CELLS + 1) + 1) if isinstance(seeds, int) else seeds

    @field_validator("seeds")
    @classmethod
    def _check_seeds(cls, seeds: tuple[int, ...]) -> tuple[int, ...]:
        if not seeds or not all(0 <= seed < 2**63 for seed in seeds):
            raise ParameterError(
                "seeds must be a count above 0, or a list of whole numbers from 0."
            )
        return tuple(dict.fromkeys(seeds))

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        streams, learners = self.swept_streams(), self.swept_learners()
        check_used(self.sweeps, [*streams, *learners])
        if len(streams) * len(learners) * len(self.seeds) > MAX_CELLS:
            raise ParameterError(f"it can have at most {MAX_CELLS:,} cells.", "seeds")
        return self

    def swept_streams(self) -> list[Stream]:
        return variants(self.streams, self.sweeps)

    def swept_learners(self) -> list[Learner]:
        return variants(self.learners, self.sweeps)

    def experiment(self, stream: Stream, learner: Learner, seed: int) -> Experiment:
        """One cell."""
        shared = {name: getattr(self, name) for name in SHARED}
        return Experiment(stream=stream, learners=(learner,), seed=seed, **shared)

    def run(
        self, out: str | os.PathLike[str], workers: int | None = None, scheduler: str | None = None
    ) -> Comparison:
        """Compute the cells that the folder `out` lacks, on local workers or a Dask cluster.

        A cell that fails gives a warning and keeps its `error`, while the others go on.
        """
        from workbench.experiments.grid.run import GridRun

        comparison = GridRun(self, out, workers, scheduler).drive()
        for failure in comparison.failures():
            warnings.warn(failure, RuntimeWarning, stacklevel=2)
        return comparison


def save_grid(grid: Grid, path: str | os.PathLike[str]) -> None:
    write_text(path, tomli_w.dumps(to_table(grid, Path(path).resolve().parent)))


def load_grid(path: str | os.PathLike[str]) -> Grid:
    return load(path, Grid)
