"""Menu actions and their keys."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence

from workbench.ui.theme import icon


def action(
    parent: QObject, text: str, does: Callable[..., object], *keys: str, picture: str = ""
) -> QAction:
    made = QAction(text, parent)
    made.setShortcuts([QKeySequence(key) for key in keys])
    if keys:
        native = QKeySequence(keys[0]).toString(QKeySequence.SequenceFormat.NativeText)
        made.setToolTip(f"{made.iconText()} ({native})")
    if picture:
        made.setIcon(icon(picture))
        made.setIconVisibleInMenu(False)
    made.triggered.connect(lambda: does())
    return made


def switch(
    parent: QObject, text: str, does: Callable[[bool], object], *keys: str, on: bool = False
) -> QAction:
    """An action with a tick. `does` hears of every change, whoever makes it."""
    made = action(parent, text, lambda: None, *keys)
    made.setCheckable(True)
    made.setChecked(on)
    made.toggled.connect(does)
    return made
