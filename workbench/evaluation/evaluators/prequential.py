"""Test-then-train evaluation."""

from collections.abc import Iterator

from workbench.core.component import param
from workbench.evaluation.evaluator import Bench, Evaluator, test_then_train, train
from workbench.evaluation.scorer import Horizon


class Windowed(Evaluator):
    """An evaluator whose curves show a sliding window or fading mean."""

    window: int = param(1_000, "Rows behind each point of a curve.", ge=1, le=1_000_000)
    fading: float | None = param(
        None,
        "Instead of a window, fade older rows by this factor per row, such as 0.999. "
        "With 1, curves show the whole run so far.",
        ge=0.5,
        le=1,
    )

    def horizon(self) -> Horizon:
        return Horizon(self.window, self.fading)


class Prequential(Windowed):
    """Tests on each row, then learns from it."""

    pretrain: int = param(0, "Rows to learn from before scoring starts.", ge=0, rare=True)

    def evaluate(self, bench: Bench) -> Iterator[None]:
        for block in bench.blocks(self.pretrain):
            bench.each(train, block)
            yield
        for block in bench.blocks():
            bench.each(test_then_train, block)
            yield
