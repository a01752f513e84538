"""Whole commands beside MOA's, from the start of the process to its end.

It builds a wheel and installs it into a fresh environment, with an empty kernel cache.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

from benchmarks import peers

ROOT = peers.HERE.parent
HEADER = ("Command", "Seconds", "CPU seconds", "MOA's seconds", "MOA's CPU seconds")
FROM_PYTHON = (
    "from workbench import Experiment;"
    "Experiment(stream='Hyperplane', learners=['HoeffdingTree'], rows=1_000_000).run()"
)
Command = list[str | Path]


def timed(command: Command, folder: Path, **settings: str) -> tuple[float, float]:
    """The seconds by the wall clock, and on all cores."""
    environment = {**os.environ, "WORKBENCH_CACHE": str(folder / "cache"), **settings}
    before, start = os.times(), time.perf_counter()
    done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)
    wall, after = time.perf_counter() - start, os.times()
    if done.returncode:
        sys.exit(done.stderr)
    return wall, sum(after[2:4]) - sum(before[2:4])


def build(folder: Path, **settings: str) -> tuple[Path, list[str]]:
    """A wheel, and its size and the times that building took."""
    wheels = Path(tempfile.mkdtemp(dir=folder))
    command: Command = [sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", wheels, ROOT]
    times = timed(command, folder, **settings)
    (wheel,) = wheels.iterdir()
    return wheel, [f"{wheel.stat().st_size / 1e6:.1f}", *(f"{t:.0f}" for t in times)]


def install(folder: Path) -> Path:
    """Returns the new environment's folder of commands."""
    wheel, figures = build(folder)
    bare = build(folder, HATCH_BUILD_NO_HOOKS="true")[1]
    table = [["With a first run's kernels", *figures], ["Without", *bare]]
    print(peers.markdown_table(("Building the wheel", "MB", *HEADER[1:3]), table), end="\n\n")
    venv.create(folder / "environment", with_pip=True)
    commands = folder / "environment" / ("Scripts" if os.name == "nt" else "bin")
    timed([commands / "pip", "install", wheel], folder)
    return commands


def moa(learner: str, stream: str, limit: str = "") -> Command:
    task = f"EvaluatePrequential -l {learner} -s ({stream}) {limit}"
    return ["java", "-cp", peers.moa_jar().resolve(), "moa.DoTask", task]


def jobs(commands: Path, file: Path) -> dict[str, list[Command]]:
    ours, arff = commands / "workbench", f'ArffFileStream -f "{file}"'
    on_file: Command = [ours, "run", "--stream", file, "--learner"]
    return {
        f"A Hoeffding tree on {file.stem}": [
            [*on_file, "HoeffdingTree"],
            moa("trees.HoeffdingTree", arff),
        ],
        f"A forest of 10 on {file.stem}": [
            [*on_file, "AdaptiveRandomForest"],
            # On one thread: with more, MOA's process does not end.
            moa("(meta.AdaptiveRandomForest -s 10)", arff),
        ],
        "A Hoeffding tree on a million generated rows": [
            [ours, "run", "--stream=Hyperplane", "--learner=HoeffdingTree", "--rows=1000000"],
            moa("trees.HoeffdingTree", "generators.HyperplaneGenerator", "-i 1000000"),
        ],
        "The same from Python": [[commands / "python", "-c", FROM_PYTHON]],
        f"EFDT, which installing does not compile, on {file.stem}": [
            [*on_file, "EFDT"],
            moa("trees.EFDT", arff),
        ],
        "`workbench list`": [[ours, "list"]],
        "`workbench --help`": [[ours, "--help"]],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--file", type=Path, default=peers.DATA / "streams" / "electricity.arff")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if not options.file.is_file():
        sys.exit(f"{options.file} is not there. Name an ARFF file with --file.")
    table = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for title, pair in jobs(install(folder), options.file.resolve()).items():
            first, *later = (  # the two take turns
                [t for command in pair for t in timed(command, folder)]
                for _ in range(1 + options.repeats)
            )
            times = [first[0], *map(statistics.median, zip(*later, strict=True))]
            table.append([title, *(f"{t:.2f}" for t in times), "", ""][:6])
    print(peers.markdown_table((HEADER[0], "Seconds, the first time", *HEADER[1:]), table))


if __name__ == "__main__":
    main()
