"""Runs MOA, River and the workbench on the same rows in memory, with metrics, on one core."""

import math
import os
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from workbench import Block, Experiment, Learner, Schema
from workbench.streams.in_memory import stream_of

HERE = Path(__file__).parent
PEERS = HERE / ".peers"
DATA = HERE.parents[1] / "shared" / "data"  # real data sets are no part of the repository
CAPYMOA = "capymoa==0.15.1"  # its wheel holds MOA's jar
# On a virtual machine, the first touch of a growing heap can make MOA look twenty times slower.
HEAP = ("-Xms2g", "-Xmn1g", "-XX:+AlwaysPreTouch", "-XX:+UseParallelGC")


class Measure(NamedTuple):
    rows: int
    seconds: float  # CPU time
    accuracy: float  # a fraction

    @property
    def speed(self) -> float:
        return self.rows / self.seconds


@cache
def moa_jar() -> Path:
    """The jar that MOA_JAR names, or else the one in CapyMOA's wheel, which pip fetches once."""
    if named := os.environ.get("MOA_JAR"):
        if not Path(named).is_file():
            sys.exit(f"MOA_JAR names {named}, which is not a file.")
        return Path(named)
    jar = PEERS / "moa.jar"
    if not jar.exists():
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--dest", str(PEERS), CAPYMOA]
        subprocess.run(pip, check=True, stdout=sys.stderr)
        with zipfile.ZipFile(max(PEERS.glob("capymoa-*.whl"))) as wheel:
            Path(wheel.extract("capymoa/jar/moa.jar", PEERS)).replace(jar)
    return jar


def run_java(source: Path, *arguments: object) -> str:
    """The output of a one-file Java program that uses MOA."""
    classes = PEERS / "classes"
    compiled = classes / f"{source.stem}.class"
    if not compiled.exists() or compiled.stat().st_mtime < source.stat().st_mtime:
        _call("javac", "-proc:none", "-cp", moa_jar(), "-d", classes, source)
    path = f"{moa_jar()}{os.pathsep}{classes}"
    return _call("java", *HEAP, "-cp", path, source.stem, *arguments)


def _call(*command: object) -> str:
    try:
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    except FileNotFoundError:
        sys.exit(f"{command[0]} was not found. Install a Java development kit to run MOA.")
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def write_arff(path: Path, schema: Schema, block: Block) -> Path:
    """Single-label rows for MOA, with codes in place of names."""
    sizes = [*schema.cardinalities, schema.n_outputs]
    kinds = ["{" + ",".join(map(str, range(size))) + "}" if size else "numeric" for size in sizes]
    header = [f"@attribute a{j} {kind}" for j, kind in enumerate(kinds)]
    table = np.column_stack([block.dense().X, block.y]).tolist()
    rows = [",".join(repr(v).removesuffix(".0") for v in row).replace("nan", "?") for row in table]
    path.write_text("\n".join(["@relation rows", *header, "@data", *rows, ""]))
    return path


def run_moa(learner: str, files: Sequence[Path], seconds: float = math.inf) -> list[Measure]:
    """MOA's test-then-train on each ARFF file, to its end or for about `seconds`."""
    lines = run_java(HERE / "MoaPeer.java", learner, min(seconds, 1e9), *files).splitlines()
    results = [line.split()[1:] for line in lines if line.startswith("result ")]
    return [Measure(int(rows), float(spent), float(right)) for rows, spent, right in results]


def run_river(model: Any, schema: Schema, block: Block, seconds: float = math.inf) -> Measure:
    """A River model's test-then-train, to the block's end or for about `seconds`.

    Features are keyed by position. Making the dictionaries that River reads is not timed.
    """
    from river import metrics

    accuracy, done, spent = metrics.Accuracy(), 0, 0.0
    for piece in block.pieces(250):
        rows = [dict(enumerate(x)) for x in piece.dense().X.tolist()]
        labels = (piece.y == 1 if schema.n_outputs == 2 else piece.y).tolist()
        start = time.thread_time()
        for x, y in zip(rows, labels, strict=True):
            accuracy.update(y, model.predict_one(x))
            model.learn_one(x, y)
        spent += time.thread_time() - start
        done += len(piece)
        if spent >= seconds:
            break
    return Measure(done, spent, accuracy.get())


def run_ours(learner: Learner, schema: Schema, block: Block, repeats: int = 5) -> Measure:
    """A whole prequential experiment: the best of `repeats`, or of those that fit a second."""
    experiment = Experiment(stream=stream_of(schema, block), learners=[learner], detector=None)
    runs: list[Measure] = []
    while len(runs) < repeats and sum(run.seconds for run in runs) < 1:
        result = experiment.run().learners[0]
        runs.append(Measure(len(block), result.seconds, result.metrics.get("accuracy") or 0.0))
    return min(runs)


def use_threads(count: int) -> None:
    os.environ["WORKBENCH_THREADS"] = str(count)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
