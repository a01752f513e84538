"""What multi-label generators share: label sets with given frequencies and dependencies."""

from statistics import NormalDist
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from workbench.core.arrays import Array, Bools, Floats
from workbench.core.blas import one_blas_thread
from workbench.core.component import param
from workbench.core.errors import ParameterError
from workbench.core.seeds import generator, row_generator
from workbench.streams.generators.base import Switching, concepts_param, variant_param

MAX_LABELS = 1_000
MAX_PRIOR = 0.95


class LabelGenerator(Switching):
    """A generator that draws each row's label set first, and then inputs to suit it."""

    concepts: int = concepts_param(2)
    labels: int = param(8, "The number of labels.", ge=2, le=MAX_LABELS)
    cardinality: float = param(2.0, "The mean number of labels in a row.", ge=0.01, le=MAX_LABELS)
    drift: Literal["concept", "dependencies", "cardinality"] = param(
        "concept",
        "What changes: how features show the labels, which labels go together, or how common "
        "they are.",
    )
    drifting: float = param(0.5, "The share of the labels that a drift touches.", gt=0, le=1)
    dependence: float = param(
        0.25, "The share of label pairs that are tied.", ge=0, le=1, rare=True
    )
    growth: float = param(
        2.0, "What a drift in cardinality multiplies frequencies by.", ge=0.01, le=100, rare=True
    )
    variant: int = variant_param("other concepts")

    @model_validator(mode="after")
    def _labels_fit(self) -> Self:
        if self.cardinality > (most := MAX_PRIOR * self.labels):
            raise ParameterError(f"cardinality must be at most {most:g}.", "cardinality")
        if self.concepts > 1 and self.drift == "dependencies" and not self.dependence:
            raise ParameterError("dependence must be above 0 for it to drift.", "dependence")
        if self.concepts > 1 and self.drift == "cardinality" and self.growth == 1:
            raise ParameterError("growth must not be 1 for the cardinality to drift.", "growth")
        return self

    def label_names(self) -> tuple[str, ...]:
        return tuple(f"label {j + 1}" for j in range(self.labels))

    def touched(self, seed: int) -> Bools:
        """The labels that drift."""
        order = generator(seed, "drifting labels").permutation(self.labels)
        return order < max(1, round(self.drifting * self.labels))


class LabelSets:
    """A label is present where a normal variable is low. Tied labels share part of theirs."""

    def __init__(self, spec: LabelGenerator, seed: int, concept: int) -> None:
        touched = spec.touched(seed)
        priors, ties = _priors(spec, seed), _ties(spec, seed, 0)
        if concept and spec.drift == "cardinality":  # up and down in turn
            priors[touched] *= spec.growth if concept % 2 else 1 / spec.growth
        if spec.drift == "dependencies":
            ties = np.where(touched | touched[:, None], _ties(spec, seed, concept), ties)
        self.mixing = ties / np.linalg.norm(ties, axis=0)
        self.bounds = np.array([NormalDist().inv_cdf(min(p, MAX_PRIOR)) for p in priors])
        self.random = row_generator(seed, "labels", concept)

    def draw(self, rows: int, random: np.random.Generator | None = None) -> Array:
        causes = (random or self.random).standard_normal((rows, len(self.bounds)))
        with one_blas_thread():
            return (causes @ self.mixing < self.bounds).astype(np.int8)


def _priors(spec: LabelGenerator, seed: int) -> Floats:
    """Frequencies that fall off as in real data, and sum to the cardinality."""
    ranks = np.arange(spec.labels) + generator(seed, "priors").random(spec.labels)
    priors = 1 / (ranks + 3)
    for first in range(spec.labels):  # those before it are at the limit
        priors[first:] *= (spec.cardinality - first * MAX_PRIOR) / priors[first:].sum()
        if priors[first] <= MAX_PRIOR:
            break
        priors[first] = MAX_PRIOR
    return priors


def _ties(spec: LabelGenerator, seed: int, concept: int) -> Floats:
    chosen, strength = generator(seed, "ties", concept).random((2, spec.labels, spec.labels))
    ties = np.where(strength < 0.3, -1.0, 0.5 + strength) * (chosen < spec.dependence)
    return np.triu(ties, 1) + np.eye(spec.labels)
