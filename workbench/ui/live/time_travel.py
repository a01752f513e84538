"""Moving the time cursor by key, replaying from it, and making a drift by hand."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolButton

from workbench.core.errors import ParameterError
from workbench.core.stream import Stream
from workbench.experiments.incidents import incidents
from workbench.streams.drift.steered import Change, Steered, steering_fault
from workbench.ui.actions import action
from workbench.ui.live.shown import ShownRun
from workbench.ui.widgets import tool_button

if TYPE_CHECKING:
    from workbench.ui.window import Window

_NOISE = (0.1, 0.2, 0.3, 0.0)
_CHANGES = {noise: Change(noise=noise) for noise in (None, *_NOISE)}


class TimeTravel(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._live, self._session = window, window.live, window.live.session
        self._stream: Stream | None = None  # the run's stream as last seen
        self._original: ShownRun | None = None  # the run before, which this one may repeat
        self.next = action(self, "&Next drift", partial(self._jump, 1), "Ctrl+]", "F8")
        self.previous = action(self, "Pre&vious drift", partial(self._jump, -1), "Ctrl+[", "F7")
        self.replay = action(self, "Repla&y from the cursor", self._replay, "Ctrl+Shift+R")
        self.moves = [
            self.previous,
            self.next,
            action(self, "Cursor &back", partial(self._nudge, -1), "Alt+Left"),
            action(self, "Cursor f&orward", partial(self._nudge, 1), "Alt+Right"),
            self.replay,
        ]
        self.menu = QMenu("Drift no&w", window)
        self.changes: dict[float | None, QAction] = {
            None: action(self, "Next &concept", partial(self._steer, None), "Ctrl+B"),
            **{
                noise: action(self, _noise_title(noise), partial(self._steer, noise))
                for noise in _NOISE
            },
        }
        self.menu.addActions(list(self.changes.values()))
        self.button = tool_button(
            self.changes[None].trigger, "Drift now", "bolt", "Change the concept by hand (Ctrl+B)"
        )
        self.button.setMenu(self.menu)
        self.button.setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)
        self._live.transport.tools.addWidget(self.button)
        run_menu = window.menus.run
        run_menu.addMenu(self.menu)
        run_menu.addSeparator()
        run_menu.addActions(self.moves)
        self._live.inspector.add_button(
            tool_button(self._replay, picture="replay", help="Replay from here (Ctrl+Shift+R)")
        )
        self._session.changed.connect(self._refresh)
        self._session.changed.connect(self._check_repeat)
        self._session.started.connect(self._began)
        self._refresh()

    def _began(self) -> None:
        result = self._session.result
        self._stream = result.experiment.stream if result else None
        self._original = next(iter(self._session.earlier), None) if self._session.run else None

    def _check_repeat(self) -> None:
        """A saved run may be older than its learners or its data, and then cannot be replayed."""
        result, original = self._session.result, self._original
        if not (result and original and original.result.experiment == result.experiment):
            self._original = None
        elif result.departs_from(original.result):
            self._original = None
            self._window.banner.tell(
                f"This run scores differently from run {original.number}, so these are not that "
                "run's models. Its data, a plug-in or the release has changed."
            )

    def _refresh(self) -> None:
        result = self._session.result
        for move in self.moves:
            move.setEnabled(bool(result and result.rows))
        for noise, choice in self.changes.items():
            choice.setEnabled(self._can_steer(noise))
        self.button.setEnabled(any(choice.isEnabled() for choice in self.changes.values()))
        if result and self._stream and result.experiment.stream is not self._stream:
            self._record(result.experiment.stream)

    def _can_steer(self, noise: float | None) -> bool:
        result = self._session.result
        if not (self._session.run and result and result.schema):
            return False
        stream = result.experiment.stream
        stream = stream.stream if isinstance(stream, Steered) else stream
        fault = steering_fault(stream, result.schema, _CHANGES[noise])
        return result.experiment.evaluator.ordered and not fault

    def _steer(self, noise: float | None) -> None:
        if self._session.run:
            self._session.run.drift_now(noise)

    def _record(self, stream: Stream) -> None:
        """Put the changes into Setup, unless the user has moved on to another stream there."""
        before, self._stream = self._stream, stream
        try:
            if self._live.setup.stream.value() == before:
                self._live.setup.set_stream(stream)
        except ParameterError:
            return

    def _jump(self, way: int) -> None:
        result, cursor = self._session.result, self._session.cursor
        if result and result.learners:
            rows = [i.row for i in incidents(result, result.learners[self._session.learner])]
            if way > 0:
                later = (row for row in rows if cursor is None or row > cursor)
                self._go(next(later, None))
            else:
                earlier = (row for row in reversed(rows) if cursor is None or row < cursor)
                self._go(next(earlier, cursor))

    def _nudge(self, way: int) -> None:
        if result := self._session.result:
            at = result.rows if self._session.cursor is None else self._session.cursor
            self._go(max(0, at + way * max(1, result.expected_rows // 100)))

    def _go(self, row: int | None) -> None:
        self._window.menus.inspector.setChecked(True)
        self._session.set_cursor(row)

    def _replay(self) -> None:
        if shown := self._session.shown:
            at = self._session.cursor or 0
            self._session.start(shown.result.experiment, shown.colours, skip_to=at)


def _noise_title(noise: float) -> str:
    return f"{noise:.0%} added label noise" if noise else "No added label noise"
