"""A run as an animated GIF: the curves growing, beside the inspector if it is open."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QPoint, QTimer
from PySide6.QtGui import QColor, QImage, QPainter

from workbench.core.saving import atomic_path
from workbench.experiments.result import Result
from workbench.ui.background import Background
from workbench.ui.plots.charts import Charts
from workbench.ui.plots.pictures import picture
from workbench.ui.theme import theme

if TYPE_CHECKING:
    from workbench.ui.window import Window

FRAMES = 50
_FRAME_TIME, _LAST_FRAME_TIME = 120, 2000  # milliseconds


class Animation(QObject):
    """Takes one frame per turn of the event loop, so the window stays alive meanwhile."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._live = window, window.live
        self._steps: Iterator[None] = iter(())
        self._timer = QTimer(self, interval=5)
        self._timer.timeout.connect(self._advance)
        self._writer = Background(self)
        window.files.add_export(
            "Run as an animated &GIF…", "GIF (*.gif)", "run.gif", self.record, later=True
        )

    def record(self, result: Result, path: str) -> None:
        self._window.pages.choose("Live")
        self._window.banner.tell("Recording the animation…")
        self._steps = self._frames(result, path)
        self._timer.start()

    def _advance(self) -> None:
        if next(self._steps, False) is not None:
            self._timer.stop()

    def _frames(self, result: Result, path: str) -> Iterator[None]:
        live, session, banner = self._live, self._live.session, self._window.banner
        shown, cursor = session.shown, session.cursor
        assert shown
        yield  # lets the banner take its room before any size is read
        charts = Charts.like(live.charts, self._window)
        frames: list[tuple[tuple[int, int], bytes]] = []
        try:
            for frame in range(1, FRAMES + 1):
                if not session.shown or session.shown.number != shown.number:
                    banner.alert("The animation was not saved, as another run began.")
                    return
                row = result.rows * frame // FRAMES
                session.set_cursor(row)
                charts.display(replace(shown, result=result.until(row)))
                if live.inspector.isVisible():
                    live.inspector.refresh()
                yield
                while any(job.busy for job in live.inspector.findChildren(Background)):
                    yield
                frames.append(self._frame(charts, frames[0][0] if frames else None))
        finally:
            charts.deleteLater()
        session.set_cursor(cursor)
        write = partial(_write, frames, path)
        self._writer.submit(write, lambda _: banner.tell(f"Saved {path}"), banner.alert)

    def _frame(self, charts: Charts, size: tuple[int, int] | None) -> tuple[tuple[int, int], bytes]:
        plots, inspector = picture(charts), self._live.inspector
        side = inspector.current if inspector.isVisible() else None
        if size is None:
            width = plots.width() + (side.width() + 20 if side else 0)
            size = (width // 4 * 4, max(plots.height(), side.height() + 20 if side else 0))
        image = QImage(*size, QImage.Format.Format_RGB888)
        image.fill(QColor(theme().surface))
        with QPainter(image) as painter:
            painter.drawImage(0, 0, plots)
            if side:
                side.render(
                    painter, QPoint(plots.width() + 5, 10), renderFlags=side.RenderFlag.DrawChildren
                )
        return size, bytes(image.constBits())


def _write(frames: list[tuple[tuple[int, int], bytes]], path: str) -> None:
    from PIL import Image

    images: list[Any] = [
        Image.frombytes("RGB", size, pixels).quantize(method=Image.Quantize.FASTOCTREE)
        for size, pixels in frames
    ]
    times = [_FRAME_TIME] * (len(images) - 1) + [_LAST_FRAME_TIME]
    with atomic_path(path) as draft:
        images[0].save(
            draft, "GIF", save_all=True, append_images=images[1:], duration=times, loop=0
        )
