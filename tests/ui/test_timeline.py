"""The timeline editor, in the real window."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import workbench as wb
from tests.ui.driving import click, pick, run_to_end, settle, type_into
from workbench import SEA, DriftStream, Segment

A, B = SEA(), SEA(function=2)


@pytest.fixture
def editor(window, qtbot):
    window.live.setup.set_stream(
        DriftStream([Segment(A, 4000), Segment(B, 4000), Segment(A, 2000)])
    )
    settle(qtbot, window)
    return window.live.setup.stream.form.fields["segments"]


def shape(editor):
    return [(s.stream.function, s.length, s.width) for s in editor.value()]


def at(editor, row, top=False):
    band = editor.chart.band
    return QPoint(round(editor.chart.x_of(row)), round(band.top() if top else band.center().y()))


def drag(editor, start, end):
    QTest.mousePress(editor.chart, Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(editor.chart, end)
    QTest.mouseRelease(editor.chart, Qt.MouseButton.LeftButton, pos=end)


def test_buttons_add_repeat_reorder_and_remove(editor):
    click(editor.add)
    assert shape(editor)[3] == (3, 2000, 0)
    click(editor.earlier)
    click(editor.repeat)
    assert [function for function, _, _ in shape(editor)] == [1, 2, 3, 1, 3]
    for _ in range(6):
        click(editor.remove)
    assert shape(editor) == [(1, 4000, 0)]


def test_dragging_resizes_widens_and_reorders(editor):
    drag(editor, at(editor, 4000), at(editor, 3000))
    assert shape(editor) == [(1, 3000, 0), (2, 5000, 0), (1, 2000, 0)]
    drag(editor, at(editor, 3000, top=True), at(editor, 5000))
    assert shape(editor)[1] == (2, 5000, 2000)
    drag(editor, at(editor, 6500), at(editor, 500))
    assert shape(editor) == [(2, 5000, 2000), (1, 3000, 0), (1, 2000, 0)]
    assert editor.extent.fields["width"].entry.text() == "2,000"
    drag(editor, at(editor, 5000), at(editor, 20_000))
    assert [length for _, length, _ in shape(editor)] == [7999, 1, 2000]


def test_a_concept_changes_in_all_its_segments_even_by_way_of_another(editor):
    for function in "24":
        type_into(editor.concept.form.fields["function"], function)
    assert [function for function, _, _ in shape(editor)] == [4, 2, 4]
    assert "period" not in editor.concept.form.fields


def test_a_bad_width_is_flagged_and_stops_the_run(editor, window):
    QTest.keyClick(editor.chart, Qt.Key.Key_Right)
    type_into(editor.extent.fields["width"], "5000")
    assert "at most the length" in editor.extent.faults["width"].text()
    with pytest.raises(wb.ParameterError):
        window.live.setup.experiment()


def test_another_generator_takes_over_the_whole_timeline_and_runs(editor, window, qtbot):
    pick(editor.concept.button, "stagger")
    assert [s.stream for s in editor.value()] == [wb.STAGGER(function=f) for f in (1, 2, 1)]
    result = run_to_end(qtbot, window)
    assert result.rows == 10_000
    assert [(d.start, d.concept) for d in result.true_drifts] == [(4000, "B"), (8000, "A")]
    assert not window.live.setup.area.horizontalScrollBar().maximum()
