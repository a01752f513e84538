"""Turns a grid into cells and jobs."""

import itertools
from dataclasses import replace
from pathlib import Path

from workbench.core.component import Component, parts
from workbench.core.data_paths import data_files, with_paths
from workbench.experiments.experiment import Experiment
from workbench.experiments.grid.comparison import Cell, Comparison, entries
from workbench.experiments.grid.grid import SHARED, Grid
from workbench.experiments.grid.identity import code_hash, file_hashes, fingerprint
from workbench.experiments.grid.job import Job
from workbench.experiments.saving.files import to_table


def outline(grid: Grid) -> Comparison:
    """A grid's cells, without keys: nothing is read to make it."""
    streams, learners = entries(grid.swept_streams()), entries(grid.swept_learners())
    # Seed by seed, so that the whole table fills early and then grows more certain.
    order = itertools.product(grid.seeds, range(len(streams)), range(len(learners)))
    cells = [Cell(stream, learner, seed, "") for seed, stream, learner in order]
    return Comparison(Path.cwd(), to_table(grid, None, repr), streams, learners, cells)


class Plan:
    """Hashes each part of a grid once, so that a cell costs next to nothing to set up."""

    def __init__(self, grid: Grid, folder: Path) -> None:
        self.grid: Grid = with_paths(grid, lambda file: str(file.absolute()))
        self.streams, self.learners = self.grid.swept_streams(), self.grid.swept_learners()
        shared = tuple(getattr(self.grid, name) for name in SHARED)
        everything = (*self.streams, *self.learners, *shared)
        self._code = {type(part): code_hash(type(part)) for part in parts(everything)}
        self._inputs = {
            str(file): file_hashes(file)
            for part in everything
            if isinstance(part, Component)
            for file in data_files(part)
        }
        streams = [fingerprint((stream, shared)) for stream in self.streams]
        learners = [fingerprint(learner) for learner in self.learners]
        blank = outline(self.grid)
        cells = [
            replace(c, key=fingerprint((streams[c.stream], learners[c.learner], c.seed))[:24])
            for c in blank.cells
        ]
        settings = to_table(self.grid, folder, repr)
        self.comparison = replace(blank, folder=folder, settings=settings, cells=cells)
        self._jobs: dict[tuple[int, int], tuple[Job, bool]] = {}

    def job(self, cell: Cell) -> tuple[Job, bool]:
        """A cell's job, and whether another process can do it."""
        pair = cell.stream, cell.learner
        if pair not in self._jobs:
            experiment = self.experiment(cell)
            classes = {type(part) for part in parts(experiment)} - {Experiment}
            code = {cls.__name__: self._code[cls] for cls in classes}
            inputs = {str(file): self._inputs[str(file)] for file in data_files(experiment)}
            job = Job(experiment, cell.seed, code, inputs)
            packed = None if any(cls.__module__ == "__main__" for cls in classes) else job.packed()
            self._jobs[pair] = packed or job, packed is not None
        job, portable = self._jobs[pair]
        return replace(job, seed=cell.seed), portable

    def experiment(self, cell: Cell) -> Experiment:
        stream, learner = self.streams[cell.stream], self.learners[cell.learner]
        return self.grid.experiment(stream, learner, cell.seed)
