"""Nearest neighbours and data reduction beside scikit-learn, imbalanced-learn and aeon.

python -m benchmarks.reduction [peers] [scale] [study]

aeon may want other versions of NumPy and Numba. To leave them alone, install it with
`pip install --no-deps --target FOLDER aeon deprecated wrapt`, and put FOLDER on PYTHONPATH.
"""

import os
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any
from unittest import mock

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from benchmarks.peers import DATA
from workbench import (
    CBF,
    CNN,
    ENN,
    RSP1,
    RSP2,
    RSP3,
    Block,
    Hyperplane,
    PrototypeKNN,
    Schema,
    Table,
)
from workbench.evaluation.metrics import metric
from workbench.experiments.study import FIGURES, pipeline_names, reduction_study

FOLDER = DATA / "time-series"
SETS = ("SyntheticControl", "FaceAll", "TwoPatterns", "Wafer", "SwedishLeaf", "CBF")


def load(name: str, part: str) -> tuple[Any, Any]:
    table = np.loadtxt(FOLDER / f"{name}_{part}.tsv")
    return table[:, 1:].copy(), table[:, 0].astype(int)


def timed(work: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """The least CPU time, which leaves out compiling, and the outcome."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        outcome = work()
        times.append(time.process_time() - start)
    return min(times), outcome


def classify(X: Any, y: Any, Q: Any, **distance: Any) -> Any:
    classes, codes = np.unique(y, return_inverse=True)
    schema = Schema.numeric(X.shape[1], len(classes))
    model = PrototypeKNN(reducers=[], **distance).build(schema)
    list(model.fit(Block.of(schema, X, codes)))
    return classes[model.predict(Block.of(schema, Q)).argmax(axis=1)]


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def pair(task: str, name: str, ours: Any, peer: str, theirs: Any, repeats: int = 3) -> None:
    (own, answer), (other, expected) = timed(ours), timed(theirs, repeats)
    if task.startswith("1-NN"):
        check = f"{np.mean(answer == expected):.2%} agree"
    else:
        check = f"{len(answer[1]):,} and {len(expected[1]):,} kept"
    row(
        task, name, f"{1000 * own:,.1f}", peer, f"{1000 * other:,.1f}", f"{other / own:,.1f}", check
    )


def beside_peers(name: str) -> None:
    (X, y), (Q, truth) = load(name, "TRAIN"), load(name, "TEST")
    brute = KNeighborsClassifier(1, algorithm="brute")
    pair(
        "1-NN", name, lambda: classify(X, y, Q), "scikit-learn", lambda: brute.fit(X, y).predict(Q)
    )
    if find_spec("imblearn"):
        from imblearn.under_sampling import CondensedNearestNeighbour, EditedNearestNeighbours

        whole = np.vstack([X, Q]), np.concatenate([y, truth])
        edit = EditedNearestNeighbours(sampling_strategy="all", kind_sel="mode")
        ours, theirs = (lambda: ENN().fit_resample(*whole)), (lambda: edit.fit_resample(*whole))
        pair("ENN", name, ours, "imbalanced-learn", theirs)
        condense = CondensedNearestNeighbour(random_state=0)
        ours, theirs = (lambda: CNN().fit_resample(X, y)), (lambda: condense.fit_resample(X, y))
        pair("CNN", name, ours, "imbalanced-learn", theirs, repeats=1)
    if find_spec("aeon"):
        from aeon.distances import dtw_pairwise_distance

        dtw_pairwise_distance(Q[:2], X[:2], window=0.1)
        pair(
            "1-NN, DTW 10%",
            name,
            lambda: classify(X, y, Q[:100], distance="dtw"),
            "aeon",
            lambda: y[dtw_pairwise_distance(Q[:100], X, window=0.1).argmin(axis=1)],
            repeats=1,
        )


def peers() -> None:
    for name in ("imblearn", "aeon"):
        if not find_spec(name):
            print(f"{name} is not installed, so its rows are left out.")
    header("Task", "Set", "Ours, CPU ms", "Peer", "Peer, CPU ms", "Times faster", "Check")
    with threadpool_limits(1), mock.patch.dict(os.environ, WORKBENCH_THREADS="1"):
        for name in SETS:
            beside_peers(name)


def scale() -> None:
    header("Reducer", "Rows", "CPU seconds", "Kept", "Peak memory, MB")
    series, points = CBF().open().take(50_000), Hyperplane(features=5).open().take(1_000_000)
    gaps = np.random.default_rng(0).random(series.X.shape) < 0.1
    jobs = [
        *((one, "CBF series", series) for one in (ENN(), CNN(), RSP1(), RSP2(), RSP3())),
        (ENN(), "CBF series, 10% missing", series.with_inputs(np.where(gaps, np.nan, series.X))),
        (ENN(), "of 5 features", points),
    ]
    for reducer, kind, rows in jobs:
        reducer.fit_resample(rows.X[:2000], rows.y[:2000])
        tracemalloc.start()
        seconds, (_, y) = timed(partial(reducer.fit_resample, rows.X, rows.y), 1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        row(reducer, f"{len(rows):,} {kind}", f"{seconds:.1f}", f"{len(y):,}", f"{peak / 1e6:.0f}")


def study() -> None:
    """Cross-validation over each set's training and test series together."""
    tables: dict[str, list[list[str]]] = {key: [] for key in FIGURES[:4]}
    reduction_study(CBF(), rows=600).run()  # compiles
    cpu, wall = time.process_time(), time.perf_counter()
    for name in SETS:
        X, y = map(np.concatenate, zip(load(name, "TRAIN"), load(name, "TEST"), strict=True))
        experiment = reduction_study(Table(X, y))
        learners = experiment.run().learners
        for key, columns in tables.items():
            factor, digits = (1e-6, 2) if key.endswith("distances") else (100, 1)
            columns.append([f"{factor * (x.metrics[key] or 0):.{digits}f}" for x in learners])
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    for key, columns in tables.items():
        header(metric(key).title + (", millions" if key.endswith("distances") else ", %"), *SETS)
        for cells in zip(pipeline_names(experiment.learners) or (), *columns, strict=True):
            row(*cells)
    print(f"\nThe whole study took {wall:.1f} s, and {cpu:.1f} s of CPU time.")


if __name__ == "__main__":
    for part in (peers, scale, study):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
