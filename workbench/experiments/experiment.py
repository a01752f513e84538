"""An experiment: everything needed to get the same numbers again."""

import warnings
from typing import TYPE_CHECKING

from workbench.algorithms.drift.adwin import ADWIN
from workbench.core.component import Component, param
from workbench.core.detector import Detector
from workbench.core.learner import Learner
from workbench.core.schema import Schema
from workbench.core.stream import ENDLESS_ROWS, Stream
from workbench.evaluation.drift_score import TOLERANCE
from workbench.evaluation.evaluator import Evaluator
from workbench.evaluation.evaluators.prequential import Prequential

if TYPE_CHECKING:
    from workbench.experiments.result import Result


class Experiment(Component):
    """A stream, the learners that share its rows, and how they are evaluated and watched.

    >>> result = Experiment(stream="Hyperplane", learners=["NaiveBayes"], rows=5000).run()
    >>> result.learners[0].metrics["accuracy"] > 0.85
    True
    """

    stream: Stream = param(..., "Where the rows come from.")
    learners: tuple[Learner, ...] = param(..., "What learns from them.", min_length=1)
    evaluator: Evaluator = param(Prequential(), "Which rows are tested and which are learned.")
    detector: Detector | tuple[Detector, ...] | None = param(
        ADWIN(), "What watches each learner's errors: one detector, several, or none."
    )
    rows: int | None = param(
        None, f"Rows to use. By default a whole file, or {ENDLESS_ROWS:,} generated rows.", ge=1
    )
    seed: int = param(1, "Decides every random choice.", ge=0, lt=2**63)
    tolerance: int = param(
        TOLERANCE, "Rows after a true drift within which an alarm has found it.", ge=0, rare=True
    )

    @property
    def detectors(self) -> tuple[Detector, ...]:
        return (self.detector,) if isinstance(self.detector, Detector) else self.detector or ()

    def objection(self, schema: Schema) -> str | None:
        reasons = (part.objection(schema) for part in (self.evaluator, *self.learners))
        return next(filter(None, reasons), None)

    def run(self) -> Result:
        """Run to the end in this thread.

        A learner that fails gives a warning and keeps its `error`, while the others go on. If the
        stream breaks or every learner fails, `RunError` is raised with the `result` so far.
        """
        from workbench.experiments.run import Run, RunError

        result = Run(self).drive()
        if result.error:
            raise RunError(result.error, result)
        for learner in result.learners:
            if learner.error:
                warnings.warn(learner.error, RuntimeWarning, stacklevel=2)
        return result
