"""Small widgets that every view uses. Text given to them is never read as markup."""

import html
from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QScrollArea,
    QSizePolicy,
    QStackedWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from workbench.ui.theme import icon


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Roles: heading, title, muted, error."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    if wrap:
        widget.setMinimumWidth(40)  # or one long word, such as a path, would widen its column
    return widget


class Remark(QLabel):
    """One line in whatever room is left, shortened to fit."""

    def __init__(self, side: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", "muted")
        self.setAlignment(side | Qt.AlignmentFlag.AlignVCenter)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        line = self.text().replace("\n", " ")
        line = self.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), line)


class Readout(QLabel):
    """Values in their curves' colours."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText)
        self.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setContentsMargins(0, 0, 14, 0)

    def display(self, words: Iterable[tuple[str, str]]) -> None:
        """Each is a colour and a text."""
        spans = (f"<span style='color:{colour}'>{html.escape(x)}</span>" for colour, x in words)
        self.setText("&nbsp;&nbsp; ".join(spans))


def say(widget: QLabel, text: str) -> None:
    """Show a label only while it has something to say."""
    widget.setText(text)
    widget.setHidden(not text)


def tip(text: str) -> str:
    """Text for a tooltip, which would otherwise guess whether it is HTML."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def caption(text: str) -> str:
    """Text for a button or a menu, where & would mark a shortcut."""
    return text.replace("&", "&&")


def frame(role: str) -> QFrame:
    """Roles: card, nested, notice, alert."""
    widget = QFrame()
    widget.setProperty("role", role)
    return widget


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet looks at."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def tool_button(
    clicked: Callable[[], object], text: str = "", picture: str = "", help: str = "", role: str = ""
) -> QToolButton:
    button = QToolButton()
    button.setText(caption(text))
    button.setProperty("role", role)
    button.setToolTip(tip(help))
    button.setAccessibleName(text or help)
    if picture:
        button.setIcon(icon(picture))
    if picture and text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.clicked.connect(lambda: clicked())
    return button


def chooser(name: str) -> QComboBox:
    """A drop-down list that long entries cannot widen."""
    box = QComboBox()
    box.setAccessibleName(name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(5)
    box.setMaxVisibleItems(20)
    return box


def fit_title(box: QComboBox) -> None:
    """Make a list that serves as a heading as wide as its choice, and its menu as wide as all."""
    box.setFixedWidth(int(box.fontMetrics().horizontalAdvance(box.currentText()) * 1.2) + 38)
    box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 30)


def offer(box: QComboBox, entries: list[str], first: int = 0) -> None:
    """Change a drop-down list's entries quietly, keeping the choice if it is still there."""
    if entries != [box.itemText(i) for i in range(box.count())]:
        chosen = box.currentText()
        box.blockSignals(True)
        box.clear()
        box.addItems(entries)
        box.setCurrentIndex(
            entries.index(chosen) if chosen in entries else min(first, len(entries) - 1)
        )
        box.blockSignals(False)


Part = QWidget | QLayout | None


def column(*parts: Part, on: QWidget | None = None, margin: int = 0, gap: int = 6) -> QBoxLayout:
    """Parts from top to bottom, as the layout of `on` if given. None is stretching space."""
    return _fill(QVBoxLayout(on) if on else QVBoxLayout(), parts, margin, gap)


def row(*parts: Part, on: QWidget | None = None, margin: int = 0, gap: int = 6) -> QBoxLayout:
    return _fill(QHBoxLayout(on) if on else QHBoxLayout(), parts, margin, gap)


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], margin: int, gap: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def scrolled(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidget(content)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


def discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()


class Banner(QFrame):
    """A message in the page, in place of a dialog. It stays until it is closed or replaced."""

    def __init__(self) -> None:
        super().__init__()
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._act: Callable[[], object] = self.hide
        self.button = tool_button(self._follow, role="link")
        close = tool_button(self.hide, picture="close", help="Close this message")
        layout = row(self.message, self.button, close, on=self)
        layout.setContentsMargins(10, 4, 4, 4)
        layout.setStretch(0, 1)
        self.hide()

    def tell(self, text: str, action: tuple[str, Callable[[], object]] | None = None) -> None:
        self._show(text, "notice", action)

    @property
    def alerting(self) -> bool:
        return not self.isHidden() and self.property("role") == "alert"

    def alert(self, text: str) -> None:
        self._show(text, "alert", None)

    def _show(self, text: str, role: str, action: tuple[str, Callable[[], object]] | None) -> None:
        restyle(self, "role", role)
        self.message.setText(text if len(text) < 900 else text[:900] + "…")
        name, self._act = action or ("", self.hide)
        self.button.setText(caption(name))
        self.button.setVisible(bool(name))
        self.show()

    def _follow(self) -> None:
        self.hide()
        self._act()


class Tabs(QWidget):
    """Pages with a row of buttons, `bar`, which the owner places where it likes."""

    changed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.bar = QWidget()
        self._row = row(on=self.bar, gap=2)
        self._group = QButtonGroup(self)
        self._stack = QStackedWidget()
        self._makers: dict[str, Callable[[], QWidget]] = {}
        self._pages: dict[str, QWidget] = {}
        self.buttons: dict[str, QToolButton] = {}
        self.current = ""
        column(self._stack, on=self)

    def add(self, title: str, page: QWidget | Callable[[], QWidget]) -> None:
        """Add a page, or a function that makes it when it is first wanted."""
        button = tool_button(lambda: self.choose(title), title, role="tab")
        button.setCheckable(True)
        self._group.addButton(button)
        self._row.addWidget(button)
        self.buttons[title] = button
        if isinstance(page, QWidget):
            self._pages[title] = page
            self._stack.addWidget(page)
        else:
            self._makers[title] = page
        if not self.current:
            self.choose(title)

    def page(self, title: str) -> QWidget:
        if title not in self._pages:
            self._pages[title] = self._makers[title]()
            self._stack.addWidget(self._pages[title])
        return self._pages[title]

    def choose(self, title: str) -> None:
        self._stack.setCurrentWidget(self.page(title))
        self.buttons[title].setChecked(True)
        self.current = title
        self.changed.emit(title)
