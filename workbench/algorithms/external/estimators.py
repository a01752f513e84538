"""scikit-learn's classifiers, made from a name and plain values. No other code can be named."""

import ast
import difflib
import inspect
import re
from functools import cache
from importlib import import_module
from typing import Any

from workbench.core import clock
from workbench.core.errors import ParameterError

# Listed here because asking scikit-learn takes seconds, and a picker needs only the names.
_BY_MODULE = {
    "calibration": "CalibratedClassifierCV",
    "discriminant_analysis": "LinearDiscriminantAnalysis QuadraticDiscriminantAnalysis",
    "dummy": "DummyClassifier",
    "ensemble": "AdaBoostClassifier BaggingClassifier ExtraTreesClassifier VotingClassifier "
    "GradientBoostingClassifier HistGradientBoostingClassifier RandomForestClassifier "
    "StackingClassifier",
    "gaussian_process": "GaussianProcessClassifier",
    "linear_model": "LogisticRegression LogisticRegressionCV PassiveAggressiveClassifier "
    "Perceptron RidgeClassifier RidgeClassifierCV SGDClassifier",
    "model_selection": "FixedThresholdClassifier TunedThresholdClassifierCV",
    "multiclass": "OneVsOneClassifier OneVsRestClassifier OutputCodeClassifier",
    "naive_bayes": "BernoulliNB CategoricalNB ComplementNB GaussianNB MultinomialNB",
    "neighbors": "KNeighborsClassifier NearestCentroid RadiusNeighborsClassifier",
    "neural_network": "MLPClassifier",
    "semi_supervised": "LabelPropagation LabelSpreading SelfTrainingClassifier",
    "svm": "LinearSVC NuSVC SVC",
    "tree": "DecisionTreeClassifier ExtraTreeClassifier",
}
MODULES = {name: module for module, names in _BY_MODULE.items() for name in names.split()}
WRAPPERS = {  # those that cannot do without an inner classifier, and the parameter for it
    **dict.fromkeys(("StackingClassifier", "VotingClassifier"), "estimators"),
    **dict.fromkeys(_BY_MODULE["multiclass"].split(), "estimator"),
    **dict.fromkeys(_BY_MODULE["model_selection"].split(), "estimator"),
    "SelfTrainingClassifier": "estimator",
}
_NESTED = ("estimator", "final_estimator", "estimators")
_EXAMPLE = "'DecisionTreeClassifier(max_depth=3)'"


@cache
def classifier_class(name: str) -> Any:
    with clock.uncounted():
        module = import_module(f"sklearn.{MODULES[name]}") if name in MODULES else None
    if not hasattr(module, name):
        near = difflib.get_close_matches(name, MODULES, n=1)
        hint = f" Did you mean {near[0]}?" if near and near != [name] else ""
        raise ParameterError(f"scikit-learn has no classifier named {name}.{hint}", "classifier")
    return getattr(module, name)


@cache
def defaults(name: str) -> dict[str, Any]:
    """A classifier's parameters with their defaults; None where it has none."""
    signature = inspect.signature(classifier_class(name)).parameters
    return {key: None if p.default is p.empty else p.default for key, p in signature.items()}


def explanation(name: str, parameter: str) -> str:
    """The allowed values and the first paragraph of help, from scikit-learn's own docstring."""
    text = inspect.getdoc(classifier_class(name)) or ""
    found = re.search(rf"^{re.escape(parameter)} ?: (.*)\n((?: +\S.*\n)*)", text, re.MULTILINE)
    return "\n".join(" ".join(part.split()) for part in found.groups()) if found else ""


def make(name: str, settings: dict[str, Any], seed: int = 0) -> Any:
    """A new classifier with checked settings. One inside another is text, as in a spec."""
    known = defaults(name)
    values = dict.fromkeys(key for key in _NESTED if key in known)
    if "random_state" in known:
        values["random_state"] = seed % 2**32
    if "outlier_label" in known:  # by default, a row without neighbours would end the run
        values["outlier_label"] = "most_frequent"
    for key, value in settings.items():
        if key not in known:
            near = difflib.get_close_matches(key, known, n=1)
            hint = f"Did you mean {near[0]}?" if near else f"It takes: {', '.join(known)}."
            raise ParameterError(f"{name} has no parameter {key}. {hint}", "settings")
        if key == "estimators" and isinstance(value, list | tuple):
            value = [(f"member{k}", _nested(text, seed)) for k, text in enumerate(value)]
        elif key in _NESTED and value is not None:
            value = _nested(value, seed)
        if value is not None or key != "random_state":
            values[key] = value
    estimator = classifier_class(name)(**values)
    if name == "DummyClassifier" and estimator.strategy == "stratified":
        raise ParameterError(
            "The stratified strategy does not give repeatable results.", "settings"
        )
    try:
        if hasattr(estimator, "_parameter_constraints"):
            estimator._validate_params()  # otherwise it would only complain when first fitted
    except (ValueError, TypeError) as error:
        raise ParameterError(str(error), "settings") from None
    return estimator


def _nested(text: Any, seed: int) -> Any:
    try:
        node = ast.parse(text.strip(), mode="eval").body
        call = node if isinstance(node, ast.Call) else ast.Call(node, [], [])
        settings = {str(word.arg): ast.literal_eval(word.value) for word in call.keywords}
    except AttributeError, SyntaxError, ValueError, TypeError, RecursionError, MemoryError:
        call = None
    if call is None or call.args or not isinstance(call.func, ast.Name):
        raise ParameterError(f"Give an inner classifier as text, such as {_EXAMPLE}.", "settings")
    return make(call.func.id, settings, seed)


def spelled_out(estimator: Any) -> tuple[str, dict[str, Any]]:
    """The name and the changed settings of a classifier object, as `make` takes them."""
    name = type(estimator).__name__
    if name not in MODULES or type(estimator) is not classifier_class(name):
        raise ParameterError(
            f"ScikitLearn: {name} is not one of scikit-learn's classifiers. Wrap it in a "
            "RowLearner, or for a pipeline, use Pipeline(filters=[...], base=...).",
            "classifier",
        )
    settings = {}
    for key, value in estimator.get_params(deep=False).items():
        if key == "estimators":
            settings[key] = tuple(_text(member) for _, member in value)
        elif repr(value) != repr(defaults(name).get(key)):
            settings[key] = _text(value) if key in _NESTED else value
    return name, settings


def _text(estimator: Any) -> Any:
    name, settings = spelled_out(estimator)
    return f"{name}({', '.join(f'{key}={value!r}' for key, value in settings.items())})"
