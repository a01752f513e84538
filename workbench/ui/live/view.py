"""The Live view: Setup, the plots, the tables and the inspector around one session."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from workbench.core.errors import ParameterError
from workbench.experiments.result import NO_SCORES
from workbench.ui.live.inspector import Inspector
from workbench.ui.live.results import Results
from workbench.ui.live.session import Session
from workbench.ui.live.setup import Setup
from workbench.ui.live.transport import Transport
from workbench.ui.plots.charts import Charts
from workbench.ui.theme import theme, themes
from workbench.ui.widgets import Banner, Tabs, column, frame, row


class LiveView(QWidget):
    def __init__(self, banner: Banner) -> None:
        super().__init__()
        self._banner = banner
        self._reported: list[str] = []
        self._fitted = 0  # the table's height, unless the user has chosen another
        self.session = Session(self)
        self.setup = Setup()
        self.transport = Transport(self.session, self.start)
        self.charts = Charts()
        self.results = Results(self.session)
        self.inspector = Inspector(self.session)
        self.stage = Tabs()  # the middle: the plots, and pages that others add
        self.stage.add("Plots", self.charts)
        self.stage.bar.hide()
        card = self.stage_card = frame("card")
        self._above_stage = row(None)
        column(self._above_stage, self.stage, on=card, margin=8, gap=0)
        self.stage.changed.connect(self._place_tabs)
        self._place_tabs(self.stage.current)
        self.rows = splitter(Qt.Orientation.Vertical, {card: 520, self.results: 135}, card)
        parts: dict[QWidget, int] = {self.setup: 290, self.rows: 640, self.inspector: 330}
        self.columns = splitter(Qt.Orientation.Horizontal, parts, self.rows)
        self.page = column(self.transport, self.columns, on=self, gap=8)
        self.page.setStretchFactor(self.columns, 1)
        self.session.started.connect(self._began)
        self.session.changed.connect(self._show_result)
        self.session.moment_changed.connect(lambda: self.charts.set_cursor(self.session.cursor))
        self.charts.pointed.connect(self.session.set_cursor)
        themes().changed.connect(self._show_result)
        themes().changed.connect(self._make_room)
        self.results.tabs.changed.connect(self._make_room)

    def _place_tabs(self, page: str) -> None:
        """Beside the legend on the plots' page, where a line of their own would cost too much."""
        hidden = self.stage.bar.isHidden()
        line = self.charts.top_line if page == "Plots" else self._above_stage
        line.addWidget(self.stage.bar, alignment=Qt.AlignmentFlag.AlignTop)
        self.stage.bar.setHidden(hidden)

    def _make_room(self) -> None:
        """Widen the columns for the type size, and fit the table to its rows."""
        self.setup.setMinimumWidth(int(250 * theme().scale))
        self.inspector.setMinimumWidth(int(300 * theme().scale))
        if result := self.session.result:
            plots, table = self.rows.sizes()
            wanted = self.results.height_for(result.experiment)
            wanted = min(wanted, int(0.36 * (plots + table)))
            if wanted > table or table == self._fitted:
                self.rows.setSizes([plots + table - wanted, wanted])
                self._fitted = wanted

    def add_page(self, title: str, page: QWidget | Callable[[], QWidget]) -> None:
        """Put a page beside the plots. A new run brings the plots back."""
        self.stage.add(title, page)
        self.stage.bar.show()

    def start(self, pause_at: int | None = None) -> None:
        """Run the present set-up, or say what is wrong with it."""
        try:
            experiment = self.setup.experiment()
        except ParameterError as fault:
            self._banner.alert(str(fault))
            return
        self._banner.hide()
        self.session.start(experiment, self.setup.colours, pause_at)

    def _began(self) -> None:
        self._reported = []
        if self.stage.current != "Plots":  # the focus would pass to a plot's list of metrics
            self.transport.run_button.setFocus()
        self.stage.choose("Plots")
        self.charts.show_all()
        self._make_room()

    def _show_result(self) -> None:
        session, result = self.session, self.session.result
        self.charts.metrics[0].hint = _hint(session)
        overlays = [run for run in session.earlier if run.number in session.overlaid]
        self.charts.display(session.shown, overlays)
        if result:
            errors = [result.error, *(learner.error for learner in result.learners)]
            messages = list(dict.fromkeys(filter(None, errors)))
            if messages != self._reported:
                self._reported = messages
                self._banner.alert("\n".join(messages))


def _hint(session: Session) -> str:
    if session.run:
        return "Getting ready. A learner's first use takes a few seconds, while it compiles."
    if session.result and session.result.status == "finished":
        return NO_SCORES
    return "Press Run to start."


def splitter(way: Qt.Orientation, sizes: dict[QWidget, int], grows: QWidget) -> QSplitter:
    made = QSplitter(way, childrenCollapsible=False, handleWidth=8)
    for index, part in enumerate(sizes):
        made.addWidget(part)
        made.setStretchFactor(index, int(part is grows))
    made.setSizes(list(sizes.values()))
    return made
