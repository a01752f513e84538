"""Which metrics suit which kind of stream."""

from workbench.core.schema import Schema
from workbench.evaluation.classification import ClassScorer
from workbench.evaluation.multi_label import LabelScorer
from workbench.evaluation.scorer import Scorer
from workbench.evaluation.uncertain import TupleScorer


def scorer_for(schema: Schema) -> type[Scorer]:
    if schema.multi_label:
        return LabelScorer
    return TupleScorer if schema.uncertain else ClassScorer
