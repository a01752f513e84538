"""The charts as a PNG or SVG picture."""

from pathlib import Path

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from workbench.core.errors import WorkbenchError
from workbench.core.saving import atomic_path
from workbench.ui.plots.charts import Charts
from workbench.ui.theme import theme

_MARGIN = 10


def save_picture(charts: Charts, path: str) -> None:
    """SVG if the name ends so, otherwise PNG at twice the screen's size."""
    with atomic_path(path) as draft:
        if Path(path).suffix.lower() == ".svg":
            # pyqtgraph's own SVG exporter raises on current Qt.
            drawing, page = QSvgGenerator(), _page(charts)
            drawing.setFileName(str(draft))
            drawing.setSize(page.size())
            drawing.setViewBox(page)
            drawing.setResolution(charts.logicalDpiX())
            drawing.setTitle("Stream Workbench")
            painter = QPainter()
            saved = painter.begin(drawing)
            if saved:
                _paint(charts, painter)
                saved = painter.end()
        else:
            saved = picture(charts, 2).save(str(draft))
        if not saved:
            raise WorkbenchError(f"Cannot write {path}. Give a name that ends in .png or .svg.")


def picture(charts: Charts, scale: int = 1) -> QImage:
    image = QImage(_page(charts).size() * scale, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(scale)
    with QPainter(image) as painter:
        _paint(charts, painter)
    return image


def _page(charts: Charts) -> QRect:
    return charts.rect().adjusted(0, 0, 2 * _MARGIN, 2 * _MARGIN)


def _paint(charts: Charts, painter: QPainter) -> None:
    painter.fillRect(_page(charts), QColor(theme().surface))
    painter.translate(_MARGIN, _MARGIN)
    painter.save()  # the plots would fill themselves with the legend's last brush
    charts.legend.paint_on(painter)
    painter.restore()
    bold = QFont(charts.font())
    bold.setWeight(QFont.Weight.DemiBold)
    for chart in charts.metrics:
        painter.setFont(bold)
        painter.setPen(QColor(theme().text))
        place = QRect(chart.pos() + QPoint(6, 0), QPoint(chart.width(), chart.y() + chart.plot.y()))
        painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, chart.title.currentText())
    for plot in charts.plots:
        if not plot.isHidden():
            pointers = plot.hover_row, plot.cursor_row
            plot.point(None, None)
            target = QRectF(QRect(plot.mapTo(charts, QPoint()), plot.size()))
            plot.scene().render(painter, target, QRectF(plot.rect()))
            plot.point(*pointers)
