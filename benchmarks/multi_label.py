"""Multi-label speed: `python -m benchmarks.multi_label [peers] [methods] [wide]`.

peers: binary relevance and chains beside River and the MEKA learners that MOA runs.
methods: every learner, on generated rows and on real ones.
wide: 100,000 rows of 300,000 features and 200 labels, each learner in a process of its own.
"""

import multiprocessing
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import peers
from benchmarks.peers import Measure, markdown_table
from workbench import Block, Experiment, Learner, Schema, parse
from workbench.core import registry
from workbench.streams.in_memory import stream_of

WIDE = "MultiLabelText(features=300_000, labels=200, cardinality=3, concepts=1)"
MEKA = "meka.classifiers.multilabel.incremental."
WEKA_BASES = {
    "SGD(loss='logistic')": "weka.classifiers.functions.SGD -- -F 1 -E 1 -M -N",
    "NaiveBayes()": "weka.classifiers.bayes.NaiveBayesUpdateable",
    "HoeffdingTree()": "weka.classifiers.trees.HoeffdingTree",  # MEKA's default
}


def data(**rows: int) -> Iterator[tuple[str, Schema, Block]]:
    """The first rows of each named set that is present."""
    for name, count in rows.items():
        path = next((peers.DATA / "multi-label").glob(f"{name}*.xml"), None)
        if name == "generated" or path:
            spec = str(path.with_suffix(".arff")) if path else "MultiLabelGenerator"
            with parse(spec, "stream").open() as reader:
                yield name, reader.schema, reader.take(count)


def ours(learner: Learner, schema: Schema, block: Block) -> Measure:
    stream, runs = stream_of(schema, block), []
    while len(runs) < 3 and sum(run.seconds for run in runs) < 0.3:
        result = Experiment(stream=stream, learners=[learner], detector=None).run().learners[0]
        runs.append(Measure(len(block), result.seconds, result.metrics["micro_f1"]))
    return min(runs)


def river(model: Any, block: Block, non_zeros: bool) -> Measure:
    """Making the dictionaries that River reads is not timed, and neither is scoring."""
    X = block.dense().X.tolist()
    rows = [{f"x{j}": v for j, v in enumerate(x) if v or not non_zeros} for x in X]
    labels, predicted = [dict(enumerate(y)) for y in (block.y > 0).tolist()], []
    start = time.thread_time()
    for x, y in zip(rows, labels, strict=True):
        predicted.append(model.predict_one(x))
        model.learn_one(x, y)
    seconds = time.thread_time() - start
    sets = np.array([[bool(one.get(j)) for j in labels[0]] for one in predicted])
    return Measure(len(block), seconds, 2 * (sets * block.y).sum() / (sets.sum() + block.y.sum()))


def river_runs(chained: bool, base: str, block: Block) -> dict[str, Measure]:
    from river import linear_model, multioutput, naive_bayes, preprocessing, tree

    wrap = multioutput.ClassifierChain if chained else multioutput.PerOutputClassifier
    if base == "NaiveBayes()":
        bayes = naive_bayes.BernoulliNB() if block.sparse else naive_bayes.GaussianNB()
        return {"River": river(wrap(bayes), block, block.sparse)}
    if base == "HoeffdingTree()":
        return {"River": river(wrap(tree.HoeffdingTreeClassifier()), block, False)}
    scaled = preprocessing.StandardScaler() | linear_model.LogisticRegression()
    runs = {"River, scaled": river(wrap(scaled), block, False)}
    if block.sparse:  # scaling needs the zeros too
        runs["River, sparse"] = river(wrap(linear_model.LogisticRegression()), block, True)
    return runs


def meka(chained: bool, base: str, schema: Schema, block: Block) -> Measure:
    sizes = [2] * schema.n_outputs + schema.cardinalities.tolist()
    header = [f"@attribute a{j} {'{0,1}' if size else 'numeric'}" for j, size in enumerate(sizes)]
    rows = []
    for row in np.column_stack([block.y, block.dense().X]).tolist():
        cells = [f"{j} {v:g}" for j, v in enumerate(row) if v]
        rows.append(f"{{{','.join(cells)}}}" if block.sparse else ",".join(f"{v:g}" for v in row))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.arff")
        path.write_text("\n".join(["@relation rows", *header, "@data", *rows, ""]))
        learner = MEKA + ("CCUpdateable" if chained else "BRUpdateable")
        options = ["-W", *WEKA_BASES[base].split()]
        out = peers.run_java(
            peers.HERE / "MekaPeer.java", path, schema.n_outputs, learner, *options
        )
    count, seconds, f1 = out.rpartition("result ")[2].split()
    return Measure(int(count), float(seconds), float(f1))


def cell(run: Measure) -> str:
    return f"{run.speed:,.0f} ({run.accuracy:.3f})"


def beside_peers() -> str:
    table = []
    for name, schema, block in data(generated=20_000, emotions=593, tmc2007=1_000):
        for kind in ("BinaryRelevance", "ClassifierChain"):
            for base in WEKA_BASES:
                chained, mine = (
                    kind != "BinaryRelevance",
                    ours(parse(f"{kind}(base={base})"), schema, block),
                )
                rivals = {"MEKA": meka(chained, base, schema, block)}
                if base != "NaiveBayes()" or name == "emotions":  # River's takes minutes otherwise
                    rivals |= river_runs(chained, base, block)
                others = "; ".join(f"{who} {cell(run)}" for who, run in rivals.items())
                ratio = mine.speed / max(run.speed for run in rivals.values())
                table.append(
                    [
                        f"{name}, {len(block):,} rows",
                        f"{kind}, {base}",
                        cell(mine),
                        others,
                        f"{ratio:.0f}",
                    ]
                )
    header = ["Data", "Learner", "Rows per CPU second (micro-F1)", "Peers", "Times the faster"]
    return markdown_table(header, table)


def methods() -> str:
    sets = list(data(generated=10_000, tmc2007=5_000, bibtex=2_000))
    table = []
    for cls in registry.components("learner"):
        if not cls.single_label:
            runs = (None if cls().objection(s) else ours(cls(), s, block) for _, s, block in sets)
            table.append([cls.__name__, *(cell(run) if run else "refused" for run in runs)])
    header = [f"{name}, {len(block):,} rows" for name, _, block in sets]
    return markdown_table(["Rows per CPU second (micro-F1)", *header], table)


def _wide_run(learner: str) -> list[str]:
    import resource

    result = Experiment(stream=WIDE, learners=[learner]).run()
    (only,), unit = result.learners, 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    run = Measure(result.rows, only.seconds, only.metrics["micro_f1"])
    return [learner, cell(run), f"{peak / 1e9:.2f} GB"]


def wide() -> str:
    fresh = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as pool:
        table = list(pool.map(_wide_run, ["BinaryRelevance", "SMART", "MultipleWindows"]))
    return markdown_table([WIDE, "Rows per CPU second (micro-F1)", "Peak memory"], table)


if __name__ == "__main__":
    peers.use_threads(1)
    parts = {"peers": beside_peers, "methods": methods, "wide": wide}
    for part in sys.argv[1:] or ("peers", "methods"):
        print(parts[part](), end="\n\n", flush=True)
