"""A seeded stranger works the real window. WORKBENCH_SEEDS=100 makes it a longer search."""

import os
import random
from collections import defaultdict
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QToolButton,
)

from workbench import Experiment, Grid
from workbench.ui.files import dialogs
from workbench.ui.forms.editors import ComponentEditor, ListEditor
from workbench.ui.forms.form import Form
from workbench.ui.forms.picker import Picker
from workbench.ui.live.time_travel import TimeTravel
from workbench.ui.plots.canvas import Canvas
from workbench.ui.timeline.chart import TimelineChart

TEXTS = ("", "0", "1", "2", "7", "40", "300", "0.5", "-1", "1e-7", "1e999", "nan", "9" * 30, "x")
TEXTS += ("1, 2", "[", "<b>&", "None", " 3 ", "0,5")
KEYS = [
    getattr(Qt.Key, f"Key_{name}")
    for name in ["Up", "Down", "Left", "Right", "End", "Space", "Return"]
]
STARTS = [
    Experiment(stream=stream, learners=learners, evaluator=evaluator, rows=3000)
    for stream, learners, evaluator in (
        ("Hyperplane(period=700)", ["NaiveBayes", "HoeffdingTree"], "Prequential"),
        ("MultiLabelGenerator(period=700)", ["BinaryRelevance"], "DelayedLabels(delay=50)"),
        ("CBF", ["PrototypeKNN", "NoChange"], "CrossValidation(folds=2)"),
        ("Uncertain(stream=RotatingLine(period=700, width=0))", ["ConceptMemory"], "Prequential"),
        ("DriftStream", ["ResetOnDrift", "OzaBag(size=2)"], "KFoldPrequential(folds=2)"),
        ("MultiLabelText(labels=4)", ["ClassifierChain"], "Holdout(period=500)"),
    )
]
LEFT = Qt.MouseButton.LeftButton


