"""The multi-label generator, after Read, Bifet, Holmes and Pfahringer (2012)."""

import numpy as np

from workbench.core.arrays import Array, Floats
from workbench.core.component import param
from workbench.core.errors import ParameterError
from workbench.core.schema import Feature, Schema
from workbench.core.seeds import SEEDS, derive, generator, retake
from workbench.core.stream import Reader
from workbench.streams.generators.base import ConceptReader, Generator
from workbench.streams.generators.label_sets import LabelGenerator, LabelSets
from workbench.streams.generators.rbf import RandomRBF

MAX_FEATURES = 20_000
_PATIENCE = 100_000  # rows of the base without one of a wanted class


class MultiLabelGenerator(LabelGenerator):
    """Label sets with dependencies, and features from any generator of two classes.

    Each feature is tied to a label, or to a pair that is frequent. It comes from a positive row of
    the base where those are present, and otherwise from a negative one.

    >>> reader = MultiLabelGenerator(base="SEA", labels=4, cardinality=1.5).open()
    >>> round(reader.take(10_000).y.sum() / 10_000, 1).item()
    1.5
    """

    base: Generator = param(
        RandomRBF(features=3, centroids=4), "Gives the features. It must have two classes."
    )
    copies: int | None = param(
        None,
        "Copies of the base's features, each with its own concept. By default one for each label "
        "and frequent pair.",
        ge=1,
        le=2_000,
        rare=True,
    )

    def open_concept(self, seed: int, index: int) -> Reader:
        return _Tied(self, seed, self.variant + index)


class _OneClass:
    """The rows of one class of a generator."""

    def __init__(self, reader: Reader, wanted: int) -> None:
        self.reader, self.wanted = reader, wanted
        self.spare: Floats = np.empty((0, reader.schema.n_features))

    def take(self, rows: int) -> Floats:
        parts, lacking, barren = [self.spare], rows - len(self.spare), 0
        while lacking > 0:
            block = self.reader.take(max(2 * lacking, 256))
            assert block is not None  # generators are endless
            parts.append(block.X.compress(block.y == self.wanted, axis=0))
            lacking -= len(parts[-1])
            barren = 0 if len(parts[-1]) else barren + len(block)
            if barren > _PATIENCE:
                name = self.reader.schema.classes[self.wanted]
                raise ParameterError(f"The base gives no rows of class {name}. Choose another.")
        X = np.concatenate(parts)
        self.spare = X[rows:]
        return X[:rows]


class _Tied(ConceptReader):
    def __init__(self, spec: MultiLabelGenerator, seed: int, concept: int) -> None:
        base = spec.base.open_concept(seed, 0).schema
        if len(base.classes) != 2 or base.sparse:
            raise ParameterError(
                f"MultiLabelGenerator needs a base with two classes, such as SEA, not {spec.base}."
            )
        subsets, width = _frequent_subsets(spec, seed), base.n_features
        copies = spec.copies or len(subsets)
        if copies * width > MAX_FEATURES:
            raise ParameterError(
                f"MultiLabelGenerator would have {copies * width:,} features, and {MAX_FEATURES:,} "
                "is the most. Set fewer copies, or use MultiLabelText."
            )
        features = [
            Feature(f"{f.name}_{c + 1}", f.values) for c in range(copies) for f in base.features
        ]
        super().__init__(Schema(tuple(features), labels=spec.label_names()))
        self.sets = LabelSets(spec, seed, concept)
        touched = spec.touched(seed) & (spec.drift == "concept")
        # Runs of neighbouring features share a subset; with few features, the commonest come first.
        owners = np.arange(len(features)) * min(len(subsets), len(features)) // len(features)
        self.runs = []
        for owner, copy in sorted({(int(o), j // width) for j, o in enumerate(owners)}):
            columns = np.flatnonzero(owners[copy * width : (copy + 1) * width] == owner)
            version, sources = concept if touched[subsets[owner]].all() else 0, []
            for wanted in (0, 1):
                take = derive(seed // SEEDS, concept, owner, wanted)  # no row is ever used twice
                reader = spec.base.open_concept(retake(derive(seed, "copy", copy), take), version)
                sources.append(_OneClass(reader, wanted))
            self.runs.append((subsets[owner], slice(columns[0], columns[-1] + 1), sources))

    def draw(self, rows: int) -> tuple[Floats, Array]:
        y, X, start = self.sets.draw(rows), np.empty((rows, self.schema.n_features)), 0
        for subset, columns, sources in self.runs:
            present = y[:, subset].all(axis=1)
            end = start + columns.stop - columns.start
            for source, chosen in zip(sources, (~present, present), strict=True):
                X[chosen, start:end] = source.take(int(chosen.sum()))[:, columns]
            start = end
        return X, y


def _frequent_subsets(spec: MultiLabelGenerator, seed: int) -> list[list[int]]:
    """Each label, and then a quarter as many of the first concept's commonest pairs."""
    y = LabelSets(spec, seed, 0).draw(2_000, generator(seed, "subsets")).astype(np.float32)
    commonest = np.argsort(-np.triu(y.T @ y, 1), axis=None, kind="stable")[: spec.labels // 4]
    pairs = [list(divmod(cell, spec.labels)) for cell in commonest.tolist()]
    return [[label] for label in range(spec.labels)] + pairs
