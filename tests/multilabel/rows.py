"""Multi-label rows for tests."""

import numpy as np

from workbench.core.block import Block
from workbench.core.labels import decide
from workbench.core.schema import Feature, Schema

LABELS = ("a", "b", "c", "a and b", "never")


def easy_label_rows(rows=2600, seed=0):
    """Three labels that each shift a feature, one that needs two of them, and one never seen."""
    random = np.random.default_rng(seed)
    y = random.random((rows, 3)) < [0.5, 0.4, 0.25]
    numeric = np.abs(random.normal(size=(rows, 3)) * 0.6 + 5 * y)
    nominal = np.where(random.random(rows) < 0.7, y[:, 0], random.integers(3, size=rows))
    features = (*map(Feature, "xyz"), Feature("kind", ("p", "q", "r")), Feature("constant"))
    schema = Schema(features, labels=LABELS)
    y = np.column_stack([y, y[:, 0] & y[:, 1], np.zeros(rows)])
    return schema, Block.of(schema, np.column_stack([numeric, nominal, np.ones(rows)]), y)


def micro_f1(y, sets):
    return 2 * np.sum(sets & (y > 0)) / (np.sum(sets) + np.sum(y > 0))


def run(learner, schema, block):
    """The decisions of test-then-train."""
    return decide(learner.build(schema), block, True)
