"""The bar that runs, pauses, steps, stops and paces."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QResizeEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QMenu,
    QProgressBar,
    QPushButton,
    QSlider,
    QToolButton,
    QWidget,
)

from workbench.core.kernel import compiling
from workbench.ui.actions import action
from workbench.ui.live.session import SLOWEST, UNLIMITED, USUAL, Session, rows_per_second
from workbench.ui.numbers import rounded
from workbench.ui.theme import icon, theme, themes
from workbench.ui.widgets import Remark, label, row, tip

_STEPS = (1, 10, 100, 1_000, 10_000)


class Transport(QWidget):
    def __init__(self, session: Session, start: Callable[[int | None], object]) -> None:
        """`start` begins a run of the present set-up, which pauses at a row if given one."""
        super().__init__()
        self._session, self._start = session, start
        self.step_rows = 100
        self.run = action(self, "&Run", self._run, "Ctrl+R", "F5")
        self.pause = action(self, "&Pause", self._pause, "Ctrl+P", "F6", picture="pause")
        self.step = action(self, "S&tep", self._step, "Ctrl+T", "F10", picture="step")
        self.stop = action(self, "&Stop", session.stop, "Ctrl+.", "Shift+F5", picture="stop")
        self.faster = action(self, "&Faster", lambda: self._nudge(10), "Ctrl+Up")
        self.slower = action(self, "S&lower", lambda: self._nudge(-10), "Ctrl+Down")
        self.run_button = QPushButton("Run")
        self.run_button.setProperty("role", "primary")
        self.run_button.setToolTip("Run (Ctrl+R)")
        self.run_button.clicked.connect(self.run.trigger)
        self.buttons = {a: _button(a) for a in (self.pause, self.step, self.stop)}
        self.step_menu = self._step_menu()
        self.buttons[self.step].setMenu(self.step_menu)
        self.buttons[self.step].setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)
        self.pace = QSlider(Qt.Orientation.Horizontal)
        self.pace.setRange(SLOWEST, UNLIMITED)
        self.pace.setAccessibleName("Pace")
        self.pace.setValue(session.pace_position)
        self.pace.setFixedWidth(110)
        self.pace.setToolTip(tip("From one row a second to no limit (Ctrl+Up, Ctrl+Down)"))
        self.pace.valueChanged.connect(self._set_pace)
        self.pace_text = label(role="muted")
        self.at_drift = QCheckBox("Pause at drift")
        self.at_drift.toggled.connect(session.set_pause_at_drift)
        self.status = Remark(Qt.AlignmentFlag.AlignRight)
        self.progress = QProgressBar(textVisible=False, maximum=1000)
        self.progress.setFixedWidth(90)
        self.tools = row(gap=2)  # for buttons that other parts of the window add
        pacing = row(label("Pace"), self.pace, self.pace_text, self.at_drift, gap=8)
        pacing.setContentsMargins(12, 0, 8, 0)
        buttons = row(self.run_button, *self.buttons.values(), gap=4)
        self.line = row(buttons, pacing, self.tools, self.status, self.progress, on=self, gap=4)
        self.line.setStretchFactor(self.status, 1)
        self.line.insertSpacing(self.line.count() - 1, 6)
        for signal in (session.changed, session.ticked):
            signal.connect(self._refresh)
        themes().changed.connect(self._restyle)
        self._restyle()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()

    def _step_menu(self) -> QMenu:
        menu, group = QMenu("Step si&ze", self), QActionGroup(self)
        for rows in _STEPS:
            text = f"{rows:,} row{'s' * (rows > 1)}"
            choice = action(self, text, lambda rows=rows: setattr(self, "step_rows", rows))
            choice.setCheckable(True)
            choice.setChecked(rows == self.step_rows)
            menu.addAction(group.addAction(choice))
        return menu

    def _run(self) -> None:
        if self._session.run and self._session.paused:
            self._session.run.resume()
        else:
            self._start(None)
        self._refresh()

    def _pause(self) -> None:
        if self._session.run:
            self._session.run.pause()
        self._refresh()

    def _step(self) -> None:
        if self._session.run:
            self._session.run.step(self.step_rows)
        else:
            self._start(self.step_rows)

    def _nudge(self, amount: int) -> None:
        self.pace.setValue(self.pace.value() + amount)

    def _set_pace(self, position: int) -> None:
        self._session.set_pace(position)
        self._refresh()

    def _restyle(self) -> None:
        self.run_button.setIcon(icon("run", theme().on_accent))
        width = self.fontMetrics().horizontalAdvance
        self.run_button.setMinimumWidth(int(width("Resume") * 1.2) + 48)
        self.progress.setHidden(theme().presenting)
        self.pace_text.setFixedWidth(width("10 s a run") + 14)
        self._refresh()

    def _refresh(self) -> None:
        session, result = self._session, self._session.result
        going = session.run is not None
        self.run_button.setText("Resume" if session.paused else "Restart" if going else "Run")
        self.pause.setEnabled(going and not session.paused)
        self.stop.setEnabled(going)
        rows = result.expected_rows if result else 0
        pace = _pace_words(session.pace_position, rows or 100_000)
        self.pace_text.setText("guided" if session.fixed_pace else pace)
        self.progress.setValue(1000 * result.rows // rows if result and rows else 0)
        status, room = self._status(), self.status.width()
        if result and self.fontMetrics().horizontalAdvance(status) > room > 0:
            status = "Compiling…" if status.startswith("Compiling") else f"{result.rows:,} rows"
        self.status.setText(status)

    def _status(self) -> str:
        result = self._session.result
        if result is None:
            return ""
        if compiling and not result.ended:
            return "Compiling, on first use only…"
        done = f"{result.rows:,} row{'s' * (result.rows != 1)}"
        if result.status == "preparing":
            return "Preparing…"
        if result.status == "running":
            return f"{done}  ·  {rounded(self._session.speed)} rows/s"
        return f"{result.status.capitalize()} after {done}"


def _button(does: QAction) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(does)
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button


def _pace_words(position: int, rows: int) -> str:
    pace = rows_per_second(position, rows)
    if pace is None:
        return "no limit"
    if position == USUAL or pace >= 100_000:
        return f"{rounded(rows / pace)} s a run"
    return f"{rounded(pace)} /s"
