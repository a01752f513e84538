"""Each learner's counterpart in MOA and in River, with the same settings."""

from typing import Any

# MOA's command-line form. Its linear models do not scale their inputs, as ours do.
MOA = {
    "NaiveBayes": "bayes.NaiveBayes",
    "MultinomialNaiveBayes": "bayes.NaiveBayesMultinomial",
    "SGD": "functions.SGD",
    "Perceptron": "functions.Perceptron",
    "KNN": "lazy.kNN",
    "DecisionStump": "trees.DecisionStump",
    "HoeffdingTree": "trees.HoeffdingTree",
    "HoeffdingAdaptiveTree": "trees.HoeffdingAdaptiveTree",
    "EFDT": "trees.EFDT",
    "HoeffdingOptionTree": "trees.HoeffdingOptionTree",
    "ResetOnDrift": "drift.DriftDetectionMethodClassifier",
    "TemporallyAugmented": "meta.TemporallyAugmentedClassifier",
    "OzaBag": "meta.OzaBag",
    "OzaBoost": "meta.OzaBoost",
    "OzaBagADWIN": "meta.OzaBagAdwin",
    "OzaBagASHT": "meta.OzaBagASHT",
    "LeveragingBag": "meta.LeveragingBag",
    "AdaptiveRandomForest": "meta.AdaptiveRandomForest -s 10",
    "StreamingRandomPatches": "meta.StreamingRandomPatches -s 10",
    "AccuracyWeightedEnsemble": "meta.AccuracyWeightedEnsemble -n 10",
    "AccuracyUpdatedEnsemble": "meta.AccuracyUpdatedEnsemble",
    "DynamicWeightedMajority": "meta.DynamicWeightedMajority -e 10",
}
# MOA's SGD knows two classes only.
MOA_MANY_CLASSES = {"SGD": "functions.SGDMultiClass"}


def river_model(name: str, nominal: list[int], classes: int) -> Any:
    """River's counterpart of a learner, or None if it has none."""
    from river import (
        drift,
        ensemble,
        forest,
        linear_model,
        multiclass,
        naive_bayes,
        neighbors,
        optim,
        preprocessing,
        tree,
    )

    def linear(model: Any) -> Any:
        any_classes = model if classes == 2 else multiclass.OneVsRestClassifier(model)
        return preprocessing.StandardScaler() | any_classes

    plain = tree.HoeffdingTreeClassifier(nominal_attributes=nominal)
    eager = tree.HoeffdingTreeClassifier(grace_period=50, delta=0.01, nominal_attributes=nominal)
    models = {
        "NaiveBayes": naive_bayes.GaussianNB(),
        "MultinomialNaiveBayes": naive_bayes.MultinomialNB(),
        "SGD": linear(linear_model.LogisticRegression(loss=optim.losses.Hinge())),
        "Perceptron": linear(linear_model.Perceptron()),
        "KNN": neighbors.KNNClassifier(10, neighbors.LazySearch(window_size=1000)),
        "HoeffdingTree": plain,
        "HoeffdingAdaptiveTree": tree.HoeffdingAdaptiveTreeClassifier(
            nominal_attributes=nominal, seed=1
        ),
        "EFDT": tree.ExtremelyFastDecisionTreeClassifier(
            min_samples_reevaluate=2000, nominal_attributes=nominal
        ),
        "ResetOnDrift": drift.DriftRetrainingClassifier(naive_bayes.GaussianNB()),
        "OzaBag": ensemble.BaggingClassifier(plain, 10, seed=1),
        "OzaBoost": ensemble.AdaBoostClassifier(plain, 10, seed=1),
        "OzaBagADWIN": ensemble.ADWINBaggingClassifier(plain, 10, seed=1),
        "LeveragingBag": ensemble.LeveragingBaggingClassifier(plain, 10, seed=1),
        "AdaptiveRandomForest": forest.ARFClassifier(
            10, max_features=0.6, nominal_attributes=nominal, seed=1
        ),
        "StreamingRandomPatches": ensemble.SRPClassifier(eager, 10, seed=1),
    }
    return models.get(name)
