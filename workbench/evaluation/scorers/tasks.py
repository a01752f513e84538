"""Which metrics suit which kind of stream."""

from workbench.core.schema import Schema
from workbench.evaluation.scorer import Scorer
from workbench.evaluation.scorers.classification import ClassScorer
from workbench.evaluation.scorers.multi_label import LabelScorer
from workbench.evaluation.scorers.uncertain import TupleScorer


def scorer_for(schema: Schema) -> type[Scorer]:
    if schema.multi_label:
        return LabelScorer
    return TupleScorer if schema.uncertain else ClassScorer
