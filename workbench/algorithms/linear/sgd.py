"""The linear learners."""

from abc import abstractmethod
from typing import ClassVar, Literal

from workbench.algorithms.columns import too_large
from workbench.algorithms.linear.dense import DenseLinearModel
from workbench.algorithms.linear.losses import HINGE, LOGISTIC, SQUARED
from workbench.algorithms.linear.sparse import SparseLinearModel
from workbench.core.component import param
from workbench.core.learner import Learner, Model
from workbench.core.schema import Schema


class Linear(Learner):
    """A learner with a weight per feature and class."""

    wide: ClassVar[bool] = True

    learning_rate: float = param(
        1.0, "Multiplies the step, which suits itself to the data. More follows drift faster.",
        gt=0, le=1_000,
    )  # fmt: skip
    penalty: float = param(0.0001, "How hard the weights are pulled towards 0 (L2).", ge=0, le=1)

    @abstractmethod
    def _loss(self) -> int: ...

    def objection(self, schema: Schema) -> str | None:
        return super().objection(schema) or too_large(type(self).__name__, schema)

    def _build(self, schema: Schema, seed: int) -> Model:
        model = SparseLinearModel if schema.sparse else DenseLinearModel
        return model(schema, self._loss(), self.learning_rate, self.penalty)


class SGD(Linear):
    """A linear support vector machine or logistic regression, by stochastic gradient descent.

    It scales its inputs as they come, and sparse rows stay sparse. With more than two classes,
    the hinge loss is that of Crammer and Singer (2001), and the logistic loss is the softmax's.

    >>> from workbench import Experiment
    >>> result = Experiment(stream="Hyperplane", learners=[SGD(loss="logistic")], rows=5000).run()
    >>> result.learners[0].metrics["accuracy"] > 0.9
    True
    """

    loss: Literal["hinge", "logistic"] = param(
        "hinge", "Hinge seeks a wide margin; logistic gives better probabilities."
    )

    def _loss(self) -> int:
        return HINGE if self.loss == "hinge" else LOGISTIC


class Perceptron(Linear):
    """A single layer of sigmoid units that learns by the delta rule.

    It descends the squared error of its probabilities, as in Bifet, Holmes, Pfahringer and Frank
    (2010), and so gives little heed to rows with a wrong label. It scales its inputs as they come.

    >>> from workbench import Experiment
    >>> result = Experiment(stream="Hyperplane", learners=[Perceptron()], rows=5000).run()
    >>> result.learners[0].metrics["accuracy"] > 0.9
    True
    """

    def _loss(self) -> int:
        return SQUARED
