"""Streams by learners: each entry has its mean so far, and a chip per seed."""

from collections import defaultdict
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QRectF, Qt, Signal
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
)
from PySide6.QtWidgets import QApplication, QHeaderView, QStyle, QStyledItemDelegate, QTableView

from workbench.core.saving import inert
from workbench.experiments.grid.comparison import Cell, Comparison
from workbench.experiments.grid.sheets import Sheet
from workbench.ui.theme import swatch, theme, themes
from workbench.ui.widgets import tip

_Role = Qt.ItemDataRole


def short_header(name: str) -> str:
    """A learner's class on one line, and its parameters on up to two more."""
    head, bracket, rest = name.partition("(")
    if not (bracket and head.isidentifier()):
        return name
    return "\n".join([head, *rest.removesuffix(")").split(", ", 1)])


class _Model(QAbstractTableModel):
    comparison: Comparison | None = None
    sheet: Sheet | None = None

    def rowCount(self, parent: Any = None) -> int:
        return len(self.comparison.streams) if self.comparison else 0

    def columnCount(self, parent: Any = None) -> int:
        return len(self.comparison.learners) if self.comparison else 0

    def data(self, index: Any, role: int = _Role.DisplayRole) -> Any:
        if self.sheet and role in (_Role.DisplayRole, _Role.AccessibleTextRole):
            return self.sheet.rows[index.row()][index.column() + 1]
        return None

    def headerData(self, section: int, way: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        across = way == Qt.Orientation.Horizontal
        if not self.comparison or section >= (self.columnCount() if across else self.rowCount()):
            return None
        entry = (self.comparison.learners if across else self.comparison.streams)[section]
        if role == _Role.DisplayRole:
            return short_header(entry.label) if across else entry.label
        if role == _Role.DecorationRole and across:
            return swatch(theme().colour(section)).pixmap(16, 16)
        return tip(entry.spec) if role == _Role.ToolTipRole else None


class Matrix(QTableView):
    """Arrow keys and clicks choose an entry. A click on a chip, or Space, chooses its seed."""

    chosen = Signal()
    opened = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Cells")
        self.source = _Model(self)
        self.places: dict[tuple[int, int], list[int]] = {}  # positions among the cells
        self.seed_place = 0
        self.setModel(self.source)
        self.setItemDelegate(_Entry(self))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setHighlightSections(False)
            header.setSectionsClickable(False)
            header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.selectionModel().currentChanged.connect(self.chosen)
        self.activated.connect(self.opened)
        themes().changed.connect(self._restyle)
        self._restyle()

    @property
    def position(self) -> int | None:
        """Where the chosen cell is among the comparison's cells."""
        places = self.places.get((self.currentIndex().row(), self.currentIndex().column()))
        return places[self.seed_place % len(places)] if places else None

    def display(self, comparison: Comparison, sheet: Sheet | None) -> None:
        old = self.source.comparison
        fresh = not old or _layout(old) != _layout(comparison)
        if fresh:
            self.source.beginResetModel()
            self.places = defaultdict(list)
            for position, cell in enumerate(comparison.cells):
                self.places[cell.stream, cell.learner].append(position)
        self.source.comparison, self.source.sheet = comparison, sheet
        if fresh:
            self.source.endResetModel()
            self.seed_place = 0
            self._fit_columns()
            self.setCurrentIndex(self.source.index(0, 0))
        self.viewport().update()

    def cells_at(self, index: Any) -> list[Cell]:
        comparison, places = self.source.comparison, self.places.get((index.row(), index.column()))
        return [comparison.cells[place] for place in places] if comparison and places else []

    def next_seed(self) -> None:
        self.seed_place += 1
        self.viewport().update()
        self.chosen.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if count := len(self.cells_at(index)):
            strip = _strip(QRectF(self.visualRect(index)))
            share = (event.position().x() - strip.left()) / strip.width()
            self.seed_place = min(max(int(share * count), 0), count - 1)
        super().mousePressEvent(event)
        self.viewport().update()
        self.chosen.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.next_seed()
        elif event.matches(QKeySequence.StandardKey.Copy) and (sheet := self.source.sheet):
            lines = [list(map(inert, sheet.header)), *([inert(r[0]), *r[1:]] for r in sheet.rows)]
            QApplication.clipboard().setText("\n".join("\t".join(map(str, x)) for x in lines))
        else:
            super().keyPressEvent(event)

    def _fit_columns(self) -> None:
        metrics, comparison = QFontMetrics(QApplication.font()), self.source.comparison
        names = [short_header(entry.label) for entry in comparison.learners] if comparison else []
        widths = [metrics.horizontalAdvance(x) + 40 for name in names for x in name.splitlines()]
        self.horizontalHeader().setMinimumSectionSize(max([9 * metrics.height(), *widths]))

    def _restyle(self) -> None:
        line = QFontMetrics(QApplication.font()).height()
        self.verticalHeader().setDefaultSectionSize(line + 22)
        self.verticalHeader().setMaximumWidth(15 * line)
        self._fit_columns()
        corner = f"QTableCornerButton::section {{ background: {theme().surface}; border: none; }}"
        self.setStyleSheet(f"{corner} QHeaderView::section {{ color: {theme().text}; }}")
        self.verticalHeader().setStyleSheet("QHeaderView::section { border: none; }")


def _layout(comparison: Comparison) -> object:
    return comparison.streams, comparison.learners, len(comparison.cells)


def _strip(entry: QRectF) -> QRectF:
    return QRectF(entry.left() + 8, entry.bottom() - 12, entry.width() - 18, 5)


class _Entry(QStyledItemDelegate):
    def __init__(self, matrix: Matrix) -> None:
        super().__init__(matrix)
        self._matrix = matrix

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        box, cells, sheet = QRectF(option.rect), self._matrix.cells_at(index), index.model().sheet
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        if selected:
            painter.setBrush(QColor(theme().selection))
            painter.drawRoundedRect(box.adjusted(1, 1, -1, -1), 6, 6)
        self._chips(painter, _strip(box), cells, selected)
        text, colour, font = index.data(), theme().text, QFont(option.font)
        font.setBold(bool(sheet and (index.row(), index.column() + 1) in sheet.strong))
        states = {cell.state for cell in cells}
        if "finished" not in states:
            text = next((state for state in ("running", "failed") if state in states), "")
            colour = theme().danger if text == "failed" else theme().muted
        words = box.adjusted(8, 2, -8, -13)
        painter.setFont(font)
        painter.setPen(QColor(colour))
        text = QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideRight, int(words.width()))
        painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, text)
        painter.restore()

    def _chips(self, painter: QPainter, strip: QRectF, cells: list[Cell], selected: bool) -> None:
        width = strip.width() / max(1, len(cells))
        gap = 3 if width > 10 else 0
        for place in range(0, len(cells), max(1, int(1 / width))):  # no more than pixels
            cell = cells[place]
            chip = QRectF(strip.left() + place * width, strip.top(), max(width - gap, 1.5), 5)
            if selected and place == self._matrix.seed_place % len(cells):
                chip.adjust(0, -1.5, 0, 1.5)
            ground = {
                "failed": QColor(theme().danger),
                "running": theme().colour(cell.learner, 0.25),
                "finished": theme().colour(cell.learner, 0.85),
            }
            painter.setBrush(ground.get(cell.state, QColor(theme().border)))
            if cell.state == "failed":  # hatched, as a learner's own colour may be near red
                painter.setBrush(QBrush(ground["failed"], Qt.BrushStyle.Dense4Pattern))
            painter.drawRoundedRect(chip, gap, gap)
            if cell.state == "running":
                chip.setWidth(chip.width() * cell.progress)
                painter.setBrush(ground["finished"])
                painter.drawRoundedRect(chip, gap, gap)
