"""Every registered component on inputs of many shapes and lengths: rows per CPU second on one core.

Each runs on 1,000 rows, and then on more while its time allows. A learner is timed with its
metrics, and an evaluator with a learner that costs nothing. The worst growth is listed last.
The default takes two minutes once the kernels are compiled; --long 5 takes the quicker
components to 10 million rows.
"""

import argparse
import gc
import sys
import tempfile
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import peers
from benchmarks.shapes import SHAPES, Shape, pool, stream_of
from workbench import Experiment, File, Filtered, Stream, Uncertain, export, parse
from workbench.algorithms.neighbors.distances import Measuring
from workbench.algorithms.reduction.reducer import Ruler, finish
from workbench.core import clock, registry
from workbench.core.component import Component
from workbench.core.parameters import parameters

FEWEST, MOST, STRIDE = 1_000, 10_000_000, 10
PLAIN = "5 features"
# A shape, the one to compare it with, and how many times the work a row may fairly take.
GROWTH = {
    "1,000 features": (PLAIN, 200),
    "26 classes": (PLAIN, 13),
    "nominal": (PLAIN, 10),
    "missing": (PLAIN, 1),
    "sparse": ("1,000 features", 1),
}
Job = Callable[[Shape, int], float]  # the seconds for so many rows; it may refuse a shape


class Timing(NamedTuple):
    rows: int
    seconds: float

    @property
    def per_row(self) -> float:
        return self.seconds / self.rows


class Unsuited(Exception):
    """A component does not take this shape."""


def refuse(component: Component, shape: Shape, multi_label: bool) -> None:
    if component.objection(pool(shape, multi_label)[0]):
        raise Unsuited


def timed(work: Callable[[], object]) -> float:
    start = clock.cpu_seconds()
    work()
    return clock.cpu_seconds() - start


