"""What to time for each registered component: the component alone, and a whole experiment.

In an experiment, the other parts cost as little as they can, and the rows come from a file.
"""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.everything.shapes import (
    LENGTHS,
    PLAIN,
    SHAPES,
    Shape,
    Unsuited,
    file_of,
    folder,
    pool,
    stream_of,
)
from workbench import Dataset, Experiment, File, Filtered, PrototypeKNN, Stream, Uncertain, export
from workbench.algorithms.neighbors.distances import Measuring
from workbench.algorithms.reduction.reducer import Ruler, finish
from workbench.core import clock, registry
from workbench.core.component import Component
from workbench.core.parameters import parameters
from workbench.streams.files.dataset import BUNDLED

WRITTEN = (".arff", ".csv", ".csv.gz", ".parquet")
Job = Callable[[Shape, int], float]  # the seconds for so many rows
Source = Callable[[Shape, int, bool], Stream]  # `stream_of` or `on_disk`


class Case(NamedTuple):
    """Either function may raise `Unsuited`."""

    name: str
    alone: Job
    whole: Callable[[Shape, int], Experiment] | None


def timed(work: Callable[[], object]) -> float:
    start = clock.cpu_seconds()
    work()
    return clock.cpu_seconds() - start


def refuse(component: Component, shape: Shape, multi_label: bool) -> None:
    if component.objection(pool(shape, multi_label)[0]):
        raise Unsuited


def on_disk(shape: Shape, rows: int, multi_label: bool = False) -> Stream:
    """In the format that is quickest to read."""
    suffix = ".arff" if shape.density < 1 else ".parquet"
    return File(str(file_of(shape, rows, suffix, multi_label)))


def around(stream: Stream, rows: int, **parts: Any) -> Experiment:
    """An experiment whose learner costs next to nothing."""
    with stream.open() as reader:
        learner = "PersistentLabelSet" if reader.schema.multi_label else "MajorityClass"
    return Experiment(**{"stream": stream, "rows": rows, "learners": [learner], **parts})


