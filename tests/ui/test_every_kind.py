"""Each kind of stream as a file, through the Data page, a run, every panel and every export."""

import os
from pathlib import Path

import pytest

from tests.sweep.cases import KINDS, kind, small
from tests.ui.driving import PATIENCE, inspect, run_to_end, settle
from workbench import Experiment, File, export, load_result
from workbench.core import registry
from workbench.ui.background import Background
from workbench.ui.files import dialogs

EVERYTHING = "WORKBENCH_SEEDS" in os.environ
LEARNERS = ["HoeffdingTree", "SGD", "PrototypeKNN", "BinaryRelevance"]


def idle(qtbot, window):
    jobs = window.findChildren(Background)
    qtbot.waitUntil(lambda: not any(job.busy for job in jobs), timeout=PATIENCE)
    window.grab()


@pytest.mark.parametrize("name", KINDS if EVERYTHING else ["one row", "huge", "multi-label row"])
def test_the_window_shows_it(name, qtbot, window, raw_errors, tmp_path, monkeypatch):
    export(kind(name), tmp_path / "data.arff", 200)
    window.files.open(tmp_path / "data.arff")
    settle(qtbot, window)
    idle(qtbot, window)
    schema = window.live.setup.schema
    assert schema.n_features == kind(name).open().schema.n_features
    classes = registry.components("learner") if EVERYTHING else map(registry.find, LEARNERS)
    learners = [learner for learner in map(small, classes) if not learner.objection(schema)]
    stream = File(tmp_path / "data.arff")
    experiment = Experiment(stream=stream, learners=learners, detector="DDM(min_rows=5)")
    result = run_to_end(qtbot, window, experiment)
    assert result.status == "finished" and not any(x.error for x in result.learners)
    window.live.inspector.refresh()
    for index in range(len(learners)):
        window.live.session.set_learner(index)
        window.live.session.set_cursor(result.rows // 2 if index % 2 else None)
        for title in window.live.inspector.offered if index < 3 else ["Model"]:
            inspect(qtbot, window, title).grab()
    monkeypatch.setattr(dialogs, "ask_to_save", lambda *asked: str(tmp_path / Path(asked[-1]).name))
    for entry in (*window.files.exports.actions(), *window.files.of_live):
        if not entry.menu() and "GIF" not in entry.text():
            entry.trigger()
            idle(qtbot, window)
    assert load_result(tmp_path / "run.wbrun").to_dict() == result.to_dict()
    assert (tmp_path / "predictions.csv").exists(), window.banner.message.text()
