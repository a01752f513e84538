"""MOA's classifiers, with MOA's own option letters and defaults."""

from functools import partial

from workbench.core.errors import ParameterError
from workbench.experiments.moa.rules import (
    Option,
    Rule,
    Translator,
    Values,
    choice,
    divided,
    nested,
)

learner = partial(Rule, "learner")

_TREE = (
    Option("g", "gracePeriod", "200", "grace_period"),
    Option("c", "splitConfidence", "1.0E-7", "split_confidence"),
    Option("t", "tieThreshold", "0.05", "tie_threshold"),
    Option(
        *("l", "leafprediction", "NBAdaptive", "leaves"),
        choice(MC="majority", NB="naive_bayes", NBAdaptive="adaptive"),
    ),
    Option("m", "maxByteSize", "33554432", "max_megabytes", divided(2**20)),
    Option("e", "memoryEstimatePeriod", "1000000", note="a tree always knows its size here."),
    Option("n", "numericEstimator", "GaussianNumericAttributeClassObserver"),
    Option("d", "nominalEstimator", "NominalAttributeClassObserver"),
    Option("s", "splitCriterion", "InfoGainSplitCriterion"),
    Option("q", "nbThreshold", "0"),
    Option("b", "binarySplits", None),
    Option("p", "noPrePrune", None),
)
_STOP, _POOR = Option("z", "stopMemManagement", None), Option("r", "removePoorAtts", None)
_PLAIN_TREE = (*_TREE, _STOP, _POOR)


def _base(default: str = "trees.HoeffdingTree", name: str = "baseLearner") -> Option:
    return Option("l", name, default, "base", nested("learner"))


_BAG = (_base(), Option("s", "ensembleSize", "10", "size"))


def _forest(mode: str, share: str, drift: str, warning: str) -> tuple[Option, ...]:
    watching = nested("detector")
    return (
        Option("s", "ensembleSize", "100", "size"),
        Option("o", mode, "Percentage (M * (m / 100))", instead="Give a percentage with -m."),
        Option("m", share, "60", "feature_share", divided(100)),
        Option("a", "lambda", "6.0", "rate"),
        Option(
            "x", "driftDetectionMethod", f"ADWINChangeDetector -a {drift}", "detector", watching
        ),
        Option(
            *("p", "warningDetectionMethod", f"ADWINChangeDetector -a {warning}"),
            *("warning_detector", watching),
        ),
        Option("w", "disableWeightedVote", None, "_unweighted"),
        Option("u", "disableDriftDetection", None, "_blind"),
        Option("q", "disableBackgroundLearner", None, "_unwarned"),
    )


def _finish_forest(values: Values, _: Translator) -> None:
    values["weighted"] = not values["_unweighted"]
    if values["_blind"]:
        values["detector"] = None
    if values["_blind"] or values["_unwarned"]:
        values["warning_detector"] = None
    if (method := values.get("_method", "patches")) == "resampling":
        values["feature_share"] = 1.0
    if "_method" in values:
        values["resample"] = method != "subspaces"


def _finish_weighted(values: Values, _: Translator) -> None:
    if values["_stored"] < values["size"]:
        raise ParameterError("-r (storedCount) must be at least -n (memberCount).")
    values["reserve"] = values["_stored"] - values["size"]


_SCALED = "inputs are scaled and the step suits itself to them, so accuracy is mostly higher."
_SGD = (
    Option("l", "lambdaRegularization", "1.0E-4", "penalty"),
    Option(
        *("o", "lossFunction", "HINGE", "loss"),
        choice(HINGE="hinge", LOGLOSS="logistic", SQUAREDLOSS=None),
    ),
    Option("r", "learningRate", "1.0E-4", instead="Leave it out: the step is on another scale."),
)
_RESET = (
    _base("bayes.NaiveBayes"),
    Option("d", "driftDetectionMethod", "DDM", "detector", nested("detector")),
)
_METHODS = {"Random Subspaces": "subspaces", "Resampling (bagging)": "resampling"}

