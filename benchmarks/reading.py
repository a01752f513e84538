"""Reading files beside MOA's reader, whole commands, and a very large file.

python -m benchmarks.reading [GIGABYTES]
"""

import itertools
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks import peers
from workbench import File, Table, export, parse

_LARGE_RUN = """
import json, resource, sys, time
from workbench import Experiment, Run
marks, start = {}, time.perf_counter()
def note(result):
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak /= 2**20 if sys.platform == "darwin" else 2**10
    marks.setdefault("first", time.perf_counter() - start)
    if result.rows > result.expected_rows / 10:
        marks.setdefault("early", (peak, result.expected_rows))
    marks["late"] = peak
rows = Run(Experiment(stream=sys.argv[1], learners=["NaiveBayes"])).drive(note).rows
print(json.dumps([rows, time.perf_counter() - start, marks]))
"""


def repeated(source: Path, path: Path, size: float) -> Path:
    """A copy whose rows repeat up to about `size` bytes."""
    data = source.read_bytes()
    start = data.index(b"\n", data.lower().find(b"@data") + 1) + 1
    body = data[start:].strip() + b"\n"
    with path.open("wb") as file:
        file.write(data[:start])
        file.writelines(itertools.repeat(body, max(1, round(size / len(body)))))
    return path


def samples(folder: Path) -> dict[str, Path]:
    real = {
        "electricity": "streams/electricity.arff",
        "as MOA writes it": "streams/written-by-moa.arff",
        "emotions": "multi-label/emotions.arff",
        "tmc2007, sparse": "multi-label/tmc2007-500.arff",
        "bibtex, sparse": "multi-label/bibtex.arff",
    }
    files = {name: peers.DATA / path for name, path in real.items() if (peers.DATA / path).exists()}
    random = np.random.default_rng(1)
    words = sparse.random_array((5_000, 5_000), density=0.01, rng=random)
    words.data = words.data.round(6)
    made = {
        "Hyperplane": parse("Hyperplane"),
        "LED, nominal": parse("LED"),
        "tf-idf, sparse": Table(words, random.integers(2, size=5_000)),
    }
    for number, (name, stream) in enumerate(made.items()):
        files[name] = folder / f"made{number}.arff"
        export(stream, files[name], rows=20_000)
    return {
        name: repeated(path, folder / f"{number}.arff", 6e6 if "sparse" in name else 20e6)
        for number, (name, path) in enumerate(files.items())
    }


def read_all(path: Path) -> tuple[int, float]:
    times = []
    for _ in range(4):
        start = time.process_time()
        with File(path).open() as reader:
            rows = sum(map(len, reader.blocks()))
        times.append(time.process_time() - start)
    return rows, min(times)


def readers(folder: Path) -> str:
    files = samples(folder)
    output = peers.run_java(peers.HERE / "MoaReading.java", *files.values())
    results = [line.split()[1:] for line in output.splitlines() if line.startswith("result ")]
    table = []
    for (name, path), (their_rows, nanoseconds) in zip(files.items(), results, strict=True):
        rows, seconds = read_all(path)
        ours, theirs = rows / seconds, int(their_rows) / int(nanoseconds) * 1e9
        rate = path.stat().st_size / seconds / 1e6
        table.append(
            [name, f"{theirs:,.0f}", f"{ours:,.0f}", f"{rate:.0f}", f"{ours / theirs:.1f}"]
        )
    header = ["ARFF file", "MOA, rows/s", "Workbench, rows/s", "MB/s", "Times MOA"]
    return peers.markdown_table(header, table)


def whole_commands(path: Path) -> str:
    task = f"EvaluatePrequential -l trees.HoeffdingTree -s (ArffFileStream -f {path})"
    run = ["-m", "workbench", "run", "--stream", str(path), "--learner", "HoeffdingTree"]
    commands = {
        "MOA": ["java", "-cp", str(peers.moa_jar()), "moa.DoTask", task],
        "Workbench": [sys.executable, *run],
    }
    table = []
    for name, command in commands.items():
        walls, cpus = [], []
        for _ in range(4):
            start, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run(command, check=True, capture_output=True)
            walls.append(time.perf_counter() - start)
            cpus.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used)
        table.append([name, f"{min(walls):.2f}", f"{min(cpus):.2f}"])
    return peers.markdown_table([f"Hoeffding tree on {path.name}", "Seconds", "CPU seconds"], table)


def large_files(folder: Path, gigabytes: float) -> str:
    table = []
    for suffix in (".arff", ".csv"):
        export(parse("Hyperplane"), small := folder / f"small{suffix}", rows=20_000)
        path = repeated(small, folder / f"large{suffix}", gigabytes * 1e9)
        for file in (small, path):  # the first compiles
            done = subprocess.run(
                [sys.executable, "-c", _LARGE_RUN, file], capture_output=True, check=True
            )
        path.unlink()
        rows, seconds, marks = json.loads(done.stdout)
        early, estimate = marks["early"]
        figures = [f"{rows:,}", f"{estimate:,}", f"{marks['first']:.2f}", f"{seconds:.1f}"]
        table.append([suffix, *figures, f"{early:.0f}", f"{marks['late']:.0f}"])
    header = [f"{gigabytes:g} GB, naive Bayes", "Rows", "Estimate at 10 %", "First curve, s"]
    return peers.markdown_table([*header, "Whole run, s", "MB at 10 %", "MB at the end"], table)


def main() -> None:
    peers.use_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        # First, since a child's peak memory starts from that of this process.
        print(large_files(Path(folder), float(sys.argv[1]) if sys.argv[1:] else 2), end="\n\n")
        print(readers(Path(folder)), end="\n\n", flush=True)
        if (electricity := peers.DATA / "streams/electricity.arff").exists():
            print(whole_commands(electricity))


if __name__ == "__main__":
    main()
