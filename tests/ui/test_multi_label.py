"""A multi-label stream in the real window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.ui.driving import click, open_picker, pick, run_to_end, settle
from workbench import Experiment, MultiLabelText
from workbench.ui.live.inspector import Inspector


def test_choosing_a_multi_label_stream_switches_the_learners(qtbot, window):
    setup = window.live.setup
    pick(setup.stream.button, "MultiLabelGenerator")
    settle(qtbot, window)
    assert list(map(repr, setup.learners.value())) == ["ClassifierChain()"]
    picker = open_picker(setup.learners.add_button)
    offered = {cls.__name__ for cls in picker.shown}
    picker.close()
    assert {"MLAW", "SMART", "EaHTps"} <= offered and "HoeffdingTree" not in offered


@pytest.mark.parametrize("name", ["OzaBag", "LeveragingBag", "ResetOnDrift"])
def test_a_wrapper_is_offered_with_a_multi_label_base(qtbot, window, name):
    stream = "MultiLabelGenerator"
    window.show_experiment(Experiment(stream=stream, learners=["MajorityLabelSet"], rows=300))
    settle(qtbot, window)
    pick(window.live.setup.learners.add_button, name)
    result = run_to_end(qtbot, window)
    assert result.learners[1].learner == f"{name}(base=BinaryRelevance())"
    assert result.learners[1].metrics["micro_f1"] > 0.3


def test_the_label_views(qtbot, window):
    stream = MultiLabelText(features=500, labels=6, period=3000)
    run_to_end(qtbot, window, Experiment(stream=stream, learners=["BinaryRelevance"], rows=6000))
    inspector, y = window.findChild(Inspector), stream.open().take(6000).y

    def panel(title):
        qtbot.waitUntil(lambda: title in inspector.offered)
        click(inspector.buttons[title])
        assert not inspector.current.grab().isNull()
        return inspector.current

    order = np.argsort(-y.sum(axis=0), kind="stable")
    np.testing.assert_allclose(panel("Labels").bars.values[:, 0], 100 * y.mean(axis=0)[order])
    first, second = y[:, order[:2]].T
    assert panel("Label pairs").heat.strength[0, 1] == second[first > 0].mean()
    heat = panel("Label F1").heat
    assert sorted(order[heat.marks[:, 1].astype(int)]) == np.flatnonzero(stream.touched(1)).tolist()
    QTest.mouseClick(heat, Qt.MouseButton.LeftButton, pos=QPoint(heat.width() * 3 // 4, 5))
    assert 3000 < window.live.session.cursor < 5000
    assert "Confusion" not in inspector.offered