RULES = (
    learner("functions.MajorityClass", "MajorityClass"),
    learner("functions.NoChange", "NoChange"),
    learner("bayes.NaiveBayes", "NaiveBayes"),
    learner(
        "bayes.NaiveBayesMultinomial",
        "MultinomialNaiveBayes",
        [Option("l", "laplaceCorrection", "1.0", "smoothing")],
    ),
    learner("functions.SGD", "SGD", _SGD, note=_SCALED),
    learner("functions.SGDMultiClass", "SGD", _SGD, note=_SCALED),
    learner(
        "functions.Perceptron", "Perceptron", [Option("r", "learningRatio", "1.0")], note=_SCALED
    ),
    learner(
        "lazy.kNN",
        "KNN",
        [
            Option("k", "k", "10", "k"),
            Option("w", "limit", "1000", "window"),
            Option("n", "nearestNeighbourSearch", "LinearNN", note="the search is always exact."),
            Option("m", "median", None),
        ],
    ),
    learner(
        "trees.DecisionStump",
        "DecisionStump",
        [
            Option("g", "gracePeriod", "1000", "grace_period"),
            Option("b", "binarySplits", None),
            Option("c", "splitCriterion", "InfoGainSplitCriterion"),
        ],
    ),
    learner("trees.HoeffdingTree", "HoeffdingTree", _PLAIN_TREE),
    learner("trees.HoeffdingAdaptiveTree", "HoeffdingAdaptiveTree", _PLAIN_TREE),
    learner(
        "trees.EFDT",
        "EFDT",
        [*_PLAIN_TREE, Option("R", "reevaluationPeriod", "2000", "review_period")],
    ),
    learner(
        "trees.HoeffdingOptionTree",
        "HoeffdingOptionTree",
        [
            *(*_TREE, _POOR),
            Option("o", "maxOptionPaths", "5", "max_paths"),
            Option("w", "secondarySplitConfidence", "0.1", "option_confidence"),
            Option("z", "memStrategy", "2"),
            Option("f", "dumpFile", ""),
        ],
    ),
    Rule(
        "forest tree",
        "ARFHoeffdingTree",
        "HoeffdingTree",
        [*_TREE, _STOP, Option("k", "subspaceSizeSize", "2", note="the forest's -m decides.")],
    ),
    Rule("sized tree", "trees.ASHoeffdingTree", "HoeffdingTree", _PLAIN_TREE),
    learner("meta.OzaBag", "OzaBag", _BAG),
    learner("meta.OzaBagAdwin", "OzaBagADWIN", _BAG),
    learner(
        "meta.OzaBagASHT",
        "OzaBagASHT",
        [
            Option("l", "baseLearner", "trees.ASHoeffdingTree", "base", nested("sized tree")),
            Option("s", "ensembleSize", "10", "size"),
            Option("f", "firstClassifierSize", "1", "first_size"),
            Option("u", "useWeight", None, "weighted"),
            Option("e", "resetTrees", None, "_reset"),
        ],
        finish=lambda v, _: v.update(
            base=v["base"].replace(when_full="reset" if v["_reset"] else "prune")
        ),
    ),
    learner(
        "meta.OzaBoost",
        "OzaBoost",
        [*_BAG, Option("p", "pureBoost", None, "_pure")],
        finish=lambda values, _: values.update(resample=not values["_pure"]),
    ),
    learner(
        "meta.LeveragingBag",
        "LeveragingBag",
        [
            *_BAG,
            Option("w", "weightShrink", "6.0", "rate"),
            Option("a", "deltaAdwin", "0.002", "delta"),
            Option("o", "outputCodes", None),
            Option("m", "leveraginBagAlgorithm", "LeveragingBag"),
        ],
    ),
    learner(
        "meta.AdaptiveRandomForest",
        "AdaptiveRandomForest",
        [
            Option(
                *("l", "treeLearner", "ARFHoeffdingTree -g 50 -c 0.01", "base"),
                nested("forest tree"),
            ),
            *_forest("mFeaturesMode", "mFeaturesPerTreeSize", "1.0E-3", "1.0E-2"),
            Option("j", "numberOfJobs", "1", note="a forest uses every core here."),
        ],
        finish=_finish_forest,
    ),
    learner(
        "meta.StreamingRandomPatches",
        "StreamingRandomPatches",
        [
            _base("trees.HoeffdingTree -g 50 -c 0.01"),
            *_forest("subspaceMode", "subspaceSize", "1.0E-5", "1.0E-4"),
            Option(
                *("t", "trainingMethod", "Random Patches", "_method"),
                choice(**_METHODS, **{"Random Patches": "patches"}),
            ),
        ],
        finish=_finish_forest,
    ),
    learner(
        "meta.AccuracyWeightedEnsemble",
        "AccuracyWeightedEnsemble",
        [
            _base("trees.HoeffdingTree -l NB -g 100 -c 0.01", "learner"),
            Option("n", "memberCount", "15.0", "size"),
            Option("r", "storedCount", "30.0", "_stored"),
            Option("c", "chunkSize", "500", "chunk_size"),
            Option("f", "numFolds", "10", "folds"),
        ],
        finish=_finish_weighted,
    ),
    learner(
        "meta.AccuracyUpdatedEnsemble",
        "AccuracyUpdatedEnsemble",
        [
            _base("trees.HoeffdingTree -g 100 -c 0.01", "learner"),
            Option("n", "memberCount", "10", "size"),
            Option("c", "chunkSize", "500", "chunk_size"),
            Option("m", "maxByteSize", "33554432"),
        ],
    ),
    learner(
        "meta.DynamicWeightedMajority",
        "DynamicWeightedMajority",
        [
            _base("bayes.NaiveBayes"),
            Option("p", "period", "50", "period"),
            Option("b", "beta", "0.5", "penalty"),
            Option("t", "theta", "0.01", "threshold"),
            Option("e", "maxExperts", "2147483647", "size"),
        ],
        finish=lambda v, _: v.update(size=1000 if v["size"] == 2**31 - 1 else v["size"]),
        note="there are never more than 1,000 members.",
    ),
    learner(
        "meta.TemporallyAugmentedClassifier",
        "TemporallyAugmented",
        [_base(), Option("n", "numOldLabels", "1", "lags"), Option("d", "labelDelay", None)],
    ),
    learner("drift.DriftDetectionMethodClassifier", "ResetOnDrift", _RESET),
    learner("drift.SingleClassifierDrift", "ResetOnDrift", _RESET),
)