def drain(stream: Stream, rows: int) -> None:
    while rows:  # a stream that ends begins again
        with stream.open() as reader:
            deque(reader.blocks(rows, min(4096, 2**18 // reader.schema.n_features + 64)), 0)
            rows -= reader.position


def stream_case(name: str, make: Callable[[Shape, int], Stream]) -> Case:
    return Case(
        name,
        lambda shape, rows: timed(partial(drain, make(shape, rows), rows)),
        lambda shape, rows: around(make(shape, rows), rows),
    )


def generator(cls: Any, shape: Shape, rows: int) -> Stream:
    """A generator takes the shapes that one of its parameters can give it."""
    asked = {
        SHAPES["1,000 features"]: ("features", "numeric", "irrelevant", "length"),
        SHAPES["26 classes"]: ("classes", "labels"),
    }
    if name := next((name for name in asked.get(shape, ()) if name in parameters(cls)), ""):
        return cls(**{name: max(shape.features, shape.classes)})
    if shape != SHAPES[PLAIN]:
        raise Unsuited
    return cls()


def generators() -> Iterator[Case]:
    for cls in registry.components("stream"):
        if cls not in (File, Dataset):
            yield stream_case(cls.__name__, partial(generator, cls))


def files() -> Iterator[Case]:
    def read(suffix: str, shape: Shape, rows: int) -> Stream:
        return File(str(file_of(shape, rows, suffix)))

    def write(suffix: str, shape: Shape, rows: int) -> float:
        return timed(partial(export, stream_of(shape, rows), Path(folder().name, f"out{suffix}")))

    def bundled(name: str, shape: Shape, rows: int) -> Stream:
        if (shape, rows) != (SHAPES[PLAIN], LENGTHS[0]):
            raise Unsuited
        return Dataset(name)

    for suffix in (*WRITTEN, ".libsvm", ".ts"):
        yield stream_case(f"File, reading {suffix}", partial(read, suffix))
    for suffix in WRITTEN:
        yield Case(f"File, writing {suffix}", partial(write, suffix), None)
    for name in BUNDLED:
        yield stream_case(f"Dataset, {name}", partial(bundled, name))


def filter_case(cls: Any) -> Case:
    def filtered(source: Source, shape: Shape, rows: int) -> Stream:
        multi_label = bool(cls().objection(pool(shape, False)[0]))
        refuse(cls(), shape, multi_label)
        return Filtered(source(shape, rows, multi_label), [cls()])

    return Case(
        cls.__name__,
        lambda shape, rows: timed(partial(drain, filtered(stream_of, shape, rows), rows)),
        lambda shape, rows: around(filtered(on_disk, shape, rows), rows),
    )


def detector_case(cls: Any) -> Case:
    def alone(shape: Shape, rows: int) -> float:
        if shape != SHAPES[PLAIN]:
            raise Unsuited
        block, monitor, size = pool(shape, False)[1], cls().build(), LENGTHS[0]
        errors = (block.y != (block.X[:, 0] > 1.7)).astype(float)  # those of a fixed rule
        starts = (start % (len(errors) - size) for start in range(0, rows, size))
        return timed(lambda: deque((monitor.watch(errors[at : at + size]) for at in starts), 0))

    return Case(
        cls.__name__, alone, lambda shape, rows: around(on_disk(shape, rows), rows, detector=cls())
    )


def scored_case(name: str, make: Callable[[Source, Shape, int], Experiment]) -> Case:
    """Alone, it takes the seconds that a run reports: those of the learner and its metrics."""
    return Case(
        name,
        lambda *size: make(stream_of, *size).replace(detector=None).run().learners[0].seconds,
        partial(make, on_disk),
    )


def learner_case(cls: Any) -> Case:
    def make(source: Source, shape: Shape, rows: int) -> Experiment:
        refuse(cls(), shape, not cls.single_label)
        return Experiment(stream=source(shape, rows, not cls.single_label), learners=[cls()])

    return scored_case(cls.__name__, make)


def metrics() -> Iterator[Case]:
    def make(task: str, source: Source, shape: Shape, rows: int) -> Experiment:
        stream = source(shape, rows, task == "multi-label")
        return around(Uncertain(stream) if task == "uncertain" else stream, rows)

    for task in ("one class", "multi-label", "uncertain"):
        yield scored_case(f"Metrics, {task}", partial(make, task))


def reducer_case(cls: Any) -> Case:
    def alone(shape: Shape, rows: int) -> float:
        schema, block = pool(shape, False)
        ruler = Ruler(schema, Measuring().space(schema.cardinalities))
        if rows > len(block):
            raise Unsuited
        return timed(partial(finish, cls().reduce(block[:rows].dense(), ruler)))

    parts = {"learners": [PrototypeKNN(reducers=[cls()])], "evaluator": "TrainTest"}
    return Case(cls.__name__, alone, lambda shape, n: around(on_disk(shape, n), n, **parts))


def evaluator_case(cls: Any) -> Case:
    def make(source: Source, shape: Shape, rows: int) -> Experiment:
        return around(source(shape, rows, False), rows, evaluator=cls())

    return Case(
        cls.__name__, lambda *size: timed(make(stream_of, *size).run), partial(make, on_disk)
    )


KINDS: dict[str, Callable[[], Iterator[Case]]] = {
    "generator": generators,
    "file": files,
    "filter": lambda: map(filter_case, registry.components("filter")),
    "detector": lambda: map(detector_case, registry.components("detector")),
    "learner": lambda: map(learner_case, registry.components("learner")),
    "reducer": lambda: map(reducer_case, registry.components("reducer")),
    "metric": metrics,
    "evaluator": lambda: map(evaluator_case, registry.components("evaluator")),
}
