"""A read-only table of text that is cheap to update many times a second."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QApplication, QTableWidget, QTableWidgetItem

from workbench.core.saving import inert
from workbench.ui.theme import swatch
from workbench.ui.widgets import tip

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class TextTable(QTableWidget):
    """Its first `text_columns` align left and the figures after them right. Ctrl+C copies it."""

    def __init__(
        self, name: str, text_columns: int = 1, widest: int = 30, padding: int = 20
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._text_columns, self._widest, self._padding = text_columns, widest, padding
        self.horizontalHeader().setProperty("tight", padding < 15)
        self.header: list[str] = []
        self.cells: list[list[str]] = []
        self._colours: list[QColor] = []
        self._line = 0
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)

    def fill(
        self, header: list[str], cells: list[list[str]], colours: Sequence[QColor] = ()
    ) -> None:
        """Show these cells. `colours` puts a dot before each row."""
        line = self.fontMetrics().height()
        fresh = header != self.header or line != self._line
        if fresh:
            self.header, self.cells, self._line = header, [], line
            self.setRowCount(0)
            self.setColumnCount(len(header))
            self.verticalHeader().setDefaultSectionSize(line + 10)
            for c, title in enumerate(header):
                self.setHorizontalHeaderItem(c, self._item(title, c))
                self.setColumnWidth(
                    c, self.fontMetrics().horizontalAdvance(title) + max(self._padding - 2, 12)
                )
        self.setRowCount(len(cells))
        for r, texts in enumerate(cells):
            for c, text in enumerate(texts):
                if r >= len(self.cells) or self.cells[r][c] != text:
                    self._set(r, c, text, dotted=bool(colours) and c == 0)
            known = r < min(len(self._colours), len(self.cells))
            if colours and not (known and self._colours[r] == colours[r]):
                self._cell(r, 0).setIcon(swatch(colours[r]))
        self.cells, self._colours = cells, list(colours)

    def fit_height(self, most_rows: int) -> None:
        """Be as tall as its rows, up to so many."""
        rows = min(self.rowCount(), most_rows) * self.verticalHeader().defaultSectionSize()
        scroller = self.horizontalScrollBar().sizeHint().height()
        too_wide = self.horizontalHeader().length() > self.viewport().width()
        self.setFixedHeight(
            self.horizontalHeader().sizeHint().height() + rows + scroller * too_wide
        )

    def _item(self, text: str, column: int) -> QTableWidgetItem:
        item = QTableWidgetItem(text)
        item.setTextAlignment(_LEFT if column < self._text_columns else _RIGHT)
        return item

    def _cell(self, row: int, column: int) -> Any:
        if self.item(row, column) is None:
            self.setItem(row, column, self._item("", column))
        return self.item(row, column)

    def _set(self, row: int, column: int, text: str, dotted: bool) -> None:
        cell = self._cell(row, column)
        cell.setText(text)
        if column < self._text_columns:
            cell.setToolTip(tip(text))
        # Columns only widen, so that they do not jitter as the figures change.
        width = (
            self.fontMetrics().horizontalAdvance(text[: self._widest])
            + self._padding
            + 24 * dotted
            + 2
        )
        if width > self.columnWidth(column):
            self.setColumnWidth(column, width)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            lines = [self.header, *self.cells]
            QApplication.clipboard().setText("\n".join("\t".join(map(_pasted, x)) for x in lines))
        else:
            super().keyPressEvent(event)


def _pasted(text: str) -> str:
    return text if text.lstrip("-").strip("0123456789.,%") == "" else str(inert(text))
