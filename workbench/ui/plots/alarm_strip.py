"""A lane per detector, and one for the learners' own resets."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QTransform

from workbench.experiments.result import LearnerResult
from workbench.ui.live.shown import ShownRun
from workbench.ui.plots.marks import draw_mark, draw_ticks, spread
from workbench.ui.plots.over_rows import Strip

_MOST_SHAPES = 40


def own_marks(learner: LearnerResult, kind: str) -> list[int]:
    return [event.row for event in learner.events if event.kind == kind]


class AlarmStrip(Strip):
    def __init__(self) -> None:
        super().__init__("Alarms")

    def lanes_of(self, run: ShownRun) -> list[str]:
        learners = run.result.learners
        names = [w.detector.partition("(")[0] for w in learners[0].watches] if learners else []
        resets = any(e.kind in ("reset", "warning") for x in learners for e in x.events)
        return names + ["Resets"] * resets

    def draw_lane(self, painter: QPainter, lane: int, area: QRectF, to_pixels: QTransform) -> None:
        assert self.run
        learners = self.run.result.learners
        for index, learner in enumerate(learners):
            if lane < len(learner.watches):
                watch = learner.watches[lane]
                marks = {"warning": watch.warnings, "alarm": watch.alarms}
            else:
                marks = {kind: own_marks(learner, kind) for kind in ("warning", "reset")}
            # Staggered, so that learners which notice a drift together can all be seen.
            y = area.center().y() + area.height() * 0.8 * ((index + 0.5) / len(learners) - 0.5)
            for kind, rows in marks.items():
                xs = spread(rows, area, to_pixels)[1] if rows else np.zeros(0)
                if len(xs) > _MOST_SHAPES:
                    reach = area.height() / len(learners) * (0.2 if kind == "warning" else 0.4)
                    draw_ticks(painter, xs, y - reach, y + reach, self.run.colour(index))
                    continue
                for x in xs.tolist():
                    draw_mark(painter, kind, x, y, self.run.colour(index))
