"""The card under the matrix: curves, ranks, tests and costs."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from workbench.experiments.grid import charts, sheets
from workbench.experiments.grid.analysis import Analysis
from workbench.ui.background import Background
from workbench.ui.compare.plots import AgainstTime, Curves, Diagram
from workbench.ui.table import TextTable
from workbench.ui.theme import theme, themes
from workbench.ui.widgets import Tabs, chooser, column, label, offer, row

_NOTHING_YET = "Press Run. Results appear here as the cells finish."
_ALL_STREAMS = "All streams"

Show = Callable[[], object]


class Findings(QFrame):
    """Each page is worked out off the GUI thread, and only while it is the one in view."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.analysis: Analysis | None = None
        self.curves, self.costs, self.diagram = Curves(), AgainstTime(), Diagram()
        self.ranks = TextTable("Ranks")
        self.pairs = TextTable("Pairwise tests", text_columns=2, widest=36)
        self.verdicts = [label(role="muted", wrap=True) for _ in range(2)]
        self.stream = chooser("Stream")
        self.stream.setMinimumContentsLength(18)
        self.tabs = Tabs()
        self._makers: dict[str, Callable[[Analysis, int, bool], Show | str]] = {}
        for title, maker, *parts in (
            ("Curves", self._curves, self.curves),
            ("Ranks", self._ranks, self.ranks),
            ("Critical difference", self._diagram, self.diagram, self.verdicts[0]),
            ("Pairs", self._pairs, self.pairs, self.verdicts[1]),
            ("Against time", self._costs, self.costs),
        ):
            page = QWidget()
            column(*parts, on=page, margin=4).setStretch(0, 1)
            self.tabs.add(title, page)
            self._makers[title] = maker
        self.message = label(_NOTHING_YET, "muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(24)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.message)
        self._stack.addWidget(self.tabs)
        header = row(self.tabs.bar, None, self.stream)
        column(header, self._stack, on=self, margin=6, gap=2).setStretch(1, 1)
        self.background = Background(self, deliver_stale=True)
        for signal in (self.tabs.changed, self.stream.currentIndexChanged, themes().changed):
            signal.connect(self._refresh)
        self._refresh()

    def display(self, analysis: Analysis | None) -> None:
        self.analysis = analysis
        self._refresh()

    def choose_stream(self, name: str) -> None:
        if self.stream.currentText() != _ALL_STREAMS:
            self.stream.setCurrentText(name)

    def _refresh(self) -> None:
        analysis, page = self.analysis, self.tabs.current
        self.stream.setVisible(analysis is not None and page in ("Curves", "Against time"))
        if analysis is None:
            self.background.cancel()
            self._show(_NOTHING_YET)
            return
        names = [stream.label for stream in analysis.comparison.streams]
        offer(self.stream, names + [_ALL_STREAMS] * (page != "Curves"))
        stream = self.stream.currentIndex()
        work = partial(self._makers[page], analysis, stream, stream == len(names))
        self.background.submit(work, self._show, self._show)

    def _show(self, outcome: Show | str) -> None:
        if isinstance(outcome, str):
            self.message.setText(outcome)
        else:
            outcome()
        self._stack.setCurrentWidget(self.message if isinstance(outcome, str) else self.tabs)

    # These run off the GUI thread. They return what to call on it, or why there is nothing to show.

    def _curves(self, analysis: Analysis, stream: int, _: bool) -> Show | str:
        comparison, bands = analysis.comparison, analysis.curves(stream, points=400)
        if not bands:
            known = analysis.count[stream].any()
            return (
                f"{analysis.metric.title} has no curve." if known else "No result on this stream."
            )
        cell = next(c for c in comparison.cells if c.stream == stream and c.state == "finished")
        sample = comparison.result(cell)
        return partial(self.curves.display, analysis.key, _labels(analysis), bands, sample)

    def _ranks(self, analysis: Analysis, *_: Any) -> Show:
        sheet = sheets.ranks(analysis)
        return partial(self.ranks.fill, sheet.header, sheet.rows)

    def _diagram(self, analysis: Analysis, *_: Any) -> Show | str:
        words = " ".join(v for v in analysis.tests.verdicts if "Wilcoxon" not in v)
        if analysis.tests.friedman is None:
            return words

        def show() -> None:
            drawing = charts.critical_difference(
                analysis, theme().text, lambda learner: theme().colour(learner).name()
            )
            self.diagram.display(drawing or "")
            self.verdicts[0].setText(f"{words} A bar joins learners that are not told apart.")

        return show

    def _pairs(self, analysis: Analysis, *_: Any) -> Show | str:
        sheet = sheets.pairs(analysis)
        words = " ".join(v for v in analysis.tests.verdicts if "Friedman" not in v)

        def show() -> None:
            self.pairs.fill(sheet.header, sheet.rows)
            self.verdicts[1].setText(f"{sheet.title}. {words}")

        return show if sheet.rows else words

    def _costs(self, analysis: Analysis, stream: int, everywhere: bool) -> Show | str:
        points = analysis.against_time(None if everywhere else stream)
        show = partial(self.costs.display, analysis.key, _labels(analysis), points)
        return show if points else "No result here yet."


def _labels(analysis: Analysis) -> list[str]:
    return [learner.label for learner in analysis.comparison.learners]
