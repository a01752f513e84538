"""The data-reduction study in the window: its menu entry, and its page beside the plots."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject

from workbench.core.errors import ParameterError
from workbench.experiments.experiment import Experiment
from workbench.ui.actions import action
from workbench.ui.background import Background
from workbench.ui.theme import themes

if TYPE_CHECKING:
    from workbench.ui.plots.trade_off import TradeOffView
    from workbench.ui.window import Window

PAGE = "Trade-off"


class Study(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._live = window, window.live
        self._background = Background(self)
        self.page: TradeOffView | None = None
        self.action = action(self, "Data-reduction st&udy", self.start, "Ctrl+Shift+U")
        window.menus.run.addSeparator()
        window.menus.run.addAction(self.action)
        self._live.session.started.connect(self._began)
        for signal in (
            *(self._live.session.changed, self._live.session.moment_changed),
            *(self._live.stage.changed, themes().changed),
        ):
            signal.connect(self._refresh)

    def start(self) -> None:
        """Study the chosen stream. An evaluator for finite data stays, with its rows."""
        from workbench.experiments.study import reduction_study

        setup, before = self._live.setup, None
        try:
            stream = setup.stream.value()
        except ParameterError as fault:
            self._window.banner.alert(str(fault))
            return
        kept: dict[str, Any] = {}
        with suppress(ParameterError):
            before = setup.experiment()
            kept = {"seed": before.seed}
            if not before.evaluator.ordered:
                kept |= {"evaluator": before.evaluator, "rows": before.rows}
        self._background.submit(
            partial(reduction_study, stream, **kept),
            partial(self._run, before),
            self._window.banner.alert,
        )

    def _run(self, before: Experiment | None, study: Experiment) -> None:
        self._window.show_experiment(study)
        self._live.start()
        self._live.session.set_learner(len(study.learners) - 1)  # the first reduces nothing
        if before and before != study:
            self._window.banner.tell(
                f"Setup now holds the study: {len(study.learners)} ways to reduce this data.",
                ("Restore my set-up", partial(self._window.show_experiment, before)),
            )

    def _began(self) -> None:
        result, stage, studied = self._live.session.result, self._live.stage, False
        if result and not result.experiment.evaluator.ordered:
            from workbench.experiments.study import pipeline_names

            studied = pipeline_names(result.experiment.learners) is not None
        if studied and self.page is None:
            from workbench.ui.plots.trade_off import TradeOffView

            self.page = TradeOffView(self._live.session)
            self._live.add_page(PAGE, self.page)
        if self.page:
            stage.buttons[PAGE].setVisible(studied)
        if studied:
            stage.choose(PAGE)
            self._live.inspector.choose("Prototypes")

    def _refresh(self) -> None:
        if self.page and self._live.stage.current == PAGE:
            self.page.refresh()
