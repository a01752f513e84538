from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.ui.driving import named
from workbench import SEA, HoeffdingTree
from workbench.ui.files.moa_bar import MoaBar


def test_a_pasted_task_is_set_up_or_refused_by_name(window):
    bar, before = window.findChild(MoaBar), window.live.setup.experiment()
    QApplication.clipboard().setText("EvaluatePrequential -l <b>x</b>")
    named(window.live, "Paste").trigger()
    assert bar.isVisible() and "<b>x</b> has no counterpart" in bar.fault.text()
    assert window.live.setup.experiment() == before

    bar.entry.setText("EvaluatePrequential -l (trees.HoeffdingTree -g 50) -s SEAGenerator -i 900")
    QTest.keyClick(bar.entry, Qt.Key.Key_Return)
    made = window.live.setup.experiment()
    assert (made.stream, made.learners, made.rows) == (
        SEA(),
        (HoeffdingTree(grace_period=50),),
        900,
    )
    assert bar.isHidden()
