"""Any of scikit-learn's classifiers as a stream learner."""

import ast
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import field_validator, model_validator

from workbench.algorithms.external import estimators
from workbench.algorithms.external.refitting import Refitted
from workbench.core.component import param
from workbench.core.errors import ParameterError
from workbench.core.learner import MAX_DENSE_FEATURES, Learner, Model
from workbench.core.schema import Schema

if TYPE_CHECKING:
    Classifier = str
else:
    Classifier = Literal[tuple(sorted(estimators.MODULES))]


class ScikitLearn(Learner):
    """Any scikit-learn classifier, updated in small batches or refitted on a window of rows.

    Nominal features are one-hot encoded, and missing values filled with the mean so far. The
    classifier's own parameters may be given directly, or it may be given as an object.

    >>> ScikitLearn("SGDClassifier", alpha=0.001)
    ScikitLearn('SGDClassifier', settings={'alpha': 0.001})
    """

    positional: ClassVar[tuple[str, ...]] = ("classifier",)
    wide: ClassVar[bool] = True

    classifier: Classifier = param(
        "GaussianNB", "The classifier's name in scikit-learn.", editor="long choice"
    )
    fitting: Literal["auto", "partial_fit", "window"] = param(
        "auto", "How it learns; auto takes partial_fit where the classifier has it."
    )
    window: int = param(1_000, "The latest rows that a refit uses.", ge=2, le=1_000_000)
    every: int | None = param(
        None,
        "Rows between updates. By default 20 for partial_fit, or a quarter of the window.",
        ge=1,
        le=1_000_000,
    )
    settings: dict[str, Any] = param(
        {}, "Its own parameters, such as {'max_depth': 5}.", editor="scikit-learn"
    )

    def __init__(self, *args: Any, **values: Any) -> None:
        if len(args) == 1 and "classifier" not in values:
            values["classifier"], args = args[0], ()
        own = {key: values.pop(key) for key in list(values) if key not in type(self).model_fields}
        given = values.get("classifier", "GaussianNB")
        if hasattr(given, "get_params") and not isinstance(given, type):
            values["classifier"], inner = estimators.spelled_out(given)
            own = {**inner, **own}
        elif isinstance(given, str) and given not in estimators.MODULES:
            estimators.classifier_class(given)  # raises, naming the nearest
        if own and isinstance(settings := values.get("settings", {}), dict):
            values["settings"] = {**own, **settings}
        super().__init__(*args, **values)

    @classmethod
    def title(cls) -> str:
        return "scikit-learn"

    @field_validator("settings")
    @classmethod
    def _plain_values(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """Only what a spec can hold, so that a saved experiment runs the same classifier."""
        plain = {}
        for key, value in sorted(settings.items()):
            value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
            try:
                plain[key] = ast.literal_eval(repr(value))
            except ValueError, SyntaxError:
                raise ValueError(
                    f"{key} must be a finite number, text, True, False, None or a list of them."
                ) from None
        return plain

    @model_validator(mode="after")
    def _known_to_scikit_learn(self) -> Self:
        # Importing scikit-learn takes a second, which a bare name in a picker must not cost.
        if self.settings or self.fitting == "partial_fit":
            estimator = estimators.make(self.classifier, self.settings)
            if self.fitting == "partial_fit" and not hasattr(estimator, "partial_fit"):
                raise ParameterError(
                    f"{self.classifier} has no partial_fit. Use fitting='window'.", "fitting"
                )
        return self

    def objection(self, schema: Schema) -> str | None:
        needed = estimators.WRAPPERS.get(self.classifier)
        if needed and not self.settings.get(needed):
            example = "['GaussianNB', 'LogisticRegression']" if needed == "estimators" else "'SVC'"
            return f"{self.classifier} is made of other classifiers. Give it {needed}={example}."
        if self.classifier == "CategoricalNB" and not schema.cardinalities.all():
            return "CategoricalNB needs every feature to be nominal. Use GaussianNB or NaiveBayes."
        if schema.sparse and schema.n_features > MAX_DENSE_FEATURES:
            estimator = estimators.make(self.classifier, self.settings)
            if not estimator.__sklearn_tags__().input_tags.sparse:
                return f"{self.classifier} cannot read sparse rows. Use SGDClassifier or LinearSVC."
        return super().objection(schema)

    def _build(self, schema: Schema, seed: int) -> Model:
        estimator = estimators.make(self.classifier, self.settings, seed)
        if self.fitting != "window" and hasattr(estimator, "partial_fit"):
            return Refitted(schema, estimator, None, self.every or 20)
        return Refitted(schema, estimator, self.window, self.every or max(1, self.window // 4))
