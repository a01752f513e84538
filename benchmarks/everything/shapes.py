"""Inputs of many shapes, made by none of the workbench's own generators."""

from functools import cache
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from scipy import sparse

from workbench import Block, Feature, Schema, Stream, export
from workbench.core import clock
from workbench.core.stream import Reader

CELLS = 4_000_000  # in a pool of rows; a longer stream goes round it
LENGTHS = (1_000, 3_000, 10_000, 30_000, 100_000, 300_000, 1_000_000, 3_000_000, 10_000_000)
CONCEPTS = 8  # in a pool, one after another


class Shape(NamedTuple):
    features: int = 5
    classes: int = 2  # or labels
    values: int = 0  # of each nominal feature, which is then all but one in ten
    missing: float = 0.0
    density: float = 1.0


class Unsuited(Exception):
    """A component does not take this shape, or so many rows."""


PLAIN = "5 features"
SHAPES = {
    PLAIN: Shape(),
    "1,000 features": Shape(features=1_000),
    "26 classes": Shape(classes=26),
    "nominal": Shape(features=50, values=8),
    "missing": Shape(missing=0.2),
    "sparse": Shape(features=1_000, density=0.02),
}


@cache
@clock.uncounted()
def pool(shape: Shape, multi_label: bool) -> tuple[Schema, Block]:
    """Skewed positive inputs, whose classes follow noisy linear scores."""
    random = np.random.default_rng(7)
    width, nominal = shape.features, shape.features * 9 // 10 if shape.values else 0
    X = random.gamma(2, size=(CELLS // max(width, shape.classes), width)).round(4)
    X[:, :nominal] = np.floor(X[:, :nominal] * 2) % max(shape.values, 1)
    X *= random.random(X.shape) < shape.density
    # The first features matter most, so that a tree finds something to split on.
    rules = random.normal(size=(CONCEPTS, width, shape.classes)) / np.arange(1, width + 1)[:, None]
    parts = np.array_split((X - X.mean(axis=0)) / X.std(axis=0), CONCEPTS)
    scores = np.concatenate([part @ rule for part, rule in zip(parts, rules, strict=True)])
    scores += random.normal(scale=0.3, size=scores.shape)
    X[random.random(X.shape) < shape.missing] = np.nan
    values = tuple(f"v{k}" for k in range(shape.values))
    features = tuple(Feature(f"x{j}", values if j < nominal else ()) for j in range(width))
    names = {"labels" if multi_label else "classes": tuple(f"c{c}" for c in range(shape.classes))}
    schema = Schema(features, sparse=shape.density < 1, **names)
    y = (
        scores > np.quantile(scores, 1 - 1 / shape.classes**0.7)
        if multi_label
        else scores.argmax(1)
    )
    return schema, Block.of(schema, sparse.csr_array(X) if schema.sparse else X, y)


def stream_of(shape: Shape, rows: int, multi_label: bool = False) -> Stream:
    schema, block = pool(shape, multi_label)

    class Rows(Reader):
        def _read(self, wanted: int) -> Block | None:
            start = self.position % len(block)
            return block[start : start + min(wanted, rows - self.position)] or None

        def expected_rows(self) -> int:
            return rows

    class _Pooled(Stream):
        def open(self, seed: int = 1) -> Reader:
            return Rows(schema)

    return _Pooled()


@cache
def folder() -> TemporaryDirectory[str]:
    """It goes when the process ends."""
    return TemporaryDirectory()


@cache
@clock.uncounted()
def file_of(shape: Shape, rows: int, suffix: str, multi_label: bool = False) -> Path:
    path = Path(folder().name, f"{'-'.join(map(str, (*shape, rows, multi_label)))}{suffix}")
    if suffix in (".libsvm", ".ts"):
        path.write_text(_foreign_text(shape, rows, suffix))
    else:
        export(stream_of(shape, rows, multi_label), path)
    return path


def _foreign_text(shape: Shape, rows: int, suffix: str) -> str:
    """Rows in one of the two formats that the workbench reads but does not write."""
    if shape.values or shape.missing:
        raise Unsuited
    schema, block = pool(shape, False)
    block = block[: min(rows, len(block) // 10)].dense()
    pairs = zip(block.X.tolist(), block.y.tolist(), strict=True)
    if suffix == ".ts":
        header = f"@classLabel true {' '.join(schema.classes)}\n@data\n"
        lines = [f"{','.join(map(str, x))}:{schema.classes[y]}\n" for x, y in pairs]
    else:
        header = ""
        lines = [f"{y} {' '.join(f'{j}:{v}' for j, v in enumerate(x, 1) if v)}\n" for x, y in pairs]
    return header + "".join(islice(cycle(lines), rows))
