"""Which metrics suit which kind of stream."""

from workbench.core.schema import Schema
from workbench.evaluation.classification import ClassScorer
from workbench.evaluation.scorer import Scorer


def scorer_for(schema: Schema) -> type[Scorer]:
    return ClassScorer
