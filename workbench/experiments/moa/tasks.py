"""MOA's evaluation tasks and their performance evaluators."""

import math
from typing import Any

from workbench.core.data_paths import data_files
from workbench.core.errors import ParameterError
from workbench.core.seeds import derive
from workbench.experiments.experiment import Experiment
from workbench.experiments.moa.rules import (
    Option,
    Rule,
    Translator,
    Values,
    choice,
    made,
    nested,
    seed,
)

_LIMIT = 100_000_000
_BASIC, _WINDOW = (f"{kind}ClassificationPerformanceEvaluator" for kind in ("Basic", "Window"))
_SAVE = "Leave it out, and save the results with --out or from the File menu."
_SPACING = "curves choose the spacing of their points."
_DUMPS = (
    Option("d", "dumpFile", "", instead=_SAVE),
    Option("O", "taskResultFile", "", instead=_SAVE),
)
_STREAMING = (
    Option("i", "instanceLimit", str(_LIMIT), "rows"),
    Option("f", "sampleFrequency", "100000", note=_SPACING),
    Option("q", "memCheckFrequency", "100000", note="a model's size is always known here."),
    Option("t", "timeLimit", "-1", instead="Limit the rows with -i."),
)
_PREQUENTIAL = (
    Option("o", "outputPredictionFile", "", instead="Use --predictions, or File > Export."),
    Option("w", "width", "1000", instead=f"Use -e ({_WINDOW} -w ROWS), as MOA also asks."),
    Option("a", "alpha", "0.01", instead="Give it to the evaluator, as MOA also asks."),
)
_COLUMNS = (
    Option("o", "precisionRecallOutput", None, note="precision and recall are always reported."),
    Option("p", "precisionPerClass", None),
    Option("r", "recallPerClass", None),
    Option("f", "f1PerClass", None),
    Option("l", "logLoss", None),
    Option("c", "positiveClass", "1"),
)
_AUC = Option("a", "rocAUC", None, note="AUC is always reported.")
_WHOLE_RUN = "the figures cover the whole run. MOA prints the recent ones, which are kept too."


def _task(
    moa: str,
    ours: str,
    *options: Option,
    learner: str = "bayes.NaiveBayes",
    measure: str = _WINDOW,
    note: str = "",
) -> Rule:
    def finish(values: Values, translator: Translator) -> Experiment:
        source, rows = values.pop("stream"), values.pop("rows")
        learners, horizon = values.pop("learners"), values.pop("_horizon", {})
        if ours == "Holdout" and rows > 0 and values["period"] > 0:  # MOA counts training rows only
            rows += math.ceil(rows / values["period"]) * values["test_rows"]
        files = data_files(source)
        if rows <= 0 and not files:
            raise ParameterError("A generator never ends. Limit the rows with -i.")
        return Experiment(
            stream=source if rows <= 0 else _ending_at(source, rows),
            learners=(learners,),
            evaluator=made(ours, **values, **horizon),
            rows=None if rows <= 0 or (files and rows == _LIMIT) else rows,
            seed=_one_seed(translator),
        )

    shared = [
        Option("l", "learner", learner, "learners", nested("learner")),
        Option("s", "stream", "generators.RandomTreeGenerator", "stream", nested("stream")),
        Option("e", "evaluator", measure, "_horizon" * (ours != "Holdout"), nested("evaluator")),
    ]
    return Rule("task", moa, ours, (*shared, *options, *_DUMPS), finish=finish, note=note)


def _ending_at(source: Any, rows: int) -> Any:
    """MOA's last concept goes on for ever. Ours is cut to the run, for the timeline's sake."""
    if type(source).__name__ != "DriftStream":
        return source
    *earlier, last = source.segments
    length = max(rows - sum(segment.length for segment in earlier), last.width, 1)
    return source.replace(segments=[*earlier, last.replace(length=length)])


def _one_seed(translator: Translator) -> int:
    seeds = [value for value in dict.fromkeys(translator.seeds) if value != 1]
    if seeds:
        translator.note("One seed decides every random choice here, a generator's concept too.")
    return derive(*seeds) % 2**31 if len(seeds) > 1 else next(iter(seeds), 1)


def _measure(moa: str, ours: str, *options: Option, note: str = "", **fixed: Any) -> Rule:
    return Rule("evaluator", moa, ours, (*options, *_COLUMNS), fixed, lambda v, _: v, note)


RULES = (
    _task("EvaluatePrequential", "Prequential", *_STREAMING, *_PREQUENTIAL),
    _task(
        *("EvaluateInterleavedTestThenTrain", "Prequential", *_STREAMING),
        seed("r", "instanceRandomSeed"),
        measure=_BASIC,
    ),
    _task(
        *("EvaluateInterleavedChunks", "InterleavedChunks", *_STREAMING),
        Option("c", "chunkSize", "1000", "chunk"),
        Option("b", "maxMemory", "-1"),
        measure=_BASIC,
    ),
    _task(
        *("EvaluatePeriodicHeldOutTest", "Holdout"),
        Option("i", "trainSize", "0", "rows"),
        Option("f", "sampleFrequency", "100000", "period"),
        Option("n", "testSize", "1000000", "test_rows"),
        Option("t", "trainTime", "36000", instead="Limit the rows with -i."),
        Option("c", "cacheTest", None),
        learner="trees.HoeffdingTree",
        measure=_BASIC,
        note=_WHOLE_RUN,
    ),
    _task(
        *("EvaluatePrequentialCV", "KFoldPrequential", *_STREAMING),
        Option("w", "numFolds", "10", "folds"),
        Option(
            *("a", "validationMethodology", "Cross-Validation", "method"),
            choice(**{f"{x}-Validation": x.lower() for x in ("Cross", "Bootstrap", "Split")}),
        ),
        seed("r", "randomSeed"),
    ),
    _task(
        *("EvaluatePrequentialDelayed", "DelayedLabels", *_STREAMING, *_PREQUENTIAL),
        Option("k", "delay", "1000", "delay"),
        Option("p", "initialTrainingWindow", "1000", "_initial", choice(**{"0": 0, "1000": 0})),
        Option("m", "trainOnInitialWindow", None),
        Option("b", "trainInBatches", None),
        note="there is no initial window, so the first rows are tested and learned like the rest.",
    ),
    _measure(_BASIC, "fading=1", _AUC, fading=1.0),
    _measure(_WINDOW, "window", Option("w", "width", "1000", "window"), _AUC, note=_WHOLE_RUN),
    _measure(
        *("FadingFactorClassificationPerformanceEvaluator", "fading"),
        Option("a", "alpha", "0.999", "fading"),
        note=_WHOLE_RUN,
    ),
)
