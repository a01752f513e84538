"""Everything that the pickers offer works, with finite outputs, or is refused with a reason.

Evaluators and wrappers meet a share of the pairings. WORKBENCH_SEEDS lifts that limit.
"""

# ruff: noqa: B023 (each lambda is called at once)
import os
import random

import pytest

import workbench as wb
from tests.sweep.cases import KINDS, kind, read, run, settings, small, wrappers
from workbench.core import registry
from workbench.core.parameters import parameters

EVERYTHING = "WORKBENCH_SEEDS" in os.environ
LEARNERS, EVALUATORS = registry.components("learner"), registry.components("evaluator")
QUICK = [name for name in KINDS if "wide" not in name and name != "1,000 classes"]
# These work, but at their upper bounds they take seconds.
SLOW = {"hidden", "size", "features", "trees", "folds", "centroids", "irrelevant", "nominal"}


def each(*kinds):
    classes = [cls for name in kinds for cls in registry.components(name) if cls is not wb.File]
    return pytest.mark.parametrize("cls", classes, ids=lambda cls: cls.__name__)


def some(items, count, seed):
    return items if EVERYTHING else random.Random(str(seed)).sample(items, min(count, len(items)))


def fitting(learner, names=QUICK):
    return [name for name in names if not learner.objection(kind(name).open().schema)]


def attempt(name, learner, evaluator=wb.Prequential, **values):
    print(name, learner, evaluator)  # pytest shows the last pairing on a failure
    values = {"stream": kind(name), "evaluator": evaluator, "rows": 70, "detector": None} | values
    return run(lambda: wb.Experiment(learners=[learner], **values))


def at_bounds(cls, make):
    """The component at each bound and choice, where its other parameters allow that."""
    for values in settings(cls):
        ((name, value),) = values.items()
        if EVERYTHING or not (name == "classifier" or (name in SLOW and (value or 0) >= 100)):
            try:
                yield make(**values)
            except wb.ParameterError as refusal:
                assert "must be" in str(refusal) or "has no" in str(refusal)


@each("learner")
def test_a_learner_on_every_kind_of_stream(cls):
    names = [*QUICK, *some([name for name in KINDS if name not in QUICK], 1, cls)]
    reasons = [attempt(name, small(cls)) for name in names]
    assert reasons.count(None) >= 7
    assert all("Use " in reason for reason in filter(None, reasons))


@each("learner")
def test_a_learner_under_every_evaluator(cls):
    for evaluator in EVALUATORS:
        for name in some(fitting(small(cls)), 1, (cls, evaluator)):
            attempt(name, small(cls), small(evaluator))


@pytest.mark.parametrize(
    ("cls", "parameter"), list(wrappers()), ids=lambda x: getattr(x, "__name__", x)
)
def test_a_wrapper_around_other_learners(cls, parameter):
    wrapped = [small(cls, **{parameter: small(base)}) for base in LEARNERS]
    for learner in some(
        [one for one in wrapped if fitting(one, ["dense", "one label", "multi-label"])], 6, cls
    ):
        for name in some(fitting(learner), 1, learner):
            assert attempt(name, learner) is None


@each("learner")
def test_a_learner_at_its_bounds(cls):
    for learner in at_bounds(cls, lambda **values: small(cls, **values)):
        attempt("one feature" if cls.single_label else "multi-label", learner)


@each("evaluator", "detector", "reducer")
def test_another_part_at_its_bounds(cls):
    for part in at_bounds(cls, cls):
        if cls.kind == "evaluator":
            attempt("dense", wb.NaiveBayes(), part)
            attempt("multi-label", wb.BinaryRelevance(), part)
        elif cls.kind == "detector":
            assert attempt("dense", wb.ResetOnDrift(detector=part), detector=part, rows=400) is None
        else:
            assert attempt("dense", small(wb.PrototypeKNN, reducers=[part])) is None


@each("stream")
def test_a_stream_at_its_bounds(cls):
    for stream in at_bounds(cls, cls):
        read(lambda: stream)


@each("filter")
def test_a_filter_over_every_kind_and_at_its_bounds(cls):
    assert None in [read(lambda: wb.Filtered(kind(name), [small(cls)])) for name in KINDS]
    for one in at_bounds(cls, cls):
        read(lambda: wb.Filtered(kind("missing"), [one]))


@pytest.mark.parametrize("name", KINDS)
def test_every_wrapper_of_a_stream(name):
    stream = kind(name)
    segments = [wb.Segment(stream, 40), wb.Segment(stream, 40, width=20)]
    read(lambda: wb.DriftStream(segments=segments, repeat=2))
    read(lambda: wb.Uncertain(stream=stream))
    read(lambda: wb.MultiLabelGenerator(base=stream))
    read(lambda: wb.Steered(stream=stream, changes=[wb.Change(row=3, noise=0.2)]))
    for change in parameters(wb.InjectedDrift)["change"].choices:
        read(lambda: wb.InjectedDrift(stream=stream, change=change, start=1, width=20, period=50))


@pytest.mark.parametrize(
    ("name", "classifier"),
    [
        ("huge", "LinearSVC"),
        ("one class", "MLPClassifier"),
        ("constant", "LinearDiscriminantAnalysis"),
        ("dense", "RadiusNeighborsClassifier"),
    ],
)
def test_scikit_learn_on_awkward_streams(name, classifier):
    assert attempt(name, wb.ScikitLearn(classifier)) is None


def test_what_cannot_fit_in_memory_is_refused():
    schema = wb.Schema.numeric(5000, 1000)
    assert "too much memory" in wb.OzaBag(size=1000).objection(schema)
    assert "too much memory" in wb.KFoldPrequential(folds=100).objection(schema)
    assert "shorter window" in wb.KFoldPrequential(window=10**6).objection(schema)
    assert wb.OzaBag(size=1000).objection(wb.Schema.numeric(1000, 26)) is None


@pytest.mark.parametrize(
    "cls", [c for c in LEARNERS if "max_megabytes" in parameters(c)], ids=lambda cls: cls.__name__
)
def test_an_eager_tree_stays_within_the_least_memory(cls):
    eager = small(cls, grace_period=2, split_confidence=1, tie_threshold=1, max_megabytes=0.01)
    for name in fitting(eager, ["missing", "26 classes", "multi-label", "multi-label nominal"]):
        assert attempt(name, eager, rows=1300) is None
