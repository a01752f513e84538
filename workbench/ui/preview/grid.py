"""A table over a list of rows, which stays quick with 300,000 of them."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QTableView

from workbench.ui.theme import theme
from workbench.ui.widgets import tip

_Role = Qt.ItemDataRole
_ROOT = QModelIndex()
Tone = Callable[[int, int], str]  # a cell's colour, by its name in the theme


class _Model(QAbstractTableModel):
    def __init__(self, parent: QObject, tone: Tone) -> None:
        super().__init__(parent)
        self.tone = tone
        self.header: Sequence[str] = ()
        self.rows: Sequence[Sequence[Any]] = ()

    def rowCount(self, parent: Any = _ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Any = _ROOT) -> int:
        return len(self.header)

    def text(self, row: int, column: int) -> str:
        value = self.rows[row][column]
        return f"{value:,}" if isinstance(value, int) else (value or "")[:300]

    def data(self, index: Any, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return self.text(index.row(), index.column())
        if role == _Role.ToolTipRole:
            return tip(self.text(index.row(), index.column()))
        if role == _Role.ForegroundRole:
            return QColor(getattr(theme(), self.tone(index.row(), index.column())))
        return None

    def headerData(self, section: int, way: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        wanted = role == _Role.DisplayRole and way == Qt.Orientation.Horizontal
        return self.header[section][:100] if wanted else None


class Grid(QTableView):
    def __init__(self, name: str, tone: Tone) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.content = _Model(self, tone)
        self.setModel(self.content)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # long names differ at the end
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setStretchLastSection(True)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)

    def fill(self, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        content, metrics = self.content, self.fontMetrics()
        content.beginResetModel()
        content.header, content.rows = header, rows
        content.endResetModel()
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 8)
        judged = range(min(len(rows), 1500 // max(1, len(header))))
        for column, title in enumerate(header):
            widest = max([title, *(content.text(row, column) for row in judged)], key=len)
            self.setColumnWidth(column, metrics.horizontalAdvance(widest[:28]) + 22)
        if len(header) < 6:  # the last one takes what is left, and is cut short to fit
            self.setColumnWidth(len(header) - 1, 80)

    def chosen_rows(self) -> list[int]:
        spans: Any = self.selectionModel().selection()
        return sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})
