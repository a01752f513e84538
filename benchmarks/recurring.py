"""Concepts that come back: ConceptMemory beside resetting and MOA, and WE-DELM beside CBWE-DELM."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks import peers
from workbench import ConceptMemory, Experiment, Hyperplane, ResetOnDrift, parse
from workbench.core.folders import resource
from workbench.evaluation.evaluator import Bench
from workbench.experiments.run import Run
from workbench.experiments.saving.files import load_experiment

ROWS = 200_000
PLANES = Hyperplane(concepts=5, period=10_000)
MOAS_BEST = "drift.DriftDetectionMethodClassifier -l bayes.NaiveBayes -d RDDM"
EXAMPLE = resource("examples", "recurring-concepts-in-an-uncertain-stream.toml")
DEFAULT = repr(ConceptMemory().base)
STREAMS = (
    (repr(PLANES), DEFAULT),
    (repr(PLANES.replace(width=3000)), DEFAULT),
    ("STAGGER(concepts=3, period=10000)", "NaiveBayes"),
    ("SEA(concepts=4, period=10000)", "NaiveBayes"),
    ("SEA(concepts=4, period=10000)", "HoeffdingTree"),
    ("RandomTree(concepts=4, period=10000)", "HoeffdingTree"),
    # Nothing recurs in the rest.
    ("Hyperplane(concepts=1)", DEFAULT),
    ("Hyperplane(concepts=20, period=10000)", DEFAULT),
    ("Hyperplane(concepts=1, rotation=0.001, rotating=10)", DEFAULT),
    ("RandomTree()", "HoeffdingTree"),
    ("RandomTree(concepts=20, period=10000)", "HoeffdingTree"),
)


def percent(fractions: list[float]) -> str:
    return f"{100 * statistics.mean(fractions):.2f}"


def beside_moa(seeds: range) -> str:
    ours, files = [], []
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            with PLANES.open(seed) as reader:
                schema, rows = reader.schema, reader.take(ROWS)
            ours.append(peers.run_ours(ConceptMemory(), schema, rows))
            files.append(peers.write_arff(Path(folder, f"{seed}.arff"), schema, rows))
        moa = peers.run_moa(MOAS_BEST, files)
    sides = {"ConceptMemory()": ours, "MOA: naive Bayes reset by RDDM": moa}
    speeds = [statistics.geometric_mean(m.speed for m in runs) for runs in sides.values()]
    lines = [
        (name, percent([m.accuracy for m in runs]), f"{speed:,.0f}", f"{speed / speeds[1]:.1f}")
        for (name, runs), speed in zip(sides.items(), speeds, strict=True)
    ]
    return peers.markdown_table(("Learner", "Accuracy", "Rows/s", "Times MOA"), lines)


def beside_resetting(seeds: range) -> str:
    lines = []
    for stream, base in STREAMS:
        memory = ConceptMemory(base=base)
        learners = [parse(base), ResetOnDrift(base=base, detector=memory.detector), memory]
        experiment = Experiment(stream=stream, learners=learners, rows=ROWS, detector=None)
        runs = [experiment.replace(seed=seed).run().learners for seed in seeds]
        means = [percent([run[k].metrics["accuracy"] for run in runs]) for k in range(3)]
        lines.append((f"`{stream}`", "default" if base == DEFAULT else base, *means))
    return peers.markdown_table(("Stream", "Base", "Alone", "Reset", "ConceptMemory"), lines)


class Milestones:
    """Reads each learner's figures after every million tuples."""

    def __init__(self) -> None:
        self.lines: list[tuple[object, ...]] = []

    def next_stop(self, bench: Bench) -> int:
        return (bench.rows // 10**6 + 1) * 10**6

    def observe(self, bench: Bench, resting: bool) -> None:
        for lane in bench.lanes if bench.rows % 10**6 == 0 and not resting else ():
            model, accuracy = lane.model, percent([lane.scorer.whole()[0]])
            seconds = (f"{model.training_seconds:.2f}", f"{lane.seconds:.2f}")
            trained = model.counters()["members_trained"]
            self.lines.append(
                (f"{bench.rows:,}", lane.learner.title(), accuracy, trained, *seconds)
            )


def ready_experiment() -> str:
    milestones, start = Milestones(), time.perf_counter()
    result = Run(load_experiment(EXAMPLE), observers=[milestones]).drive()
    if error := result.error or next(filter(None, (x.error for x in result.learners)), None):
        raise SystemExit(error)
    header = ("Tuples", "Learner", "Accuracy", "Members trained", "Training CPU s", "All CPU s")
    table = peers.markdown_table(header, milestones.lines)
    return f"{table}\n\nThe whole experiment took {time.perf_counter() - start:.0f} s."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5, help="streams to average over")
    seeds = range(1, parser.parse_args().seeds + 1)
    print(ready_experiment(), end="\n\n", flush=True)  # on all the cores
    peers.use_threads(1)
    print(beside_resetting(seeds), end="\n\n", flush=True)
    print(beside_moa(seeds))


if __name__ == "__main__":
    main()
