"""The tables under the plots: results, detectors and earlier runs."""

from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from workbench.evaluation.metrics import format_value, metric
from workbench.experiments.experiment import Experiment
from workbench.experiments.result import LearnerResult, Watch
from workbench.ui.live.session import Session
from workbench.ui.live.shown import ShownRun, short
from workbench.ui.numbers import rounded
from workbench.ui.table import TextTable
from workbench.ui.theme import themes
from workbench.ui.widgets import Remark, Tabs, chooser, column, row, tip

_DETECTOR_COLUMNS = ["Alarms", "Found", "False", "Delay", "Precision", "Recall", "F1"]


class Results(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._session = session
        self.learners = TextTable("Results", widest=22)
        self.detectors = TextTable("Detectors", text_columns=2, widest=20)
        self.earlier = QListWidget()
        self.earlier.setAccessibleName("Earlier runs")
        self.earlier.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.span = chooser("Rows that the table covers")
        self.span.addItems(["Whole run", "Recent rows"])
        self.span.setMinimumContentsLength(10)
        self.tabs = Tabs()
        self.tabs.add("Results", self.learners)
        self.tabs.add("Detectors", self.detectors)
        self.tabs.add("Earlier runs", self.earlier)
        self.source = Remark(Qt.AlignmentFlag.AlignRight)  # Setup may have moved on to another
        heading = row(self.tabs.bar, self.source, self.span, gap=10)
        heading.setStretch(1, 1)
        column(heading, self.tabs, on=self, margin=6, gap=2)
        # Figures that change at every frame cannot be read.
        self._soon = QTimer(self, singleShot=True, interval=150)
        self._soon.timeout.connect(self.refresh)
        session.changed.connect(self._schedule)
        session.earlier_changed.connect(self._list_earlier)
        for signal in (self.tabs.changed, self.span.currentIndexChanged, themes().changed):
            signal.connect(self.refresh)
        self.learners.currentCellChanged.connect(lambda index: session.set_learner(index))
        session.moment_changed.connect(self._follow_inspector)
        self.earlier.itemChanged.connect(self._tick)
        self._list_earlier()

    def height_for(self, experiment: Experiment) -> int:
        each = len(experiment.detectors) if self.tabs.current == "Detectors" else 1
        lines = 1 + len(experiment.learners) * max(each, 1)
        return self.tabs.bar.sizeHint().height() + lines * (self.fontMetrics().height() + 10) + 30

    def _follow_inspector(self) -> None:
        if self.learners.currentRow() not in (-1, self._session.learner):
            self.learners.selectRow(self._session.learner)

    def _schedule(self) -> None:
        if not (self._session.result and self._session.result.status == "running"):
            self.refresh()
        elif not self._soon.isActive():
            self._soon.start()

    def refresh(self) -> None:
        self.span.setEnabled(self.tabs.current == "Results")
        if run := self._session.shown:
            stream = run.result.experiment.stream
            self.source.setText(f"on {Path(getattr(stream, 'path', '')).name or stream.title()}")
            self.source.setToolTip(tip(str(stream)))
            self._fill_learners(run)
            self._fill_detectors(run)

    def _fill_learners(self, run: ShownRun) -> None:
        learners, recent = run.result.learners, self.span.currentIndex() == 1
        keys = list(dict.fromkeys(key for learner in learners for key in learner.metrics))
        own = [key for key in keys if all(key not in learner.recent for learner in learners)]
        first = keys[:3] if run.result.experiment.evaluator.ordered else [*keys[:2], *own]
        rest = [*(key for key in keys if key not in first), "seconds", "model_bytes"]
        watched = any(learner.watches for learner in learners)

        def figures(x: LearnerResult, wanted: list[str]) -> list[str]:
            values = (x.recent[k] if recent and k in x.recent else x.figure(k) for k in wanted)
            return [format_value(key, value) for key, value in zip(wanted, values, strict=True)]

        header = ["Learner", *(metric(key).title for key in first), *["Alarms", "Delay"] * watched]
        header += ["Rows/s", *(metric(key).title for key in rest)]
        cells = []
        for name, x in zip(run.names, learners, strict=True):
            alarms = _detector_cells(x.watches[0])[0:4:3] if watched else []
            fast = x.seconds > 0 and run.result.rows and not x.error
            speed = rounded(run.result.rows / x.seconds) if fast else "–"
            name = f"(failed) {name}" if x.error else name
            cells.append([name, *figures(x, first), *alarms, speed, *figures(x, rest)])
        self.learners.fill(header if cells else [], cells, [*map(run.colour, range(len(cells)))])

    def _fill_detectors(self, run: ShownRun) -> None:
        cells, colours = [], []
        for index, (name, learner) in enumerate(zip(run.names, run.result.learners, strict=True)):
            cells += [[name, short(w.detector), *_detector_cells(w)] for w in learner.watches]
            colours += [run.colour(index)] * len(learner.watches)
        self.detectors.fill(["Learner", "Detector", *_DETECTOR_COLUMNS], cells, colours)

    def _list_earlier(self) -> None:
        self.earlier.clear()
        for run in self._session.earlier:
            item = QListWidgetItem(_summary(run))
            item.setToolTip(tip(f"Tick to overlay it on the plots.\n{run.result.experiment}"))
            item.setData(Qt.ItemDataRole.UserRole, run.number)
            ticked = run.number in self._session.overlaid
            item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
            self.earlier.addItem(item)
        count = len(self._session.earlier)
        self.tabs.buttons["Earlier runs"].setText("Earlier runs" + f" ({count})" * bool(count))
        if not count:
            self.earlier.addItem("When you run again, this run is kept here to overlay.")

    def _tick(self, item: QListWidgetItem) -> None:
        wanted = item.checkState() == Qt.CheckState.Checked
        self._session.overlay(item.data(Qt.ItemDataRole.UserRole), wanted)


def _detector_cells(watch: Watch) -> list[str]:
    alarms, s = f"{len(watch.alarms):,}", watch.score
    if s is None:
        return [alarms] + ["–"] * (len(_DETECTOR_COLUMNS) - 1)
    delay = "–" if s.delay is None else f"{s.delay:,.0f}"
    shares = [format_value("f1", share) for share in (s.precision, s.recall, s.f1)]
    return [alarms, f"{s.hits} of {s.hits + s.misses}", f"{s.false_alarms:,}", delay, *shares]


def _summary(run: ShownRun) -> str:
    scores = [
        f"{name} {format_value(*next(iter(learner.metrics.items())))}"
        for name, learner in zip(run.names, run.result.learners, strict=True)
    ]
    return f"Run {run.number}:  {',  '.join(scores)}  on {short(run.result.experiment.stream)}"
