import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.ui.driving import PATIENCE, click, run_to_end, settle, wait_for
from workbench import CBF, Experiment, File, TrainTest
from workbench.ui.files import dialogs
from workbench.ui.study import Study


def panel(qtbot, window, title):
    inspector = window.live.inspector
    qtbot.waitUntil(lambda: title in inspector.offered, timeout=PATIENCE)
    click(inspector.buttons[title])
    return inspector.current


def test_the_study_runs_on_the_chosen_data_and_exports(qtbot, window, tmp_path, monkeypatch):
    own = Experiment(
        stream=CBF(noise=0.1), learners=["NaiveBayes"], evaluator=TrainTest(), rows=300
    )
    window.show_experiment(own)
    settle(qtbot, window)
    study = window.findChild(Study)
    study.action.trigger()
    result = wait_for(qtbot, window, "finished", "failed")
    assert (result.experiment.stream, result.rows, len(result.learners)) == (own.stream, 300, 12)
    assert window.live.stage.current == "Trade-off"

    names = [item.button.text() for item in window.live.setup.learners.items]
    assert names[:5] == ["No reduction", "ENN", "CNN", "RSP3", "ENN + CNN"]
    assert len(set(names)) == 12

    view = study.page
    window.grab()
    point = next(point for point in view.points if point.learner == 5)
    spot = view.plot.mapFromScene(view.scene_place(point))
    QTest.mouseClick(view.plot.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    assert window.live.session.learner == 5

    prototypes = panel(qtbot, window, "Prototypes")
    qtbot.waitUntil(lambda: "edited" in prototypes.marks, timeout=PATIENCE)
    totals = {kind: marks.total for kind, marks in prototypes.marks.items()}
    assert totals["dropped"] + totals["edited"] + totals["kept"] == 300
    window.grab()
    monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: str(tmp_path / "small.csv"))
    click(prototypes.export)
    qtbot.waitUntil(lambda: "Saved" in window.banner.message.text(), timeout=PATIENCE)
    with File(tmp_path / "small.csv").open() as reader:
        assert len(reader.take()) == totals["kept"] + totals["made"]

    gallery = panel(qtbot, window, "Series").gallery
    qtbot.waitUntil(lambda: len(gallery.examples) == 3, timeout=PATIENCE)
    before = gallery.grab().toImage()
    click(window.live.inspector.current.next)
    assert gallery.grab().toImage() != before
    assert len(panel(qtbot, window, "Trade-off").view.points) == 12


def test_the_study_stops_and_gives_the_set_up_back(qtbot, window):
    own = window.live.setup.experiment()
    window.findChild(Study).action.trigger()
    qtbot.waitUntil(lambda: window.live.session.run is not None, timeout=PATIENCE)
    window.live.transport.stop.trigger()
    assert wait_for(qtbot, window, "stopped", "finished").status == "stopped"
    click(window.banner.button)
    assert window.live.setup.experiment() == own


@pytest.mark.parametrize("stream", ["STAGGER", "Filtered(SEA, [SelectFeatures('1')])"])
def test_on_a_stream_the_latest_rows_are_shown(qtbot, window, stream):
    experiment = Experiment(stream=stream, learners=["PrototypeKNN", "NaiveBayes"], rows=900)
    run_to_end(qtbot, window, experiment)
    prototypes = panel(qtbot, window, "Prototypes")
    qtbot.waitUntil(lambda: "The last 500 rows" in prototypes.summary.text(), timeout=PATIENCE)
    window.grab()
    window.live.session.set_learner(1)
    qtbot.waitUntil(lambda: "keeps no prototypes" in prototypes.summary.text())
    assert not prototypes.export.isEnabled()
