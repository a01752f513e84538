"""The learners' accuracy against their cost."""

from workbench.core.schema import Schema
from workbench.experiments.result import Result
from workbench.ui.live.session import Session
from workbench.ui.panels.base import Moment, Panel
from workbench.ui.widgets import column


class TradeOffPanel(Panel):
    title = "Trade-off"
    order = 72

    def __init__(self, session: Session) -> None:
        from workbench.ui.plots.trade_off import TradeOffView

        super().__init__(session)
        self.view = TradeOffView(session)
        column(self.view, on=self)

    @classmethod
    def fits(cls, result: Result, schema: Schema) -> bool:
        return sum("reduction_rate" in learner.metrics for learner in result.learners) > 1

    def display(self, moment: Moment) -> None:
        self.view.refresh()
