"""Helpers that tests share."""

from pathlib import Path

import numpy as np
import pytest

from workbench.core.block import Block
from workbench.core.learner import Learner, Model
from workbench.core.schema import Feature, Schema

ROOT = Path(__file__).parents[1]


def shared(name):
    """The path of a real data set or a reference answer; skips the test where it is absent."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"{name} is outside data, and is not here: see docs/benchmarks.md")
    return path


def easy_rows(rows=2000, classes=3, seed=0):
    """Well separated classes on three numeric features, a nominal one and a constant."""
    random = np.random.default_rng(seed)
    y = random.integers(classes, size=rows)
    numeric = np.abs(random.normal(size=(rows, 3)) + 5 * (y[:, None] % 3 == np.arange(3)))
    nominal = np.where(random.random(rows) < 0.7, y % 3, random.integers(3, size=rows))
    features = (*map(Feature, "abc"), Feature("kind", ("p", "q", "r")), Feature("constant"))
    schema = Schema(features, tuple(f"class {c}" for c in range(classes)))
    return schema, Block.of(schema, np.column_stack([numeric, nominal, np.ones(rows)]), y)


def in_blocks(model, block, size):
    """Test-then-train outputs, fed `size` rows at a time."""
    return np.concatenate([model.test_then_train(piece) for piece in block.pieces(size)])


class _BreakingModel(Model):
    def predict(self, block):
        return np.full((len(block), self.schema.n_outputs), 1 / self.schema.n_outputs)

    def test_then_train(self, block):
        if block.ids[-1] >= 5000:
            raise ZeroDivisionError("a fault in the learner")
        return self.predict(block)


class _Breaking(Learner):
    """Guesses, and raises at row 5,000."""

    def _build(self, schema, seed):
        return _BreakingModel(schema)


Breaking = _Breaking  # the underscore keeps it out of the registry
