"""The bar that leads through a lesson."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from workbench.core.errors import ParameterError
from workbench.core.stream import ENDLESS_ROWS
from workbench.experiments.experiment import Experiment
from workbench.experiments.lessons import Lesson, Step
from workbench.ui.actions import action
from workbench.ui.widgets import column, label, restyle, row, tool_button

if TYPE_CHECKING:
    from workbench.ui.window import Window


def player_of(window: Window) -> Player:
    return window.findChild(Player) or Player(window)


class Player(QFrame):
    """The rest of the window stays in the user's hands, and is put back as it was afterwards."""

    def __init__(self, window: Window) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self._window, self._live, self._session = window, window.live, window.live.session
        self.lesson: Lesson | None = None
        self.index = 0
        self._own_setup: Experiment | None = None
        self._own_layout = (True, True)
        self.heading, self.text = label(role="heading"), label(wrap=True)
        self.back, self.next = QPushButton("Back"), QPushButton("Next")
        self.next.setProperty("role", "primary")
        # Presentation remotes send these two keys.
        for button, way, key in ((self.back, -1, "PgUp"), (self.next, 1, "PgDown")):
            button.clicked.connect(partial(self._move, way))
            button.setToolTip(f"{button.text()} ({key})")
            self.addAction(action(self, button.text(), button.click, key))
        leave = tool_button(self.leave, picture="close", help="Leave the lesson")
        words = column(self.heading, self.text, None, gap=2)
        row(words, self.back, self.next, leave, on=self, margin=8, gap=8).setStretch(0, 1)
        self._live.page.insertWidget(1, self)
        self._session.started.connect(self._check_run)
        self._session.changed.connect(self._keep_zoom)
        window.closing.connect(self.leave)
        self._zoomed = True

    def play(self, lesson: Lesson) -> None:
        menus = self._window.menus
        if self.lesson is None:
            self._own_layout = (menus.setup.isChecked(), menus.inspector.isChecked())
            with suppress(ParameterError):
                self._own_setup = self._live.setup.experiment()
        self.lesson = lesson
        self._window.show_experiment(lesson.experiment)
        self._window.banner.hide()
        self._live.transport.at_drift.setChecked(False)
        self._session.overlaid.clear()
        self._session.start(lesson.experiment, pause_at=0)
        self.show()
        self._enter(0)
        self.next.setFocus()

    def leave(self, restore_setup: bool = True) -> None:
        if self.lesson is None:
            return
        with suppress(ParameterError):
            untouched = self._live.setup.experiment() == self.lesson.experiment
            if restore_setup and untouched and self._own_setup:
                self._window.show_experiment(self._own_setup)
        self.lesson, self._session.fixed_pace = None, None
        self._outline(None)
        self._live.results.show()
        self._live.results.tabs.choose("Results")
        for chart in self._live.charts.metrics:
            chart.choose("")
        self._window.menus.setup.setChecked(self._own_layout[0])
        self._window.menus.inspector.setChecked(self._own_layout[1])
        self.hide()

    def _check_run(self) -> None:
        """Running something else ends the lesson."""
        result = self._session.result
        if self.lesson and result and result.experiment != self.lesson.experiment:
            self.leave(restore_setup=False)

    def _move(self, way: int, *_: object) -> None:
        if self.lesson and self.index + way == len(self.lesson.steps):
            self._session.stop()
            self.leave()
            self._window.pages.choose("Lessons")
        else:
            self._enter(self.index + way)

    def _enter(self, index: int) -> None:
        assert self.lesson
        self.index, steps = index, self.lesson.steps
        step, live, menus = steps[index], self._live, self._window.menus
        self.heading.setText(f"{self.lesson.name}  ·  {index + 1} of {len(steps)}")
        self.text.setText(step.text)
        self.back.setEnabled(index > 0)
        self.next.setText("Next" if index + 1 < len(steps) else "Finish")
        menus.setup.setChecked(step.point == "setup")
        menus.inspector.setChecked(step.panel is not None)
        self._session.set_learner(step.learner - 1)
        if step.panel:
            live.inspector.choose(step.panel)
        live.results.setVisible(step.point == "table" or step.table is not None)
        live.results.tabs.choose(step.table or "Results")
        for chart, key in zip(live.charts.metrics, step.metrics or ("", ""), strict=True):
            chart.choose(key)
        self._outline(step.point)
        self._go_to(step)
        self._zoomed = False
        self._keep_zoom()

    def _go_to(self, step: Step) -> None:
        session, result = self._session, self._session.result
        assert self.lesson and result
        length = result.expected_rows or self.lesson.experiment.rows or ENDLESS_ROWS
        target = length if step.row is None else step.row
        if target > result.rows and session.run is None and result.status == "stopped":
            session.start(self.lesson.experiment, pause_at=0)
        if session.run and target >= session.run.result.rows:
            session.fixed_pace = max(1.0, (target - session.run.result.rows) / step.seconds)
            session.run.run_to(step.row)
        elif session.run:
            session.run.pause()
        session.set_cursor(step.row)

    def _keep_zoom(self) -> None:
        """Zoom once the run's length is known, as learning it resets the view."""
        result = self._session.result
        if self.lesson and not self._zoomed and result and result.expected_rows:
            self._zoomed = True
            self._live.charts.zoom(*self.lesson.steps[self.index].zoom or (0, result.expected_rows))

    def _outline(self, part: str | None) -> None:
        live = self._live
        cards: dict[str, QWidget] = {
            "plots": live.stage_card,
            "table": live.results,
            "inspector": live.inspector,
            "setup": live.setup,
        }
        for name, card in cards.items():
            restyle(card, "pointed", name == part)
