"""Times every registered component on one core, and lists the worst figures last.

growth: the component alone, on ever more rows of each shape.
peers: learners beside MOA and River on each shape.
ways: a whole experiment through Python, the command line and the window.
"""

import argparse
import os
import sys
import time
import warnings
from pathlib import Path

from benchmarks import peers
from benchmarks.everything import growth, rivals, ways
from benchmarks.everything.cases import KINDS, Case
from benchmarks.everything.report import Report
from benchmarks.everything.shapes import PLAIN, SHAPES, folder

PARTS = ("growth", "peers", "ways")
# The command line and the window treat all components alike, so a few stand for the rest.
ON_EVERY_SHAPE = ("NaiveBayes", "HoeffdingTree", "KNN", "AdaptiveRandomForest", "BinaryRelevance")


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=PARTS)
    add("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    add("--names", nargs="+", metavar="NAME", help="only these components")
    add("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    add("--seconds", type=float, default=0.1, help="growth: the longest run on a shape")
    add("--long", type=float, default=1.0, help=f"growth: the same, on {PLAIN}")
    add("--reuse", type=Path, help="peers: a JSON file that keeps their figures")
    add("--whole", type=float, default=0.3, help="ways: the longest run in Python")
    add("--every-shape", action="store_true", help="ways: not for five learners only")
    add("--wall", action="store_true", help="ways: time by the wall clock, not by CPU time")
    add("--worst", type=int, default=10, help="how many figures to list for each measure")
    return parser.parse_args()


def measure(case: Case, options: argparse.Namespace, report: Report) -> None:
    if "growth" in options.parts:
        budgets = {t: options.long if t == PLAIN else options.seconds for t in options.shapes}
        growth.measure(case, budgets, report)
    if "peers" in options.parts:
        rivals.measure(case, options.shapes, options.reuse, report)
    if "ways" in options.parts:
        clock = time.perf_counter if options.wall else ways.cpu_seconds
        for title in options.shapes:
            if title == PLAIN or options.every_shape or case.name in ON_EVERY_SHAPE:
                ways.measure(case, title, options.whole, clock, report)


def main() -> None:
    options, report = read_options(), Report()
    peers.use_threads(1)
    warnings.simplefilter("ignore")
    os.environ["WORKBENCH_HOME"] = str(Path(folder().name, "home"))  # not the user's settings
    # Each command would otherwise compile the sources again, as an installed one does not.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for kind in options.kinds:
        for case in KINDS[kind]():
            if not options.names or case.name.partition(",")[0] in options.names:
                print(f"{case.name}…", file=sys.stderr)
                measure(case, options, report)
        report.print_tables(kind)
    report.print_worst(options.worst)


if __name__ == "__main__":
    main()
