"""Whether a learner's memory or time per row keeps growing on a stream that never stops drifting.

Each quarter of the run gets its CPU time per row and the largest size that the model reached. The
size is that of the pickled model, so that Python's own lists count too. The default takes about
two minutes; --rows 20000000 takes about twenty.
"""

import argparse
import pickle
import sys
from types import SimpleNamespace

from benchmarks import peers
from benchmarks.counterparts import MOA
from workbench import Learner, Model, Stream, parse
from workbench.core import clock

STREAM = "Hyperplane(concepts=1000, period=100_000, rotation=0.001)"
QUARTERS = 4
SAMPLES = 10  # of the size, in each quarter


def megabytes(model: Model) -> float:
    sizes: list[int] = []
    pickle.dump(model, SimpleNamespace(write=lambda data: sizes.append(memoryview(data).nbytes)), 5)
    return sum(sizes) / 1e6


def follow(learner: Learner, stream: Stream, rows: int) -> list[str]:
    times, sizes = [], []
    span = max(1, rows // (QUARTERS * SAMPLES))
    with stream.open() as reader:
        model = learner.build(reader.schema)
        for _ in range(QUARTERS):
            seconds, largest = 0.0, 0.0
            for _ in range(SAMPLES):
                for block in reader.blocks(span):
                    start = clock.cpu_seconds()
                    model.test_then_train(block)
                    model.take_events()
                    seconds += clock.cpu_seconds() - start
                largest = max(largest, megabytes(model))
            times.append(f"{1e6 * seconds / (span * SAMPLES):.2f}")
            sizes.append(f"{largest:.2f}")
    return [" → ".join(times), " → ".join(sizes)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learners", nargs="+", default=[*MOA, "OnDemand"], metavar="SPEC")
    parser.add_argument("--stream", default=STREAM, metavar="SPEC", help="an endless stream")
    parser.add_argument("--rows", type=int, default=2_000_000)
    options = parser.parse_args()

    peers.use_threads(1)
    lines = []
    for spec in options.learners:
        lines.append([spec, *follow(parse(spec, "learner"), parse(options.stream), options.rows)])
        print(*lines[-1], sep="; ", file=sys.stderr)
    print(f"{options.rows:,} rows of {options.stream}, by quarter:\n")
    print(peers.markdown_table(("Learner", "Microseconds per row", "Megabytes"), lines))


if __name__ == "__main__":
    main()
