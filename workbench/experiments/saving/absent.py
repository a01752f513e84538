"""Stand-ins for components that a saved file names and this program cannot build."""

from collections.abc import Iterator
from typing import Any

from workbench.core.component import Component
from workbench.core.detector import Detector, Monitor
from workbench.core.errors import WorkbenchError
from workbench.core.learner import Learner, Model
from workbench.core.schema import Schema
from workbench.core.spec import parse
from workbench.core.stream import Reader, Stream
from workbench.evaluation.evaluator import Bench, Evaluator
from workbench.evaluation.scorer import Horizon


class Absent(Component):
    """Keeps the spec, so results can be shown and saved again, and refuses to run."""

    spec: str
    reason: str

    def objection(self, schema: Schema) -> str | None:
        return str(self.refusal())

    def refusal(self) -> WorkbenchError:
        return WorkbenchError(f"{self.spec} cannot run here. {self.reason}")

    def __repr__(self) -> str:
        return self.spec

    __str__ = __repr__


class _AbsentStream(Absent, Stream):
    """A stream that is not available here."""

    def open(self, seed: int = 1) -> Reader:
        raise self.refusal()


class _AbsentLearner(Absent, Learner):
    """A learner that is not available here."""

    def _build(self, schema: Schema, seed: int) -> Model:
        raise self.refusal()


class _AbsentDetector(Absent, Detector):
    """A detector that is not available here."""

    def build(self) -> Monitor:
        raise self.refusal()


class _AbsentEvaluator(Absent, Evaluator):
    """An evaluator that is not available here."""

    def horizon(self) -> Horizon:
        raise self.refusal()

    def evaluate(self, bench: Bench) -> Iterator[None]:
        raise self.refusal()


_BY_KIND: dict[str, type[Absent]] = {
    cls.kind: cls for cls in (_AbsentStream, _AbsentLearner, _AbsentDetector, _AbsentEvaluator)
}


def parse_or_absent(spec: str, kind: str) -> Any:
    try:
        return parse(spec, kind)
    except WorkbenchError as error:
        return _BY_KIND[kind](spec=spec, reason=str(error))
