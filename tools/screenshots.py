"""Makes the pictures in docs/images again from the real window: `python -m tools.screenshots`."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from workbench import Experiment
from workbench.experiments.lessons import lesson_files, load_lesson
from workbench.ui.background import Background
from workbench.ui.lessons.player import player_of
from workbench.ui.live.session import UNLIMITED, USUAL
from workbench.ui.window import Window, opening_example

IMAGES = Path(__file__).parents[1] / "docs" / "images"
BLOBS = Experiment(stream="MovingBlobs(spread=0.13)", learners=["HoeffdingTree"], rows=50_000)


def wait(window: Window, done: Callable[[], object] = lambda: True) -> None:
    """Until `done`, and until the window has caught up."""
    calm = 0
    while calm < 4:
        loop = QEventLoop()
        QTimer.singleShot(100, loop.quit)
        loop.exec()
        busy = any(job.busy for job in window.findChildren(Background))
        calm = calm + 1 if done() and not busy else 0


def run(window: Window, experiment: Experiment, cursor: int) -> None:
    live = window.live
    window.show_experiment(experiment)
    live.transport.pace.setValue(USUAL + 10)  # slow enough for every snapshot to be taken
    live.start()
    wait(window, lambda: not live.session.run)
    live.transport.pace.setValue(USUAL)
    live.session.set_cursor(cursor)


def save(window: Window, name: str, part: QWidget | None = None) -> None:
    wait(window)
    (part or window).grab().save(str(IMAGES / f"{name}.png"))


def take_all(window: Window) -> None:
    inspector = window.live.inspector
    run(window, opening_example(), 43_000)
    save(window, "live")
    for title in ("Drifts", "Features", "Model", "Detector"):
        inspector.choose(title)
        save(window, title.lower(), inspector)
    run(window, BLOBS, 19_000)
    for title in ("Boundary", "Confusion"):
        inspector.choose(title)
        save(window, title.lower(), inspector)
    window.menus.dark.setChecked(True)
    window.menus.presenting.setChecked(True)
    window.live.transport.pace.setValue(UNLIMITED)
    player = player_of(window)
    player.play(load_lesson(lesson_files()[1]))
    for _ in range(3):
        player.next.click()
    wait(window, lambda: window.live.session.paused)
    window.live.transport.pace.setValue(USUAL)
    save(window, "lesson")


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(WORKBENCH_HOME=home, QT_QPA_PLATFORM="offscreen")
        app = QApplication([])
        window = Window()
        window.resize(1280, 720)
        window.show()
        window.add_features()
        take_all(window)
        window.close()
        app.quit()


if __name__ == "__main__":
    main()
