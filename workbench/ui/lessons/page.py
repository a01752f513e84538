"""The list of lessons."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from workbench.core.errors import WorkbenchError
from workbench.experiments.lessons import Lesson, lesson_files, load_lesson, own_lessons_folder
from workbench.ui.lessons.player import player_of
from workbench.ui.widgets import column, discard, frame, label, row, scrolled

if TYPE_CHECKING:
    from workbench.ui.window import Window

_ACROSS = 3


class LessonsPage(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window = window
        self.cards: list[QWidget] = []
        self.buttons: dict[str, QPushButton] = {}
        self._grid = QGridLayout()
        self._grid.setSpacing(10)
        introduction = label(
            "Each lesson runs an experiment and stops where there is something to see. F11 gives "
            f"large type for a projector. Lessons of your own go in {own_lessons_folder()}",
            "muted",
            wrap=True,
        )
        content = QWidget()
        column(label("Lessons", "title"), introduction, self._grid, None, on=content, margin=10)
        column(scrolled(content), on=self)

    def showEvent(self, event: QShowEvent) -> None:
        """Read the files anew each time, so that a teacher sees their edits."""
        while self.cards:
            discard(self.cards.pop())
        self.buttons = {}
        for index, path in enumerate(lesson_files()):
            card = frame("card")
            try:
                self._fill(card, index + 1, load_lesson(path))
            except WorkbenchError as error:
                column(label(str(error), "error", wrap=True), on=card, margin=12)
            self.cards.append(card)
            self._grid.addWidget(card, *divmod(index, _ACROSS))
            self._grid.setColumnStretch(index % _ACROSS, 1)

    def _fill(self, card: QWidget, number: int, lesson: Lesson) -> None:
        start = self.buttons[lesson.name] = QPushButton("Start")
        start.setAccessibleName(f"Start {lesson.name}")
        start.clicked.connect(partial(self._start, lesson))
        heading = label(f"{number}.  {lesson.name}", "heading", wrap=True)
        foot = row(label(f"{len(lesson.steps)} steps", "muted"), None, start)
        column(heading, label(lesson.about, wrap=True), None, foot, on=card, margin=12)

    def _start(self, lesson: Lesson, *_: object) -> None:
        player_of(self._window).play(lesson)
