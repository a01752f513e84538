"""The Run, View and Help menus."""

from functools import partial
from importlib.metadata import PackageNotFoundError, version
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from workbench.core.folders import user_folder
from workbench.ui.actions import action, switch
from workbench.ui.theme import icon, theme, themes
from workbench.ui.widgets import tool_button

if TYPE_CHECKING:
    from workbench.ui.window import Window

_HOW_TO = (
    "Choose a stream and learners on the left, or drop a data file on the window, then press Run. "
    "Point at a plot to read its values, click or drag to inspect a moment, turn the wheel to "
    "zoom, and double-click to see it all. A plot's title chooses its metric. Point at a "
    "parameter's name for its meaning. The menus show the keys."
)


class Menus(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        live, bar = window.live, window.menuBar()
        transport = live.transport

        self.run = bar.addMenu("&Run")
        self.run.addActions([transport.run, transport.pause, transport.step, transport.stop])
        self.run.addMenu(transport.step_menu)
        self.run.addSeparator()
        at_drift = switch(self, "Pause at &drift", transport.at_drift.setChecked)
        transport.at_drift.toggled.connect(at_drift.setChecked)
        self.run.addActions([transport.faster, transport.slower, at_drift])

        self.view = bar.addMenu("&View")
        for number, title in enumerate(window.pages.buttons, 1):
            show = partial(window.pages.choose, title)
            self.view.addAction(action(self, title, show, f"Ctrl+{number}"))
        self.view.addSeparator()
        self.setup = switch(self, "&Setup", live.setup.setVisible, "Ctrl+U", on=True)
        self.inspector = switch(self, "&Inspector", live.inspector.setVisible, "Ctrl+I", on=True)
        self.dark = switch(self, "&Dark theme", self._restyle, "Ctrl+D", on=theme().name == "dark")
        self.presenting = switch(self, "&Presentation mode", self._present, "F11")
        self.view.addActions([self.setup, self.inspector, self.dark, self.presenting])
        self.view.addSeparator()
        for title, does, keys in (
            ("Zoom i&n", partial(live.charts.zoom_by, 0.5), ("Ctrl++", "Ctrl+=")),
            ("Zoom &out", partial(live.charts.zoom_by, 2), ("Ctrl+-",)),
            ("Show &all rows", live.charts.show_all, ("Ctrl+0",)),
        ):
            self.view.addAction(action(self, title, does, *keys))
        toggle = tool_button(self.inspector.toggle, help="Show or hide the inspector (Ctrl+I)")
        toggle.setIcon(icon("inspector"))
        transport.line.addWidget(toggle)

        self.help = bar.addMenu("&Help")
        self.help.addAction(
            action(self, "&How to start", lambda: window.banner.tell(_HOW_TO), "F1")
        )
        self.help.addAction(action(self, "&About", self._about))

    def _restyle(self, dark: bool) -> None:
        themes().apply("dark" if dark else "light", self.presenting.isChecked())
        self._window.settings.set(dark=dark)

    def _present(self, presenting: bool) -> None:
        """Large type and lines, and Setup out of the way."""
        self.setup.setChecked(not presenting)
        self._restyle(self.dark.isChecked())

    def _about(self) -> None:
        try:
            number = version("stream-workbench")
        except PackageNotFoundError:
            number = "(from source)"
        self._window.banner.tell(
            f"Stream Workbench {number}, under the MIT licence. Your settings, plug-ins and "
            f"lessons are in {user_folder()}"
        )