class Stranger:
    def __init__(self, window, seed):
        self.window, self.random = window, random.Random(seed)

    def act(self):
        moves = {self.press: 6, self.steer: 5, self.use_menu: 4, self.point: 4, self.type: 3}
        moves |= {self.choose: 2, self.pick: 3, self.look: 3, self.begin_anew: 0.4}
        self.random.choices(list(moves), list(moves.values()))[0]()
        while popup := QApplication.activePopupWidget():
            if isinstance(popup, Picker) and popup.shown:
                popup.list.setCurrentRow(self.random.randrange(len(popup.shown)))
                self.note(popup.shown[popup.list.currentRow()].__name__)
                QTest.keyClick(popup.search, Qt.Key.Key_Return)
            else:
                popup.close()

    def note(self, *words):
        print(*words, flush=True)  # pytest shows the way to a failure

    def any(self, *kinds, unless=()):
        found = [widget for kind in kinds for widget in self.window.findChildren(kind)]
        usable = [w for w in found if w.isVisible() and w.isEnabled() and w not in unless]
        return self.random.choice(usable) if usable else None

    def press(self):
        button = self.any(QAbstractButton)
        self.note("press", button.text() or button.toolTip())
        if isinstance(button, QToolButton) and button.menu():
            self.use_menu(button.menu())
        else:
            button.click()

    def steer(self):
        transport, travel = self.window.live.transport, self.window.findChild(TimeTravel)
        entries = [transport.run, transport.pause, transport.step, transport.stop]
        self.trigger([*entries, *entries, *travel.moves, *travel.changes.values()])

    def pick(self):
        editor = self.any(ComponentEditor, ListEditor)
        if (
            buttons := [b for b in editor.findChildren(QAbstractButton) if b.isVisible()]
            if editor
            else ()
        ):
            self.note("pick in", buttons[0].text())
            self.random.choice([buttons[0], buttons[-1]]).click()

    def use_menu(self, menu=None):
        menu = menu or self.random.choice([entry.menu() for entry in self.bar()[:3]])
        menu.aboutToShow.emit()
        self.trigger(menu.actions())

    def bar(self):
        return [entry for entry in self.window.menuBar().actions() if entry.menu()]

    def trigger(self, entries):
        usable = [e for e in entries if e.isEnabled() and e.isVisible() and e.text() != "&Quit"]
        if usable:
            entry = self.random.choice(usable)
            self.note("menu", entry.text())
            if entry.menu():
                self.use_menu(entry.menu())
            else:
                entry.trigger()

    def look(self):
        live = self.window.live
        if self.random.random() < 0.7:
            self.window.pages.choose("Live")
        live.inspector.choose(self.random.choice(live.inspector.offered or [""]))
        self.note("look at", live.inspector.current)

    def begin_anew(self):
        experiment = self.random.choice(STARTS)
        self.note(experiment)
        self.window.show_experiment(experiment)
        self.window.live.start()

    def type(self):
        # Text in these fields would name a host, something to download, or processes to start.
        setup = self.window.pages.page("Compare").setup
        outside = [setup.scheduler, setup.folder, *setup.workers.findChildren(QLineEdit)]
        for form in self.window.findChildren(Form):
            for name in {"scheduler", "name"} & form.fields.keys():
                outside += form.fields[name].findChildren(QLineEdit)
        if entry := self.any(QLineEdit, unless=outside):
            text = self.random.choice(TEXTS)
            self.note("type", repr(text), "into", entry.accessibleName())
            entry.selectAll()
            QTest.keyClick(entry, Qt.Key.Key_Delete)
            QTest.keyClicks(entry, text)
            QTest.keyClick(entry, Qt.Key.Key_Return)

    def choose(self):
        widget = self.any(QComboBox, QAbstractSlider)
        self.note("choose in", widget)
        if isinstance(widget, QComboBox) and widget.count():
            widget.setCurrentIndex(index := self.random.randrange(widget.count()))
            widget.activated.emit(index)
        elif isinstance(widget, QAbstractSlider):
            widget.setValue(self.random.randint(widget.minimum(), widget.maximum()))

    def point(self):
        if (view := self.any(QGraphicsView, QAbstractItemView, Canvas, TimelineChart)) is None:
            return
        area = view.viewport() if hasattr(view, "viewport") else view
        here, there = (
            QPoint(*(self.random.randrange(size + 1) for size in area.size().toTuple()))
            for _ in range(2)
        )
        how = self.random.choice(["click", "double", "drag", "wheel", "key"])
        self.note(how, type(view).__name__, here, there)
        QTest.mouseMove(area, here)
        if how == "wheel":
            turn = QPoint(0, self.random.choice([-1200, -120, 120, 1200]))
            plain = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
            places = QPointF(here), QPointF(area.mapToGlobal(here))
            wheel = QWheelEvent(
                *places, QPoint(), turn, *plain, Qt.ScrollPhase.NoScrollPhase, False
            )
            QApplication.sendEvent(area, wheel)
        elif how == "key":
            QTest.keyClick(view, self.random.choice(KEYS))
        elif how == "double":
            QTest.mouseDClick(area, LEFT, pos=here)
            QTest.mouseRelease(area, LEFT, pos=here)
        else:
            QTest.mousePress(area, LEFT, pos=here)
            QTest.mouseMove(area, end := there if how == "drag" else here)
            QTest.mouseRelease(area, LEFT, pos=end)


@pytest.mark.parametrize("seed", range(int(os.environ.get("WORKBENCH_SEEDS", 3))))
def test_no_order_of_actions_breaks_the_window(
    seed, qtbot, window, raw_errors, tmp_path, monkeypatch
):
    stranger, saved = Stranger(window, seed), []

    def ask_to_save(parent, title, kinds, start):
        saved.append(str(tmp_path / Path(start).name))
        return saved[-1]

    monkeypatch.setattr(dialogs, "ask_to_save", ask_to_save)
    monkeypatch.setattr(dialogs, "ask_to_open", lambda *_: stranger.random.choice(["", *saved]))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    compare = window.pages.page("Compare").setup
    compare.set_grid(Grid(streams="SEA", learners=["NaiveBayes", "NoChange"], rows=500))
    compare.workers.setValue(1)
    window.show_experiment(STARTS[seed % len(STARTS)])
    window.live.transport.pace.setValue(75)
    window.live.start()
    for _ in range(int(os.environ.get("WORKBENCH_ACTIONS", 60))):
        stranger.act()
        qtbot.wait(stranger.random.choice([1, 5, 25, 60]))
    window.close()  # often mid-run; the fixture looks for threads that are left


def test_no_key_has_two_meanings(window):
    for title in window.pages.buttons:
        window.pages.choose(title)
        meanings = defaultdict(list)
        for entry in window.findChildren(QAction):
            for key in entry.shortcuts() if entry.isVisible() else ():
                meanings[key.toString()].append(entry.text())
        assert {key: texts for key, texts in meanings.items() if len(texts) > 1} == {}