def drain(stream: Stream, rows: int) -> None:
    while rows:  # a stream that ends begins again
        with stream.open() as reader:
            deque(reader.blocks(rows, min(4096, 2**18 // reader.schema.n_features + 64)), 0)
            rows -= reader.position


def time_generator(cls: Any, shape: Shape, rows: int) -> float:
    """A generator takes the shapes that one of its parameters can give it."""
    asked = {
        "1,000 features": ("features", "numeric", "irrelevant", "length"),
        "26 classes": ("classes", "labels"),
    }
    for title, names in asked.items():
        if shape == SHAPES[title] and (
            name := next((n for n in names if n in parameters(cls)), "")
        ):
            return timed(partial(drain, cls(**{name: max(shape.features, shape.classes)}), rows))
    if shape != SHAPES[PLAIN]:
        raise Unsuited
    return timed(partial(drain, cls(), rows))


def time_file(suffix: str, reading: bool, shape: Shape, rows: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"rows{suffix}"
        writing = timed(partial(export, stream_of(shape, rows), path))
        return timed(partial(drain, File(str(path)), rows)) if reading else writing


def time_filter(cls: Any, shape: Shape, rows: int) -> float:
    multi_label = bool(cls().objection(pool(shape, False)[0]))
    refuse(cls(), shape, multi_label)
    return timed(partial(drain, Filtered(stream_of(shape, rows, multi_label), [cls()]), rows))


def time_detector(cls: Any, shape: Shape, rows: int) -> float:
    if shape != SHAPES[PLAIN]:
        raise Unsuited
    block, monitor = pool(shape, False)[1], cls().build()
    errors = (block.y != (block.X[:, 0] > 1.7)).astype(float)  # those of a fixed rule
    starts = (start % (len(errors) - FEWEST) for start in range(0, rows, FEWEST))
    return timed(lambda: deque((monitor.watch(errors[at : at + FEWEST]) for at in starts), 0))


def time_learner(cls: Any, shape: Shape, rows: int) -> float:
    refuse(cls(), shape, not cls.single_label)
    stream = stream_of(shape, rows, not cls.single_label)
    return Experiment(stream=stream, learners=[cls()], detector=None).run().learners[0].seconds


def time_reducer(cls: Any, shape: Shape, rows: int) -> float:
    schema, block = pool(shape, False)
    ruler = Ruler(schema, Measuring().space(schema.cardinalities))
    if rows > len(block):
        raise Unsuited
    return timed(partial(finish, cls().reduce(block[:rows].dense(), ruler)))


def time_evaluator(cls: Any, shape: Shape, rows: int, task: str = "") -> float:
    """The whole experiment, with its detector and the run's loop."""
    stream = stream_of(shape, rows, task == "multi-label")
    learner = parse("MajorityLabelSet" if task == "multi-label" else "MajorityClass")
    stream = Uncertain(stream) if task == "uncertain" else stream
    return timed(Experiment(stream=stream, learners=[learner], evaluator=cls()).run)


TIMERS = {
    "stream": time_generator,
    "filter": time_filter,
    "detector": time_detector,
    "learner": time_learner,
    "reducer": time_reducer,
    "evaluator": time_evaluator,
}


def jobs(kind: str) -> Iterator[tuple[str, Job]]:
    for cls in registry.components(kind):
        if cls is File:
            for suffix in (".arff", ".csv", ".parquet"):
                yield f"File, reading {suffix}", partial(time_file, suffix, True)
                yield f"File, writing {suffix}", partial(time_file, suffix, False)
        elif cls.__name__ != "Dataset":  # it is a File, once it is downloaded
            yield cls.__name__, partial(TIMERS[kind], cls)
        if cls.__name__ == "Prequential":
            for task in ("multi-label", "uncertain"):
                yield f"Prequential, {task}", partial(time_evaluator, cls, task=task)


def ladder(job: Job, shape: Shape, budget: float) -> list[Timing]:
    """Timings on ever more rows, until the next would pass the budget. Empty, if it is refused."""
    timings: list[Timing] = []
    rows = FEWEST
    while True:
        gc.freeze()  # or a search through all that is loaded would fall on some run by chance
        start = clock.cpu_seconds()
        try:
            seconds = job(shape, rows)
        except Unsuited:
            return timings
        spent = clock.cpu_seconds() - start
        if rows == FEWEST and seconds < budget:  # again, as the first may have filled caches
            spent = timed(lambda: timings.append(Timing(FEWEST, job(shape, FEWEST))))
        else:
            timings.append(Timing(rows, seconds))
        further = min(rows * min(STRIDE, budget / spent), MOST)
        if further < 2 * rows:
            return timings
        rows = int(round(further, -3))


def growth(name: str, found: dict[str, list[Timing]]) -> Iterator[tuple[float, str, str]]:
    """How many times its fair time a row takes, as the input grows in each way."""
    for title, timings in found.items():
        last, best = timings[-1], min(timings, key=lambda timing: timing.per_row)
        if last is not best:
            way = f"{title}: from {best.rows:,} to {last.rows:,} rows"
            yield last.per_row / best.per_row, name, way
        usual, fair = GROWTH.get(title, ("", 0))
        if usual in found:
            # The nearest length, as a model may be slower or quicker while it is young.
            other = min(found[usual], key=lambda t: max(t.rows / last.rows, last.rows / t.rows))
            yield last.per_row / other.per_row / fair, name, f"{title}, against {fair} × {usual}"


def overheads(rows: int = 500_000) -> str:
    """Where the time of a whole experiment goes, with the default stream and detector."""
    stream, table = parse("Hyperplane"), []
    for name in ("MajorityClass", "NaiveBayes", "HoeffdingTree", "OzaBag"):
        runs = []
        for _ in range(3):
            start = clock.cpu_seconds()
            own = Experiment(stream=stream, learners=[name], rows=rows).run().learners[0].seconds
            runs.append((clock.cpu_seconds() - start, own, timed(partial(drain, stream, rows))))
        whole, own, drawing = min(runs)
        parts = (whole, own, whole - own, drawing)
        table.append([name, *(f"{1e9 * seconds / rows:.0f}" for seconds in parts)])
    header = ("Nanoseconds per row", "Whole run", "Learner", "All else", "The generator alone")
    return peers.markdown_table(header, table)


def short(number: float) -> str:
    size, suffix = (1e6, "M") if number >= 1e6 else (1e3, "k") if number >= 1e3 else (1, "")
    return f"{float(f'{number / size:.3g}'):g}{suffix}"


def cells(found: dict[str, list[Timing]], titles: list[str]) -> list[str]:
    speeds = [short(1 / found[title][-1].per_row) if title in found else "" for title in titles]
    if PLAIN not in found:
        return ["", "", *speeds]
    return [f"{1e3 * found[PLAIN][0].seconds:.2f}", short(found[PLAIN][-1].rows), *speeds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="+", choices=TIMERS, default=list(TIMERS))
    parser.add_argument("--names", nargs="+", metavar="NAME", help="only these components")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--seconds", type=float, default=0.05, help="the longest run on a shape")
    parser.add_argument("--long", type=float, default=0.25, help=f"the same, on {PLAIN}")
    parser.add_argument("--worst", type=int, default=15, help="how many ratios to list")
    options = parser.parse_args()

    peers.use_threads(1)
    warnings.simplefilter("ignore")
    budgets = {t: options.long if t == PLAIN else options.seconds for t in options.shapes}
    ratios: list[tuple[float, str, str]] = []
    for kind in options.kinds:
        table = []
        for name, job in jobs(kind):
            if options.names and name.partition(",")[0] not in options.names:
                continue
            print(f"{name}…", file=sys.stderr)
            found = {t: x for t, budget in budgets.items() if (x := ladder(job, SHAPES[t], budget))}
            table.append([name, *cells(found, options.shapes)])
            ratios += growth(name, found)
        if table:
            header = (kind.capitalize(), "1,000 rows (ms)", "Longest run", *options.shapes)
            print(peers.markdown_table(header, table), end="\n\n", flush=True)
    if "evaluator" in options.kinds and not options.names:
        print(overheads(), end="\n\n")
    worst = [(name, way, f"{x:.1f}") for x, name, way in sorted(ratios)[::-1][: options.worst]]
    print(peers.markdown_table(("Component", "Input", "Growth in the time per row"), worst))


if __name__ == "__main__":
    main()
