"""The column of panels that show one moment of a run."""

import pkgutil
import time
from functools import cache, partial
from importlib import import_module

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QFrame,
    QGridLayout,
    QSizePolicy,
    QStackedWidget,
    QToolButton,
)

from workbench.ui import panels
from workbench.ui.live.session import Session
from workbench.ui.panels.base import Moment, Panel
from workbench.ui.theme import swatch, themes
from workbench.ui.widgets import chooser, column, label, offer, row, tool_button

_TABS_ACROSS = 3


@cache
def panel_classes() -> list[type[Panel]]:
    found = []
    for module in pkgutil.iter_modules(panels.__path__, f"{panels.__name__}."):
        for value in vars(import_module(module.name)).values():
            if isinstance(value, type) and issubclass(value, Panel) and value.title:
                found.append(value)
    return sorted(set(found), key=lambda cls: (cls.order, cls.title))


class Inspector(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._session = session
        self.panels: dict[str, Panel] = {}
        self.buttons: dict[str, QToolButton] = {}
        self.offered: list[str] = []
        self.wanted = ""  # the title that the user chose last
        self.learner = chooser("Learner to inspect")
        self.learner.activated.connect(session.set_learner)
        self.when = label(role="muted")
        self.follow = tool_button(lambda: session.set_cursor(None), "Latest", role="link")
        self._for_cursor = [self.follow]
        self._tabs, self._group = QGridLayout(), QButtonGroup(self)
        self._tabs.setSpacing(2)
        self._stack = QStackedWidget()
        self._empty = label(
            "Run an experiment, then click anywhere on a plot to look into that moment.",
            "muted",
            wrap=True,
        )
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack.addWidget(self._empty)
        heading = row(label("Inspector", "heading"), self.when, None, self.follow)
        self._heading = heading
        heading.addStrut(self.follow.sizeHint().height())
        layout = column(heading, self.learner, self._tabs, self._stack, on=self, margin=10)
        layout.setStretchFactor(self._stack, 1)
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self.refresh)
        self._rest = 0
        session.changed.connect(self._schedule)
        for signal in (session.moment_changed, session.ended, themes().changed):
            signal.connect(self._hurry)
        self.refresh()

    @property
    def current(self) -> Panel | None:
        shown = self._stack.currentWidget()
        return shown if isinstance(shown, Panel) else None

    def add_button(self, button: QToolButton) -> None:
        """Put a button in the heading, shown while the cursor is on a past row."""
        self._heading.addWidget(button)
        self._for_cursor.append(button)
        button.hide()

    def choose(self, title: str) -> None:
        self.wanted = title
        self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._schedule()

    def _schedule(self) -> None:
        if self.isVisible() and not self._soon.isActive():
            self._soon.start(self._rest)

    def _hurry(self) -> None:
        if self.isVisible() and not 0 <= self._soon.remainingTime() <= 10:
            self._soon.start(10)

    def moment(self) -> Moment | None:
        session = self._session
        run = session.shown
        if not (run and run.result.schema and run.result.rows):
            return None
        at = run.result.rows if session.cursor is None else session.cursor
        snapshot = session.recording.at(session.cursor) if session.recording else None
        return Moment(run, run.result.schema, session.learner, at, snapshot)

    def refresh(self) -> None:
        began, moment = time.perf_counter(), self.moment()
        for button in self._for_cursor:
            button.setHidden(self._session.cursor is None)
        self.learner.setHidden(moment is None)
        self.when.setText(f"at row {moment.row:,}" if moment else "")
        fitting = {
            cls.title: cls
            for cls in (panel_classes() if moment else ())
            if moment and cls.fits(moment.result, moment.schema)
        }
        self._offer(list(fitting))
        if moment is None or not fitting:
            self._stack.setCurrentWidget(self._empty)
            return
        offer(self.learner, moment.run.names)
        self.learner.setCurrentIndex(moment.index)
        for index in range(self.learner.count()):
            if self.learner.itemData(index) != moment.run.colour(index):
                self.learner.setItemData(index, moment.run.colour(index))
                self.learner.setItemIcon(index, swatch(moment.run.colour(index)))
        title = self.wanted if self.wanted in fitting else self.offered[0]
        if title not in self.panels:
            self.panels[title] = fitting[title](self._session)
            self._stack.addWidget(self.panels[title])
        self.buttons[title].setChecked(True)
        self._stack.setCurrentWidget(self.panels[title])
        self.panels[title].display(moment)
        # A slow panel updates less often, so that the plots keep their frame rate.
        self._rest = int(min(max(80, 25_000 * (time.perf_counter() - began)), 500))

    def _offer(self, titles: list[str]) -> None:
        if titles == self.offered:
            return
        self.offered = titles
        for button in self.buttons.values():
            self._tabs.removeWidget(button)
            button.hide()
        for place, title in enumerate(titles):
            if title not in self.buttons:
                button = tool_button(partial(self.choose, title), title, role="tab")
                button.setCheckable(True)
                button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
                self._group.addButton(button)
                self.buttons[title] = button
            self._tabs.addWidget(self.buttons[title], *divmod(place, _TABS_ACROSS))
            self.buttons[title].show()
