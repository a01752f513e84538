"""A scikit-learn classifier's own parameters in the window."""

from PySide6.QtTest import QTest

from tests.ui.driving import PATIENCE, run_to_end
from workbench import Experiment, Hyperplane, ScikitLearn


def test_its_parameters_follow_the_classifier_and_reach_it(qtbot, window):
    saved = ScikitLearn("MLPClassifier", hidden_layer_sizes=(4, 2), activation="tanh", verbose=0)
    window.show_experiment(Experiment(stream=Hyperplane(), learners=[saved], rows=300))
    editor = window.live.setup.learners.items[0]
    editor.unfold(True)
    fields = editor.form.fields
    settings = fields["settings"]
    assert editor.value() == saved
    qtbot.waitUntil(lambda: "activation" in settings.entries, timeout=PATIENCE)
    assert editor.value() == saved
    assert settings.entries["alpha"].placeholderText() == "0.0001"
    assert "regularization" in settings.entries["alpha"].toolTip()

    QTest.keyClicks(fields["classifier"].box, "DecisionTree")
    qtbot.waitUntil(lambda: "max_depth" in settings.entries, timeout=PATIENCE)
    QTest.keyClicks(settings.entries["criterion"], "entrop")
    qtbot.waitUntil(lambda: "'criterion' parameter" in editor.form.faults["settings"].text())
    QTest.keyClicks(settings.entries["criterion"], "y")
    QTest.keyClicks(settings.entries["max_depth"], "2")

    result = run_to_end(qtbot, window)
    chosen = ScikitLearn("DecisionTreeClassifier", criterion="entropy", max_depth=2)
    assert result.experiment.learners == (chosen,)
    assert result.learners[0].metrics["fits"] > 0
