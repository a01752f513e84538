"""Any learner, started afresh when a detector fires: Gama, Medas, Castillo and Rodrigues (2004)."""

from functools import partial
from typing import Any, ClassVar

from workbench.algorithms.bayes.naive_bayes import NaiveBayes
from workbench.algorithms.drift.ddm import DDM
from workbench.algorithms.ensembles.guarded import Guarded
from workbench.algorithms.ensembles.members import Wrapper, masked
from workbench.core.arrays import Floats
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.detector import Detector
from workbench.core.learner import Event, Learner, Model
from workbench.core.schema import Schema


class ResetOnDrift(Wrapper):
    """Replaces its model when a detector finds that the errors have risen.

    While the detector warns, a second model learns in the background, so that the replacement
    does not start from nothing (Gama, Medas, Castillo and Rodrigues, 2004).

    >>> from workbench import Experiment
    >>> result = Experiment(stream="Hyperplane", learners=[ResetOnDrift()], rows=50_000).run()
    >>> "reset" in {event.kind for event in result.learners[0].events}
    True
    """

    multi_label: ClassVar[bool] = True

    base: Learner = param(NaiveBayes(), "The learner to reset.")
    detector: Detector = param(DDM(), "What watches its errors.")

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Resetting(schema, Guarded(partial(self.base.build, schema), seed, self.detector))


class _Resetting(Model):
    def __init__(self, schema: Schema, member: Guarded) -> None:
        super().__init__(schema)
        self.member = member

    def predict(self, block: Block) -> Floats:
        return self.member.model.predict(block)

    def test_then_train(self, block: Block) -> Floats:
        outputs, warnings, resets = self.member.run(masked(block))
        if warnings or resets:
            events = [Event(row, "warning") for row in block.ids[warnings].tolist()]
            self.events += sorted(events + [Event(r, "reset") for r in block.ids[resets].tolist()])
        return outputs

    def counters(self) -> dict[str, float]:
        return {"resets": self.member.resets}

    def describe(self) -> list[Any]:
        return self.member.model.describe()
