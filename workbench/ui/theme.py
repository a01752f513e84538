"""Colours, type sizes and icons, for the light and dark themes and for presenting."""

import tomllib
from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import QByteArray, QObject, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from workbench.core.folders import resource

ICON_GREY = "#808a9a"  # the colour in the icon files; it reads on both themes


@dataclass(frozen=True)
class Theme:
    name: str
    presenting: bool
    window: str
    surface: str
    field: str
    hover: str
    border: str
    grid: str
    text: str
    muted: str
    accent: str
    on_accent: str
    selection: str
    danger: str
    danger_surface: str
    series: list[str]

    @property
    def scale(self) -> float:
        """How much larger than usual type, lines and marks are."""
        return 1.45 if self.presenting else 1.0

    @property
    def line_width(self) -> float:
        return 3.5 if self.presenting else 2.0

    def colour(self, index: int, opacity: float = 1.0) -> QColor:
        """The colour of a learner or a class. Past the palette's end, it comes round lighter."""
        lap, place = divmod(index, len(self.series))
        base = QColor(self.series[place]).lighter((100, 140, 65, 120)[lap % 4])
        return faded(base, opacity)


def faded(colour: QColor | str, opacity: float) -> QColor:
    copy = QColor(colour)
    copy.setAlphaF(opacity)
    return copy


class Themes(QObject):
    """Holds the theme in use. What paints itself connects to `changed`."""

    changed = Signal()
    current: Theme

    def __init__(self, app: QApplication) -> None:
        super().__init__(app)
        self._app = app
        self._points = min(max(app.font().pointSizeF(), 9.0), 13.0)
        app.setStyle("Fusion")  # the one style that follows a palette on every platform
        self.apply("light")

    def apply(self, name: str, presenting: bool = False) -> None:
        text = resource("themes", f"{name}.toml").read_text(encoding="utf-8")
        wanted = Theme(name, presenting, **tomllib.loads(text))
        if wanted == getattr(self, "current", None):
            return
        self.current = wanted
        points = self._points * wanted.scale
        font = self._app.font()
        font.setPointSizeF(points)
        # Qt replaces one sheet by another far more slowly than it drops one and sets the next.
        self._app.setStyleSheet("")
        self._app.setFont(font)
        self._app.setPalette(_palette(wanted))
        style = Template(resource("themes", "style.qss").read_text(encoding="utf-8"))
        icons = resource("icons").as_posix()
        sheet = style.substitute(asdict(wanted), icons=icons, title_size=points * 1.35)
        # Widgets that a style sheet has touched no longer follow the application's font.
        self._app.setStyleSheet(f"QWidget {{ font-size: {points}pt; }}\n{sheet}")
        self.changed.emit()


@cache
def themes() -> Themes:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    return Themes(app)


def theme() -> Theme:
    return themes().current


def icon(name: str, colour: str = ICON_GREY) -> QIcon:
    drawing = resource("icons", f"{name}.svg").read_text(encoding="utf-8")
    picture = QPixmap(64, 64)
    picture.fill(QColor(0, 0, 0, 0))
    with QPainter(picture) as painter:
        QSvgRenderer(QByteArray(drawing.replace(ICON_GREY, colour).encode())).render(painter)
    return QIcon(picture)


def swatch(colour: QColor) -> QIcon:
    """A dot in a learner's colour."""
    picture = QPixmap(32, 32)
    picture.fill(QColor(0, 0, 0, 0))
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(colour)
        painter.setBrush(colour)
        painter.drawEllipse(6, 6, 20, 20)
    dot = QIcon(picture)
    dot.addPixmap(picture, QIcon.Mode.Selected)  # or a selected row would tint it
    return dot


def _palette(t: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(t.field), QColor(t.window))
    for colour, roles in (
        (t.surface, (role.Base, role.ToolTipBase)),
        (t.window, (role.AlternateBase,)),
        (t.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (t.muted, (role.PlaceholderText,)),
        (t.accent, (role.Highlight, role.Link)),
        (t.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(t.muted))
    return palette
