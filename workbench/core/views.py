"""The plain data in which a model describes itself. The window draws these, never a model.

A view is a copy that is cheap to make: it is taken a few hundred times in a run.
"""

from dataclasses import dataclass

from workbench.core.arrays import Floats, Ints
from workbench.core.schema import Schema


@dataclass(frozen=True)
class TreeView:
    """A tree as arrays with an entry per node. Node 0 is the root; parents precede children."""

    title: str
    parent: Ints  # -1 for the root
    branch: Ints  # which of its parent's branches leads here: a value's code, or 0 for <=, 1 for >
    feature: Ints  # what the node tests; -1 for a leaf
    threshold: Floats  # NaN for a nominal test
    counts: Floats  # nodes by classes (or labels): the weight seen
    schema: Schema | None = None  # what the indices mean, where that is not the stream's schema


@dataclass(frozen=True)
class WeightsView:
    """A number per output and feature, such as a linear model's weights."""

    title: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    values: Floats


@dataclass(frozen=True)
class DensityView:
    """Each class's distribution over each feature."""

    title: str
    prior: Floats  # per class
    mean: Floats  # classes by features; NaN for nominal features
    deviation: Floats
    frequencies: dict[int, Floats]  # for each nominal feature: classes by values
    schema: Schema | None = None  # what the indices mean, where that is not the stream's schema


@dataclass(frozen=True)
class TableView:
    """Named items with a few figures each, such as ensemble members. The first is drawn as bars."""

    title: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    values: Floats
