"""What the columns of a stream mean."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Ints

MAX_CLASSES = 1_000


class Feature(NamedTuple):
    """An input column. It is nominal when it has `values`; rows then hold their positions."""

    name: str
    values: tuple[str, ...] = ()


@dataclass(frozen=True)
class Schema:
    """The features and the target of a stream: `classes`, or for multi-label data `labels`."""

    features: tuple[Feature, ...]
    classes: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    target: str = "class"
    sparse: bool = False  # blocks hold CSR matrices
    uncertain: bool = False  # rows that share an id are one tuple; weights are probabilities

    @classmethod
    def numeric(cls, features: int, classes: int = 2) -> Schema:
        """Numeric features x1, x2, ... and classes 0, 1, ..."""
        return cls(
            tuple(Feature(f"x{j + 1}") for j in range(features)), tuple(map(str, range(classes)))
        )

    @property
    def multi_label(self) -> bool:
        return bool(self.labels)

    @property
    def n_features(self) -> int:
        return len(self.features)

    @property
    def n_outputs(self) -> int:
        """Columns in a model's output: one per class, or one per label."""
        return len(self.labels or self.classes)

    @cached_property
    def cardinalities(self) -> Ints:
        """The number of values of each feature; 0 for a numeric one."""
        return np.array([len(feature.values) for feature in self.features], dtype=np.int64)

    def __deepcopy__(self, memo: object) -> Schema:
        return self  # it never changes, and it can have a million features
