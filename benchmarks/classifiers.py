"""Every single-label learner beside MOA and River: accuracy, and rows per second on one core.

A slow peer stops early. We then run exactly the rows that it reached, so that each ratio and each
pair of accuracies comes from the same rows. The whole table takes about eight minutes.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import peers
from benchmarks.counterparts import MOA, MOA_MANY_CLASSES, river_model
from benchmarks.peers import Measure
from workbench import Block, Schema, WorkbenchError, parse
from workbench.core.threads import cores

STREAMS = {  # a file under the data folder or a spec, and its rows
    "electricity": ("streams/electricity.arff", None),
    "weather": ("streams/weather.csv", None),
    "nominal": ("RandomTree()", 50_000),
    "10 classes": ("RandomRBF(classes=10, speed=0.0001)", 50_000),
    "100 features": ("Hyperplane(features=100)", 15_000),
}
HEADER = (
    *("Learner", "Stream", "Rows", "Accuracy", "MOA's", "River's (its rows)"),
    *("Rows/s", "MOA's", "River's", "Times the faster"),
)


class Data(NamedTuple):
    name: str
    schema: Schema
    rows: Block
    arff: Path


class Pair(NamedTuple):
    """One learner on one stream. `ours` ran on MOA's rows."""

    learner: str
    stream: str
    ours: Measure
    moa: Measure
    river: Measure | None
    ratio: float

    def cells(self) -> list[str]:
        ours, moa, river = self.ours, self.moa, self.river
        return [
            *(self.learner, self.stream, f"{ours.rows:,}"),
            *(f"{100 * ours.accuracy:.2f}", f"{100 * moa.accuracy:.2f}"),
            f"{100 * river.accuracy:.2f} ({river.rows:,})" if river else "",
            *(f"{measure.speed:,.0f}" if measure else "" for measure in (ours, moa, river)),
            f"{self.ratio:.1f}",
        ]


def load(names: list[str], data: Path, folder: Path) -> Iterator[Data]:
    for name in names:
        source, rows = STREAMS[name]
        try:
            with parse(source if rows else str(data / source), "stream").open() as reader:
                schema, block = reader.schema, reader.take(rows)
        except (WorkbenchError, OSError) as error:
            print(f"Left out: {name}. {error}\n")
            continue
        yield Data(name, schema, block, peers.write_arff(folder / f"{name}.arff", schema, block))


def measure_peers(name: str, streams: list[Data], seconds: float, known: dict[str, list]) -> None:
    """Add MOA's and River's figures to `known`, for the streams that it lacks."""
    by_command: dict[str, list[Data]] = {}
    for data in streams:
        if f"{name}/{data.name}" not in known:
            special = data.schema.n_outputs > 2 and MOA_MANY_CLASSES.get(name)
            by_command.setdefault(special or MOA[name], []).append(data)
    for command, group in by_command.items():
        measures = peers.run_moa(command, [data.arff for data in group], seconds)
        for data, moa in zip(group, measures, strict=True):
            known[f"{name}/{data.name}"] = [moa, measure_river(name, data, seconds / 3)]


def measure_river(name: str, data: Data, seconds: float) -> Measure | None:
    nominal = np.flatnonzero(data.schema.cardinalities).tolist()
    model = river_model(name, nominal, data.schema.n_outputs)
    try:
        return None if model is None else peers.run_river(model, data.schema, data.rows, seconds)
    except ValueError as error:  # such as a negative value for a learner that counts
        print(f"River's {name} failed on {data.name}: {error}", file=sys.stderr)
        return None


def compare(name: str, data: Data, moa: Measure, river: Measure | None) -> Pair:
    rivals = [peer for peer in (moa, river) if peer]
    ours = {
        rows: peers.run_ours(parse(name), data.schema, data.rows[:rows])
        for rows in {peer.rows for peer in rivals}
    }
    ratio = min(ours[peer.rows].speed / peer.speed for peer in rivals)
    return Pair(name, data.name, ours[moa.rows], moa, river, ratio)


def summary(pairs: list[Pair]) -> str:
    def line(name: str, group: list[Pair]) -> list[str]:
        gaps = {pair: 100 * (pair.ours.accuracy - pair.moa.accuracy) for pair in group}
        worst, slowest = min(group, key=gaps.__getitem__), min(group, key=lambda pair: pair.ratio)
        return [
            name,
            f"{statistics.geometric_mean(pair.ratio for pair in group):.1f}",
            f"{slowest.ratio:.1f} ({slowest.stream})",
            f"{statistics.mean(gaps.values()):+.2f}",
            f"{gaps[worst]:+.2f} ({worst.stream})",
        ]

    names = dict.fromkeys(pair.learner for pair in pairs)
    lines = [line(name, [pair for pair in pairs if pair.learner == name]) for name in names]
    header = ("Learner", "Times the faster peer", "Lowest", "Points above MOA", "Lowest")
    return peers.markdown_table(header, [*lines, line("**All**", pairs)])


def two_core_gain(data: Data) -> float:
    """How much sooner, by the wall clock, a forest's experiment ends on two threads than on one."""
    best = {1: np.inf, 2: np.inf}
    for threads in (1, 2) * 7:
        peers.use_threads(threads)
        start = time.perf_counter()
        peers.run_ours(parse("AdaptiveRandomForest"), data.schema, data.rows, repeats=1)
        best[threads] = min(best[threads], time.perf_counter() - start)
    return best[1] / best[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learners", nargs="+", choices=MOA, default=list(MOA), metavar="NAME")
    parser.add_argument("--streams", nargs="+", choices=STREAMS, default=list(STREAMS))
    parser.add_argument("--seconds", type=float, default=2, help="MOA's time for each pair")
    parser.add_argument("--data", type=Path, default=peers.DATA, help="the folder of real data")
    parser.add_argument("--reuse", type=Path, help="a JSON file that keeps the peers' figures")
    options = parser.parse_args()

    peers.use_threads(1)
    reuse = options.reuse
    known = json.loads(reuse.read_text()) if reuse and reuse.exists() else {}
    pairs = []
    with tempfile.TemporaryDirectory() as folder:
        streams = list(load(options.streams, options.data, Path(folder)))
        for name in options.learners:
            print(f"{name}…", file=sys.stderr)
            measure_peers(name, streams, options.seconds, known)
            if reuse:
                reuse.write_text(json.dumps(known))
            for data in streams:
                if reason := parse(name).objection(data.schema):
                    print(f"Left out: {name} on {data.name}. {reason}\n")
                    continue
                moa, river = known[f"{name}/{data.name}"]
                pairs.append(compare(name, data, Measure(*moa), river and Measure(*river)))
    if not pairs:
        sys.exit("Nothing could be measured.")
    print(peers.markdown_table(HEADER, map(Pair.cells, pairs)), summary(pairs), sep="\n\n")
    if "AdaptiveRandomForest" in options.learners and cores() > 1:
        gains = [(data.name, f"{two_core_gain(data):.2f}") for data in streams]
        print("\n" + peers.markdown_table(("Stream", "A forest's gain from a second core"), gains))


if __name__ == "__main__":
    main()
