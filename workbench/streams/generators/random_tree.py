"""The random tree generator of Domingos and Hulten (2000)."""

from collections import deque
from typing import NamedTuple, Self

import numpy as np
from pydantic import model_validator

from workbench.core.arrays import Array, Floats, Ints
from workbench.core.component import param
from workbench.core.errors import ParameterError
from workbench.core.kernel import kernel
from workbench.core.schema import MAX_CLASSES, Feature, Schema
from workbench.core.seeds import generator
from workbench.core.stream import Reader
from workbench.streams.generators.base import RuleReader, Switching, noise_param, variant_param

MAX_NODES = 50_000  # a tree grows level by level, and no further than this


class RandomTree(Switching):
    """Random nominal and numeric features, labelled by a random decision tree.

    From Domingos and Hulten (2000). With `concepts` above 1, it drifts to a new tree.

    >>> RandomTree(concepts=2).open().drifts(30_000)
    [Drift(start=25000, end=25000, concept='B')]
    """

    classes: int = param(2, "The number of classes.", ge=2, le=MAX_CLASSES)
    nominal: int = param(5, "The number of nominal features.", ge=0, le=10_000)
    numeric: int = param(5, "The number of numeric features.", ge=0, le=10_000)
    noise: float = noise_param()
    variant: int = variant_param("other trees")
    values: int = param(5, "Values of each nominal feature.", ge=2, le=1_000, rare=True)
    depth: int = param(5, "The most tests on the way to a leaf.", ge=1, le=30, rare=True)
    first_leaf_level: int = param(3, "The depth at which leaves may start.", ge=1, le=30, rare=True)
    leaf_fraction: float = param(
        0.15, "The share of nodes that are leaves, from that depth on.", ge=0, le=1, rare=True
    )

    @model_validator(mode="after")
    def _has_features(self) -> Self:
        if self.nominal + self.numeric == 0:
            raise ParameterError("numeric must be at least 1 when nominal is 0.", "numeric")
        return self

    def open_concept(self, seed: int, index: int) -> Reader:
        return _Tree(self, seed, self.variant + index)


class ConceptTree(NamedTuple):
    """A leaf leads to itself, so that every row takes the same steps, without branching."""

    feature: Array
    threshold: Floats  # a numeric test goes one child further above this; infinite otherwise
    last_value: Floats  # a nominal test goes as many children further as the code; 0 otherwise
    child: Array
    label: Ints
    depth: int


def _grow(spec: RandomTree, random: np.random.Generator) -> ConceptTree:
    nodes: list[tuple[int, float, int, int]] = []
    # Each waiting node has a depth, the nominal features used above it, and narrowed ranges.
    waiting: deque[tuple[int, set[int], dict[int, tuple[float, float]]]] = deque([(0, set(), {})])
    features = spec.nominal + spec.numeric
    while waiting:
        depth, used, ranges = waiting.popleft()
        first_child = len(nodes) + 1 + len(waiting)
        early = depth >= spec.first_leaf_level and random.random() < spec.leaf_fraction
        if early or depth == spec.depth or len(used) == features or first_child > MAX_NODES:
            nodes.append((0, np.inf, 0, len(nodes)))
            continue
        while (feature := int(random.random() * features)) in used:
            pass
        if feature < spec.nominal:
            nodes.append((feature, np.inf, spec.values - 1, first_child))
            waiting += [(depth + 1, used | {feature}, ranges)] * spec.values
        else:
            low, high = ranges.get(feature, (0.0, 1.0))
            cut = low + (high - low) * random.random()
            nodes.append((feature, cut, 0, first_child))
            waiting += [(depth + 1, used, ranges | {feature: s}) for s in ((low, cut), (cut, high))]
    tested, threshold, last_value, child = np.array(nodes).T.copy()
    # Classes are dealt out like cards, so that even a small tree has more than one.
    leaves = np.flatnonzero(child == np.arange(len(nodes)))
    label = np.zeros(len(nodes), np.int64)
    label[random.permutation(leaves)] = np.resize(random.permutation(spec.classes), len(leaves))
    return ConceptTree(
        tested.astype(np.uint32), threshold, last_value, child.astype(np.uint32), label, depth
    )


class _Tree(RuleReader):
    def __init__(self, spec: RandomTree, seed: int, concept: int) -> None:
        values = tuple(f"v{k + 1}" for k in range(spec.values))
        nominal = tuple(Feature(f"n{j + 1}", values) for j in range(spec.nominal))
        plain = Schema.numeric(spec.numeric, spec.classes)
        super().__init__(Schema(nominal + plain.features, plain.classes), seed, concept, spec.noise)
        self.spec = spec
        self.tree = _grow(spec, generator(seed, "tree", concept))

    def inputs(self, rows: int) -> Floats:
        X = super().inputs(rows)
        _to_codes(X, self.spec.nominal, self.spec.values)
        return X

    def truth(self, X: Floats) -> Ints:
        nodes = np.zeros(len(X), np.uint32)
        _descend(self.tree, np.ascontiguousarray(X, np.float64), nodes)
        return self.tree.label.take(nodes)


@kernel
def _to_codes(X: Floats, columns: int, values: int) -> None:
    for i in range(len(X)):
        for j in range(columns):
            X[i, j] = np.floor(X[i, j] * values)


@kernel
def _descend(tree: ConceptTree, X: Floats, nodes: Array) -> None:
    for _ in range(tree.depth):
        for i in range(len(X)):
            node = nodes[i]
            value = X[i, tree.feature[node]]
            code = min(value if value > 0 else 0.0, tree.last_value[node])
            nodes[i] = tree.child[node] + int(code) + (value > tree.threshold[node])
