"""Every kind of stream, every pairing and every bound, and what it means for one to work."""

import math
import warnings
from dataclasses import replace
from functools import cache

import numpy as np
from scipy import sparse

import workbench as wb
from workbench.core import registry
from workbench.core.block import Block
from workbench.core.errors import WorkbenchError
from workbench.core.learner import Learner
from workbench.core.parameters import parameters
from workbench.core.schema import Feature, Schema
from workbench.experiments.progress import Progress
from workbench.experiments.recording import Recording
from workbench.streams.in_memory import stream_of

ROWS = 1_300
# Small enough for every learner and evaluator to reach its later stages within a hundred rows.
SMALL = {
    "size": 2, "chunk_size": 30, "buffer": 20, "batch": 25, "grace_period": 15, "window": 40,
    "split_confidence": 0.3, "tie_threshold": 0.5, "review_period": 30, "folds": 2, "hidden": 6,
    "trial": 20, "block": 30, "trees": 3, "height": 4, "period": 30, "test_rows": 15, "delay": 11,
    "chunk": 20, "clusters": 8, "latest": 10, "warmup": 20, "partitions": 2, "reserve": 1,
}  # fmt: skip


def small(cls, **values):
    known = parameters(cls)
    return cls(**{name: value for name, value in SMALL.items() if name in known} | values)


def made(rows=ROWS, numeric=4, nominal=1, classes=3, labels=0, missing=0.0, scale=1.0, **more):
    """A learnable stream that drifts at row 60."""
    random = np.random.default_rng(0)
    code = random.integers(more.get("seen", classes), size=rows)
    numbers = np.abs(random.normal(size=(rows, numeric)) + 3 * code[:, None]) * scale
    X = np.column_stack([numbers, (code[:, None] + (random.random((rows, nominal)) < 0.2)) % 3])
    X[random.random(X.shape) < missing] = np.nan
    features = [Feature(f"x{j}") for j in range(numeric)]
    features += [Feature(f"n{j}", ("p", "q", "r")) for j in range(nominal)]
    if "width" in more:
        X[random.random(X.shape) < 0.5] = 0
        X = sparse.hstack([sparse.csr_array((rows, more["width"] - X.shape[1])), X])
        features = [Feature(f"w{j}") for j in range(X.shape[1] - len(features))] + features
    y = np.where(np.arange(rows) < 60, code, (code + 1) % more.get("seen", classes))
    schema = Schema(tuple(features), tuple(map(str, range(classes))), sparse="width" in more)
    if labels:
        schema = replace(schema, classes=(), labels=tuple(f"l{j}" for j in range(labels)))
        y = (y[:, None] == np.arange(labels) % 3) ^ (random.random((rows, labels)) < 0.1)
    y = np.where(random.random(y.shape) < more.get("unknown", 0), -1, y * more.get("times", 1))
    w = random.choice(more.get("weights", [1.0]), rows)
    return stream_of(schema, Block.of(schema, X, y, w))


KINDS = {
    "dense": made,
    "nominal": lambda: made(numeric=0, nominal=4),
    "missing": lambda: made(missing=0.4, unknown=0.2),
    "all missing": lambda: made(missing=1),
    "unlabelled": lambda: made(unknown=1),
    "weighted": lambda: made(weights=[0, 1e-6, 0.5, 3, 1e6]),
    "constant": lambda: made(nominal=0, scale=0),
    "signed": lambda: made(scale=-1),
    "sparse": lambda: made(width=40, missing=0.05),
    "empty sparse": lambda: made(width=12, nominal=0, scale=0),
    "wide sparse": lambda: made(width=25_000, nominal=0),
    "multi-label": lambda: made(labels=5),
    "multi-label missing": lambda: made(labels=4, missing=0.3, unknown=0.3, weights=[0, 0.5, 9]),
    "multi-label nominal": lambda: made(labels=3, numeric=0),
    "multi-label sparse": lambda: made(labels=5, width=40),
    "multi-label wide": lambda: made(labels=3, width=25_000, nominal=0),
    "multi-label huge": lambda: made(labels=3, scale=1e300),
    "multi-label row": lambda: made(1, labels=2),
    "one label": lambda: made(labels=1),
    "no label set": lambda: made(labels=3, times=0),
    "uncertain": lambda: wb.Uncertain(stream=made(missing=0.05)),
    "series": lambda: wb.CBF(),
    "one row": lambda: made(1),
    "two rows": lambda: made(2),
    "five rows": lambda: made(5),
    "one class": lambda: made(classes=1),
    "one class seen": lambda: made(seen=1),
    "one feature": lambda: made(numeric=1, nominal=0, classes=2),
    "26 classes": lambda: made(classes=26),
    "1,000 classes": lambda: made(classes=1000),
    "huge": lambda: made(scale=1e300),
    "tiny": lambda: made(scale=1e-310),
}


