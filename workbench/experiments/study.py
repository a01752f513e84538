"""The data-reduction study: what each way of shrinking a training set saves, and what it costs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from workbench.algorithms.pipeline import Pipeline
from workbench.algorithms.reduction.paa import PAA
from workbench.algorithms.reduction.partitioning import RSP3
from workbench.algorithms.reduction.prototype_knn import PrototypeKNN
from workbench.algorithms.reduction.selection import CNN, ENN
from workbench.core.errors import ParameterError
from workbench.core.learner import Learner
from workbench.core.stream import Filter, Stream
from workbench.evaluation.evaluator import Evaluator
from workbench.evaluation.evaluators.finite import CrossValidation
from workbench.experiments.experiment import Experiment
from workbench.experiments.naming import step_names
from workbench.experiments.result import Result

GENERATED_ROWS = 2_000
CHAINS = ((), (ENN(),), (CNN(),), (RSP3(),), (ENN(), CNN()), (ENN(), RSP3()))
FIGURES = ("accuracy", "reduction_rate", "reducing_distances", "classifying_distances", "seconds")


def reduction_study(
    stream: Stream | str,
    *,
    frames: int = 12,
    evaluator: Evaluator | str | None = None,
    rows: int | None = None,
    seed: int = 1,
    **settings: Any,
) -> Experiment:
    """Six reductions for 1-NN, each on the raw rows and after PAA, by 5-fold cross-validation.

    Data that PAA cannot shorten is studied raw only, and a generator gives 2,000 rows by default.
    `settings` go to every `PrototypeKNN`, as in `distance="dtw"`.

    >>> pipeline_names(reduction_study("CBF").learners)[4:8]
    ['ENN + CNN', 'ENN + RSP3', 'PAA 12', 'PAA 12 + ENN']
    """
    raw = [PrototypeKNN(reducers=chain, **settings) for chain in CHAINS]
    given: dict[str, Any] = {"stream": stream, "evaluator": evaluator or CrossValidation()}
    study = Experiment(**given, learners=tuple(raw), detector=None, rows=rows, seed=seed)
    with study.stream.open(seed) as reader:
        schema, endless = reader.schema, reader.expected_rows() is None
    if schema.multi_label:
        raise ParameterError("The study needs one class per row, but the stream is multi-label.")
    paa = PAA(frames=frames)
    shorter = frames < schema.n_features and paa.objection(schema) is None
    return study.replace(
        learners=[*raw, *(Pipeline(filters=(paa,), base=base) for base in raw if shorter)],
        rows=rows or (GENERATED_ROWS if endless else None),
    )


def unwrap(learner: Learner) -> tuple[tuple[Filter, ...], PrototypeKNN | None]:
    """A learner's filters, and the `PrototypeKNN` behind them if there is one."""
    if isinstance(learner, Pipeline):
        filters, base = unwrap(learner.base)
        return (*learner.filters, *filters), base
    return (), learner if isinstance(learner, PrototypeKNN) else None


def pipeline_names(learners: Sequence[Learner]) -> list[str] | None:
    """Short names, if the learners are `PrototypeKNN`s that differ only in filters and reducers."""
    return step_names(learners) if all(unwrap(learner)[1] for learner in learners) else None


class TradeOff(NamedTuple):
    learner: int  # its position in the result
    cost: float
    accuracy: float
    best: bool  # no other is at least as cheap and as accurate, and better in one of the two


def trade_offs(result: Result, cost: str = "values") -> list[TradeOff]:
    """Accuracy against a cost, for each learner that has both, cheapest first.

    The cost is the key of a figure, or "values": the values compared in classifying, which is
    the distances times the features that are left after PAA or PCA.
    """
    points = []
    for index, learner in enumerate(result.learners):
        spent = learner.figure("classifying_distances" if cost == "values" else cost)
        accuracy = learner.metrics.get("accuracy")
        if spent is not None and accuracy is not None and not learner.error:
            width = _features(result, index) if cost == "values" else 1
            points.append((spent * width, -accuracy, index))
    found: list[TradeOff] = []
    lead = None
    for spent, negated, index in sorted(points):
        if lead is None or negated < lead[1]:
            lead = (spent, negated)
        found.append(TradeOff(index, spent, -negated, (spent, negated) == lead))
    return found


def _features(result: Result, index: int) -> int:
    schema = result.schema
    assert schema
    for step in unwrap(result.experiment.learners[index])[0]:
        schema = step.build(schema).schema
    return schema.n_features
