"""Whole commands beside MOA's, from the start of the process to its end."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import peers

ROOT = peers.HERE.parent
HEADER = ("Command", "Seconds", "CPU seconds", "MOA's seconds", "MOA's CPU seconds")
FROM_PYTHON = (
    "from workbench import Experiment;"
    "Experiment(stream='Hyperplane', learners=['HoeffdingTree'], rows=1_000_000).run()"
)
Command = list[str]


def timed(command: Command, cache: str) -> tuple[float, float]:
    """The seconds by the wall clock, and on all cores."""
    environment = {**os.environ, "WORKBENCH_CACHE": cache}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its byte code
    before, start = os.times(), time.perf_counter()
    subprocess.run(command, env=environment, cwd=ROOT, check=True, capture_output=True, timeout=120)
    wall, after = time.perf_counter() - start, os.times()
    return wall, sum(after[2:4]) - sum(before[2:4])


def medians(commands: list[Command], cache: str, repeats: int) -> list[float]:
    """Both times for each command. They take turns, after a round that fills the caches."""
    rounds = [[t for one in commands for t in timed(one, cache)] for _ in range(repeats + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def ours(*arguments: str) -> Command:
    return [sys.executable, "-m", "workbench", *arguments]


def moa(learner: str, stream: str, limit: str = "") -> Command:
    task = f"EvaluatePrequential -l {learner} -s ({stream}) {limit}"
    return ["java", "-cp", str(peers.moa_jar()), "moa.DoTask", task]


def jobs(file: Path) -> dict[str, list[Command]]:
    on_file, arff = ("run", "--stream", str(file), "--learner"), f'ArffFileStream -f "{file}"'
    return {
        f"A Hoeffding tree on {file.stem}": [
            ours(*on_file, "HoeffdingTree"),
            moa("trees.HoeffdingTree", arff),
        ],
        f"A forest of 10 on {file.stem}": [
            ours(*on_file, "AdaptiveRandomForest"),
            # On one thread: with more, MOA's process does not end.
            moa("(meta.AdaptiveRandomForest -s 10)", arff),
        ],
        "A Hoeffding tree on a million generated rows": [
            ours("run", "--stream", "Hyperplane", "--learner", "HoeffdingTree", "--rows=1000000"),
            moa("trees.HoeffdingTree", "generators.HyperplaneGenerator", "-i 1000000"),
        ],
        "The same from Python": [[sys.executable, "-c", FROM_PYTHON]],
        "`workbench list`": [ours("list")],
        "`workbench --help`": [ours("--help")],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--file", type=Path, default=peers.DATA / "streams" / "electricity.arff")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if not options.file.is_file():
        sys.exit(f"{options.file} is not there. Name an ARFF file with --file.")
    commands = jobs(options.file.resolve())
    with tempfile.TemporaryDirectory() as cache:
        title, (first, _) = next(iter(commands.items()))
        lines = {f"{title}, the first time: it compiles": list(timed(first, cache))}
        lines |= {title: medians(pair, cache, options.repeats) for title, pair in commands.items()}
    table = [[title, *(f"{t:.2f}" for t in times), "", ""][:5] for title, times in lines.items()]
    print(peers.markdown_table(HEADER, table))


if __name__ == "__main__":
    main()
