"""A line above the Live view that takes a MOA task."""

import re
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QPushButton

from workbench.core.errors import WorkbenchError
from workbench.ui.actions import action
from workbench.ui.widgets import column, label, restyle, row, say, tool_button

if TYPE_CHECKING:
    from workbench.ui.window import Window

_EXAMPLE = "EvaluatePrequential -l trees.HoeffdingTree -s (ArffFileStream -f x.arff) -i 100000"


class MoaBar(QFrame):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._window = window
        self.entry = QLineEdit(placeholderText=_EXAMPLE, maxLength=2**20)
        self.entry.setAccessibleName("MOA task line")
        self.entry.returnPressed.connect(self.set_up)
        button = QPushButton("Set up")
        button.clicked.connect(self.set_up)
        self.fault = label(role="error", wrap=True)
        close = tool_button(self.hide, picture="close", help="Close")
        line = row(label("MOA task", "heading"), self.entry, button, close)
        column(line, self.fault, on=self, margin=8)
        window.live.page.insertWidget(0, self)
        self.hide()
        ask = action(self, "From a &MOA task…", self.ask, "Ctrl+M")
        window.file_menu.insertAction(window.files.saving, ask)
        window.live.addAction(action(self, "Paste a MOA task", self.paste, "Ctrl+V"))

    def ask(self) -> None:
        self._window.pages.choose("Live")
        if task := _copied_task():
            self.entry.setText(task)
        self._flag("")
        self.show()
        self.entry.setFocus()

    def paste(self) -> None:
        if _copied_task():
            self.ask()
            self.set_up()

    def set_up(self) -> None:
        from workbench.experiments.moa.translate import translate

        try:
            experiment, notes = translate(self.entry.text())
        except WorkbenchError as error:
            self._flag(str(error))
            return
        self.hide()
        self._window.show_experiment(experiment)
        self._window.banner.tell(" ".join(["The MOA task is set up.", *notes]))

    def _flag(self, reason: str) -> None:
        say(self.fault, reason)
        restyle(self.entry, "invalid", bool(reason))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.hide() if event.key() == Qt.Key.Key_Escape else super().keyPressEvent(event)


def _copied_task() -> str:
    text = QApplication.clipboard().text().strip()
    return re.sub(r"\\?\r?\n", " ", text) if re.search(r"Evaluate[A-Z]|moa\.DoTask", text) else ""
