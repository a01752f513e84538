"""The card with the matrix, its figure, and what can be done with the chosen cell."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from workbench.evaluation.metrics import format_value, metric
from workbench.experiments.grid.comparison import Cell, Comparison
from workbench.ui.compare.matrix import Matrix
from workbench.ui.compare.session import GridSession
from workbench.ui.widgets import (
    Remark,
    chooser,
    column,
    fit_title,
    offer,
    restyle,
    row,
    tip,
    tool_button,
)


class Board(QFrame):
    open_asked = Signal()
    retry_asked = Signal()

    def __init__(self, session: GridSession) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._session = session
        self.preview: Comparison | None = None  # the set-up's cells, until there are real ones
        self.figure = chooser("Figure to compare")
        self.figure.setProperty("role", "heading")
        self.figure.activated.connect(lambda index: session.choose_metric(session.metrics[index]))
        self.note, self.about = Remark(), Remark()
        self.matrix = Matrix()
        self.matrix.chosen.connect(self._describe)
        self.matrix.opened.connect(self.open_asked)
        self.open = tool_button(self.open_asked.emit, "Open in Live", role="link")
        self.retry = tool_button(self.retry_asked.emit, "Retry", role="link")
        self.cancel = tool_button(self._cancel, "Cancel", role="link")
        header, footer = row(self.figure, self.note), row(self.about, self.cancel, self.retry)
        footer.addWidget(self.open)
        footer.setContentsMargins(7, 0, 0, 0)
        header.setStretch(1, 1)
        footer.setStretch(0, 1)
        column(header, self.matrix, footer, on=self, margin=6, gap=2).setStretch(1, 1)
        session.changed.connect(self.refresh)

    @property
    def cell(self) -> Cell | None:
        shown, position = self.matrix.source.comparison, self.matrix.position
        return shown.cells[position] if shown and position is not None else None

    def refresh(self) -> None:
        session, analysis = self._session, self._session.analysis
        if comparison := session.comparison or self.preview:
            self.matrix.display(comparison, session.sheet)
        offer(self.figure, [metric(key).title for key in session.metrics] or ["Cells"])
        self.figure.setEnabled(analysis is not None)
        if analysis:
            self.figure.setCurrentIndex(session.metrics.index(analysis.key))
            unit = "In percent. " * (analysis.metric.unit == "fraction")
            self.note.setText(f"{unit}Mean ± standard deviation over seeds, with the best in bold.")
        else:
            self.note.setText("Each bar is one run: a learner on a stream, with one seed.")
        fit_title(self.figure)
        self._describe()

    def _describe(self) -> None:
        session, cell, shown = self._session, self.cell, self.matrix.source.comparison
        state = cell.state if cell and session.comparison else ""
        self.cancel.setVisible(session.run is not None and state in ("waiting", "running"))
        self.retry.setVisible(state in ("failed", "cancelled"))
        if not (cell and shown):
            return
        outcome = cell.error or state
        if state == "finished" and (analysis := session.analysis):
            seconds = format_value("seconds", cell.figures.get("seconds"))
            outcome = f"{format_value(analysis.key, cell.figures.get(analysis.key))} in {seconds}"
        self.about.setText(": ".join(filter(None, [shown.name(cell), outcome])))
        self.about.setToolTip(tip(f"{self.about.text()}\nClick a bar or press Space for a seed."))
        restyle(self.about, "role", "error" if cell.error else "muted")

    def _cancel(self) -> None:
        if self._session.run and self.matrix.position is not None:
            self._session.run.cancel(self.matrix.position)
