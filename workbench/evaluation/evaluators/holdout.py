"""Periodic holdout evaluation."""

from collections.abc import Iterator
from typing import ClassVar

from workbench.core.component import param
from workbench.evaluation.evaluator import Bench, Evaluator, test, train
from workbench.evaluation.scorer import Horizon


class Holdout(Evaluator):
    """Learns for a period, tests on the next rows without learning them, and repeats.

    Each test takes fresh rows from the stream, so it measures the present concept.
    """

    withholds: ClassVar[str] = "rows"

    period: int = param(4_000, "Rows to learn from between tests.", ge=1, le=10**12)
    test_rows: int = param(1_000, "Rows held out for each test.", ge=1, le=1_000_000)

    def horizon(self) -> Horizon:
        return Horizon(self.test_rows, spacing=self.period + self.test_rows)

    def evaluate(self, bench: Bench) -> Iterator[None]:
        while True:
            for rows, work in ((self.period, train), (self.test_rows, test)):
                end = bench.rows + rows
                for block in bench.blocks(rows):
                    bench.each(work, block)
                    yield
                if bench.rows < end:
                    return
