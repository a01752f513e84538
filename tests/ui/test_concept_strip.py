from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest

from tests.ui.driving import run_to_end
from workbench import Experiment
from workbench.core.learner import Event
from workbench.ui.plots.concept_strip import ConceptStrip, Span, counterparts, learned_spans

RECURRING = Experiment(
    stream="Hyperplane(concepts=2, period=8000)",
    learners=["NaiveBayes", "ConceptMemory"],
    rows=32_000,
)


def strip_of(window):
    return next(strip for strip in window.live.charts.strips if isinstance(strip, ConceptStrip))


def place(strip, row, lane):
    return strip.mapFromScene(strip.view.mapViewToScene(QPointF(row, lane + 0.5)))


def test_a_restored_concept_looks_like_the_true_one_that_came_back(qtbot, window):
    run_to_end(qtbot, window, RECURRING)
    strip = strip_of(window)
    qtbot.waitUntil(lambda: strip.lanes == ["Concept", "Learned"] and strip.isVisible())
    picture = strip.grab().toImage()
    true, learned = (
        [picture.pixel(place(strip, row, lane)) for row in range(2500, 32_000, 8000)]
        for lane in (0, 1)
    )
    assert learned == true
    assert true[0] == true[2] != true[1] == true[3]
    legend = {entry.text for entry in window.live.charts.legend.entries}
    assert legend >= {"new concept", "stored", "restored"}
    QTest.mouseMove(strip.viewport(), place(strip, 20_000, 1) + QPoint(1, 0))
    qtbot.waitUntil(lambda: "ConceptMemory: concept 1, restored at row 16," in strip.toolTip())


def test_it_is_hidden_without_a_learner_that_keeps_concepts(qtbot, window):
    run_to_end(qtbot, window, RECURRING.replace(learners=["NaiveBayes"]))
    assert strip_of(window).isHidden()


def test_the_ready_experiment_opens_from_the_menu(window):
    (entry,) = (a for a in window.files.examples.actions() if "uncertain stream" in a.text())
    entry.trigger()
    assert repr(window.live.setup.stream.value()).startswith("Uncertain(Hyperplane(concepts=5")


def test_spans_follow_the_events_and_pair_with_the_truth_by_overlap():
    events = [Event(0, "new concept", "1"), Event(11, "new concept", "2"), Event(11, "stored", "1")]
    spans = learned_spans([*events, Event(15, "reset"), Event(23, "restored", "1")], 30)
    assert spans == [
        Span(0, 11, "1", "new concept", True),
        Span(11, 23, "2", "new concept", False),
        Span(23, 30, "1", "restored", False),
    ]
    truth = [Span(0, 10, "A"), Span(10, 20, "B"), Span(20, 30, "A")]
    assert counterparts(spans, truth) == {"1": "A", "2": "B"}
