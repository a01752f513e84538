"""How well grids use workers: `python -m benchmarks.grids`. Needs a quiet machine."""

import tempfile
import time
from pathlib import Path

from workbench import Grid, load_comparison
from workbench.experiments.grid.plan import Plan

LARGE = Grid(streams=["Hyperplane", "RandomRBF"], learners="OzaBag", seeds=8, rows=600_000)
SMALL = Grid(streams=["Hyperplane", "RandomRBF"], learners="HoeffdingTree", seeds=500, rows=50_000)


def on_workers(grid: Grid, workers: int) -> float:
    """Wall seconds, with starting the workers and storing every cell."""
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        grid.run(folder, workers)
        seconds = time.perf_counter() - began
        assert set(load_comparison(folder).counts()) == {"finished"}
    return seconds


def in_a_loop(grid: Grid) -> float:
    """Wall seconds for the same experiments in this process, with nothing stored."""
    with tempfile.TemporaryDirectory() as folder:
        plan = Plan(grid, Path(folder))
    experiments = [plan.experiment(cell) for cell in plan.comparison.cells]
    began = time.perf_counter()
    for experiment in experiments:
        experiment.run()
    return time.perf_counter() - began


def main() -> None:
    for grid in (LARGE, SMALL):
        in_a_loop(grid.replace(seeds=1, rows=20_000))  # compiles
    one, two = on_workers(LARGE, 1), on_workers(LARGE, 2)
    print("| Grid | Measure | Result |\n|---|---|---|")
    print(f"| 16 cells of {one / 16:.1f} s | Two workers against one | {one / two:.2f} times |")
    for grid in (SMALL, SMALL.replace(rows=100_000)):
        bare, stored = in_a_loop(grid), on_workers(grid, 1)
        print(
            f"| 1,000 cells of {grid.rows:,} rows, {bare:.0f} ms each | Overhead on one worker, "
            f"against a loop that stores nothing | {1 - bare / stored:.1%} of {stored:.1f} s |"
        )


if __name__ == "__main__":
    main()