@cache
def kind(name):
    return KINDS[name]()


def settings(cls):
    """Each bound and each choice of each parameter, as keywords."""
    for name, p in parameters(cls).items():
        values = [*p.choices, *([True, False] if p.form == "bool" else []), *[None] * p.optional]
        if p.form in ("int", "float"):
            low, high = (
                p.bounds.get("ge", p.bounds.get("gt")),
                p.bounds.get("le", p.bounds.get("lt")),
            )
            far = 10**30 if p.form == "int" else 1e308
            for bound, is_open, sign in ((low, "gt", 1), (high, "lt", -1)):
                if bound is None:
                    bound = -sign * far
                elif is_open in p.bounds:
                    bound = bound + sign if p.form == "int" else math.nextafter(bound, sign * far)
                values.append(bound)
        yield from ({name: value} for value in values if value != p.default)


def wrappers():
    """Each learner that holds another, with the parameter that does."""
    for cls in registry.components("learner"):
        yield from ((cls, p.name) for p in parameters(cls).values() if p.base is Learner)


def check_outputs(schema, outputs):
    outputs = np.asarray(outputs, float)
    assert np.isfinite(outputs).all(), "the outputs are not finite"
    assert outputs.min() >= 0 and outputs.max() <= 1 + 1e-9, "the outputs are outside 0 to 1"
    if not schema.multi_label and outputs.shape[1:] == (schema.n_outputs,):
        assert np.allclose(outputs.sum(axis=1), 1), "the probabilities do not sum to 1"


def run(make):
    """Run the experiment that `make` gives. Returns the reason if it is refused, else None.

    A refusal must come before any row is scored. Any other error, and any warning, is raised.
    """
    progress = None
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            experiment = make()
            with experiment.evaluator.open(experiment.stream, experiment.seed) as reader:
                progress, recording = Progress(experiment, reader, traced=True), Recording()
                for lane in progress.bench.lanes:
                    lane.listener = lambda _, outputs: check_outputs(reader.schema, outputs)
                while progress.advance(256):
                    pass
                recording.observe(progress.bench, resting=True)
                result = progress.result("finished")
        except WorkbenchError as refusal:
            assert not (progress and progress.bench.lanes[0].scored_to), f"too late: {refusal}"
            return str(refusal)
        for learner, model in zip(result.learners, recording.present.models, strict=True):
            assert learner.error is None, learner.error
            assert all(x is None or math.isfinite(x) for x in learner.metrics.values())
            if model:
                model.describe()
    return None


def read(make, rows=150):
    """Read the stream that `make` gives. Returns the reason if it is refused, else None."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            reader = make().open(1)
            blocks = list(reader.blocks(rows, 64))  # that a file is too short shows only here
        except WorkbenchError as refusal:
            return str(refusal)
        with reader:
            for block in blocks:
                checked = Block.of(reader.schema, block.X, block.y, block.w)
                assert (block.sparse, block.y.dtype) == (checked.sparse, checked.y.dtype)
                assert block.sparse or (block.X.flags.c_contiguous and block.X.dtype == float)
                if not block.sparse:
                    reader.truth(block.X[:3])
            reader.drifts(rows)
            reader.expected_rows()
    return None
