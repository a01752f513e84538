"""Runs what a newcomer is likely to run first, so that its kernels are compiled.

The build hook calls this. Each line here adds to the time that installing takes.
"""

import tempfile
from pathlib import Path

from workbench import Experiment, Run, export, load_experiment, parse
from workbench.core.folders import resource
from workbench.experiments.recording import Recording

ROWS = 10_000  # enough for trees to split, and for one alarm to follow another
LEARNERS = (
    "AdaptiveRandomForest",
    "HoeffdingAdaptiveTree",
    "HoeffdingTree",
    "KNN",
    "MajorityClass",
    "NaiveBayes",
    "NoChange",
    "OzaBag",
    "SGD",
)
GENERATORS = ("Agrawal", "Hyperplane", "LED", "RandomRBF", "RandomTree", "Runs", "SEA")
FILES = ("rows.arff", "rows.csv")


def main() -> None:
    for generator in GENERATORS:
        Experiment(stream=generator, learners=LEARNERS, rows=ROWS).run()
    with tempfile.TemporaryDirectory() as folder:
        for name in FILES:
            export(parse("Agrawal"), Path(folder) / name, ROWS)
            Experiment(stream=str(Path(folder) / name), learners=LEARNERS).run()
    # The window opens on this example, and records it for the inspector.
    example = load_experiment(resource("examples", "recurring-drift.toml"))
    Run(example, observers=[Recording()], traced=True).drive()


if __name__ == "__main__":
    main()
