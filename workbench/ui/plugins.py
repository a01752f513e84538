"""Tells the user about plug-ins that were left out."""

from typing import TYPE_CHECKING

from workbench.core import registry
from workbench.ui.background import Background

if TYPE_CHECKING:
    from workbench.ui.window import Window


def add_to(window: Window) -> None:
    def report(problems: list[str]) -> None:
        if problems:
            window.banner.alert("\n".join(problems))

    # In the background, as a plug-in may import large libraries.
    Background(window).submit(registry.problems, report, window.banner.alert)
