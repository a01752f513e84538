"""A searchable list of components, each with its one line of description."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QEvent, QObject, QPoint, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QWidget,
)

from workbench.core import registry
from workbench.core.component import Component
from workbench.core.errors import ParameterError
from workbench.core.parameters import parameters
from workbench.ui.forms.fields import Fits
from workbench.ui.theme import theme
from workbench.ui.widgets import caption, column, tip

_SUMMARY = Qt.ItemDataRole.UserRole
# For wrappers whose own base does not suit the stream: multi-label, very wide, or both.
_OTHER_BASES = ("BinaryRelevance", "SGD", "BinaryRelevance(base=SGD)")
_MOVES = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


def offered(base: type[Component], fits: Fits) -> list[type[Component]]:
    classes = (cls for cls in registry.components(base.kind) if issubclass(cls, base))
    return [cls for cls in classes if first_values(cls, fits) is not None]


def first_values(cls: type[Component], fits: Fits) -> dict[str, Any] | None:
    """What its form starts with. None if no form can fill it in, or it cannot suit the stream."""
    if required := [p for p in parameters(cls).values() if p.required]:
        return {} if all(p.form != "value" for p in required) else None
    if fits(cls()):
        return {}
    for spec in _OTHER_BASES if "base" in parameters(cls) else ():
        with suppress(ParameterError):
            if fits(wrapper := cls(base=spec)):
                return wrapper.changed()
    return None


class PickerButton(QPushButton):
    """Shows the chosen component's title, and after it as much of a remark as fits."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "picker")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._title = self._remark = ""

    def name(self, title: str, remark: str = "") -> None:
        self._title, self._remark = title, remark
        self.setText(caption(self._shorten(title, self._room())))
        self.update()

    def _room(self) -> int:
        return self.width() - 30 - (0 if self.icon().isNull() else self.iconSize().width() + 4)

    def _shorten(self, text: str, room: int) -> str:
        return self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.name(self._title, self._remark)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        room = self._room() - self.fontMetrics().horizontalAdvance(self._title) - 6
        if self._remark and room > 2.5 * self.fontMetrics().height():
            with QPainter(self) as painter:
                light = self.font()
                light.setWeight(QFont.Weight.Normal)
                painter.setFont(light)
                painter.setPen(QColor(theme().muted))
                text = painter.fontMetrics().elidedText(
                    self._remark, Qt.TextElideMode.ElideRight, room
                )
                box = self.rect().adjusted(self.width() - 21 - room, 0, 0, 0)
                painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)


class Picker(QFrame):
    """Opens under `anchor`, and calls `chosen` with a class unless it is dismissed."""

    def __init__(
        self,
        anchor: QWidget,
        classes: list[type[Component]],
        chosen: Callable[[type[Component]], object],
    ) -> None:
        super().__init__(anchor, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setProperty("role", "popup")
        self._classes, self._chosen = classes, chosen
        self.shown: list[type[Component]] = []
        self.search = QLineEdit(placeholderText="Search")
        self.list = QListWidget()
        self.list.setItemDelegate(_TwoLines(self))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setMouseTracking(True)
        column(self.search, self.list, on=self, margin=6)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._choose)
        self.search.installEventFilter(self)
        self.list.itemEntered.connect(self.list.setCurrentItem)
        self.list.itemClicked.connect(self._choose)
        self._filter("")
        self._open_under(anchor)

    def _open_under(self, anchor: QWidget) -> None:
        line, screen = self.fontMetrics().height(), anchor.screen().availableGeometry()
        self.resize(min(42 * line, screen.width()), min(self.height(), screen.height()))
        corner = anchor.mapToGlobal(QPoint(0, anchor.height() + 2))
        self.move(
            min(corner.x(), screen.right() - self.width()),
            min(corner.y(), screen.bottom() - self.height()),
        )
        self.show()
        self.search.setFocus()

    def _filter(self, text: str) -> None:
        words = text.lower().split()

        def rank(cls: type[Component]) -> int:
            name = cls.__name__.lower()
            initials = "".join(filter(str.isupper, cls.__name__)).lower()
            if name.startswith("".join(words)) or [initials] == words:
                return 0
            if all(word in name for word in words):
                return 1
            return 2 if all(word in name + cls.summary().lower() for word in words) else 3

        self.shown = sorted((cls for cls in self._classes if rank(cls) < 3), key=rank)
        self.list.clear()
        for cls in self.shown:
            item = QListWidgetItem(cls.title(), self.list)
            item.setData(_SUMMARY, cls.summary())
            item.setToolTip(tip(cls.summary()))
        self.list.setCurrentRow(0)
        line = self.fontMetrics().height()
        self.list.setFixedHeight(min(max(len(self.shown), 1), 10) * (2 * line + 12) + 2)
        self.setFixedHeight(self.list.height() + self.search.sizeHint().height() + 20)

    def _choose(self) -> None:
        if self.list.currentRow() >= 0:
            cls = self.shown[self.list.currentRow()]
            self.close()
            self._chosen(cls)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in _MOVES:
            QApplication.sendEvent(self.list, event)
            return True
        return False


class _TwoLines(QStyledItemDelegate):
    def sizeHint(self, option: Any, index: Any) -> QSize:
        return QSize(100, 2 * option.fontMetrics.height() + 12)

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(theme().selection))
        box, bold = option.rect.adjusted(8, 5, -8, -5), QFont(option.font)
        bold.setWeight(QFont.Weight.DemiBold)
        painter.save()
        for text, font, colour, place in (
            (index.data(), bold, theme().text, Qt.AlignmentFlag.AlignTop),
            (index.data(_SUMMARY), option.font, theme().muted, Qt.AlignmentFlag.AlignBottom),
        ):
            painter.setFont(font)
            painter.setPen(QColor(colour))
            text = QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, box.width())
            painter.drawText(box, place, text)
        painter.restore()
