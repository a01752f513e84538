"""The Live view, driven as a user would."""

import csv
import json
import shlex
from xml.etree import ElementTree

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QApplication

from tests.support import Breaking
from tests.ui.driving import (
    PATIENCE,
    click,
    drop,
    menu,
    open_picker,
    pick,
    run_to_end,
    settle,
    type_into,
    wait_for,
)
from workbench import Experiment, File, Hyperplane, NaiveBayes, load_experiment
from workbench.cli.app import main
from workbench.ui.files import dialogs
from workbench.ui.files.recovery import Recovery
from workbench.ui.live.session import SLOWEST, UNLIMITED
from workbench.ui.theme import theme

SHORT = Experiment(stream=Hyperplane(period=3000), learners=["NaiveBayes", "NoChange"], rows=6000)


@pytest.fixture
def save_as(monkeypatch, tmp_path):
    def answer(name):
        monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: str(tmp_path / name))
        return tmp_path / name

    return answer


def test_one_click_gives_a_drifting_plot(qtbot, window):
    result = run_to_end(qtbot, window)
    charts, table = window.live.charts, window.live.results.learners
    assert [chart.title.currentText() for chart in charts.metrics] == ["Accuracy", "Kappa"]
    assert all(curve.getData()[0][-1] == 100_000 for curve in charts.metrics[1].curves)
    assert {"true drift", "alarm", "HoeffdingTree"} <= {e.text for e in charts.legend.entries}
    assert charts.strips[0].lanes == ["ADWIN", "Resets"]
    assert table.cells[0][1] == f"{result.learners[0].metrics['accuracy']:.2%}"


def test_five_clicks_compare_two_learners_on_a_chosen_stream(qtbot, window):
    setup = window.live.setup
    for button, search in ((setup.stream.button, "sea"), (setup.learners.items[1].button, "nai")):
        assert not button.visibleRegion().isEmpty()
        picker = open_picker(button)  # the first and third clicks
        qtbot.keyClicks(picker.search, search)
        entry = picker.list.visualItemRect(picker.list.item(0)).center()
        qtbot.mouseClick(picker.list.viewport(), Qt.MouseButton.LeftButton, pos=entry)
    click(window.live.transport.run_button)
    qtbot.waitUntil(lambda: window.live.session.result.rows > 1000, timeout=PATIENCE)
    wanted = Experiment(stream="SEA", learners=["HoeffdingTree", "NaiveBayes"])
    assert window.live.session.result.experiment == wanted
    assert [len(curve.getData()[0]) > 1 for curve in window.live.charts.metrics[0].curves] == [
        True,
        True,
    ]


def test_window_command_and_python_give_the_same_numbers(qtbot, window, capsys):
    setup = window.live.setup
    pick(setup.stream.button, "random tree")
    pick(setup.learners.add_button, "naive")
    pick(setup.detectors.add_button, "ddm")
    type_into(setup.numbers.fields["rows"], "4,000")
    type_into(setup.numbers.fields["seed"], "5")
    shown = [learner.metrics for learner in run_to_end(qtbot, window).learners]
    menu(window, "Copy as command").trigger()
    assert main([*shlex.split(QApplication.clipboard().text())[1:], "--json"]) == 0
    assert [x["metrics"] for x in json.loads(capsys.readouterr().out)["learners"]] == shown
    menu(window, "Copy as Python").trigger()
    program = {}
    exec(QApplication.clipboard().text(), program)
    assert [learner.metrics for learner in program["result"].learners] == shown
    assert len(shown) == 3 and len(program["result"].learners[0].watches) == 2


def test_step_pause_resume_and_stop(qtbot, window):
    live = window.live
    transport, session = live.transport, live.session
    transport.pace.setValue(SLOWEST)
    for rows in (100, 200):
        click(transport.buttons[transport.step])
        qtbot.waitUntil(lambda rows=rows: session.result.rows == rows, timeout=PATIENCE)
    assert wait_for(qtbot, window, "paused").rows == 200
    assert transport.run_button.text() == "Resume"
    click(transport.run_button)
    qtbot.waitUntil(lambda: session.result.rows > 200, timeout=PATIENCE)
    click(transport.buttons[transport.pause])
    rows = wait_for(qtbot, window, "paused").rows
    click(transport.buttons[transport.stop])
    assert wait_for(qtbot, window, "stopped").rows == rows < 300
    assert live.charts.metrics[0].curves[0].getData()[0][-1] == rows


def test_pause_at_drift(qtbot, window):
    transport = window.live.transport
    transport.at_drift.setChecked(True)
    transport.pace.setValue(UNLIMITED)
    click(transport.run_button)
    result = wait_for(qtbot, window, "paused")
    assert 0 < result.rows - min(min(x.alarms, default=10**9) for x in result.learners) <= 256


def test_an_earlier_run_can_be_overlaid(qtbot, window):
    run_to_end(qtbot, window, SHORT)
    run_to_end(qtbot, window, SHORT.replace(learners=["HoeffdingTree"]))
    assert len(window.live.charts.metrics[0].curves) == 1
    window.live.results.earlier.item(0).setCheckState(Qt.CheckState.Checked)
    names = [entry.text for entry in window.live.charts.legend.entries]
    assert names[:3] == ["HoeffdingTree", "Run 1: NaiveBayes", "Run 1: NoChange"]


def test_plots_fit_negative_values_and_read_out_the_row_pointed_at(qtbot, window):
    result = run_to_end(qtbot, window, SHORT)
    chart, curve = window.live.charts.metrics[1], result.learners[1].curve
    chart.choose("kappa_m")
    assert chart.plot.view.viewRange()[1][0] < curve["kappa_m"][curve["row"] > 50].min() < 0
    window.live.charts.metrics[0].plot.hovered.emit(2000)
    assert f"{curve['kappa_m'][curve['row'] == 2000][0]:.2%}" in chart.readout.text()


def test_a_bad_value_is_flagged_beside_its_field_and_the_last_run_stays(qtbot, window):
    result = run_to_end(qtbot, window, SHORT)
    form = window.live.setup.stream.form
    for text, words in (("7", "at most 1"), ("lots", "a number"), ("1,000", "could mean either")):
        type_into(form.fields["noise"], text)
        assert words in form.faults["noise"].text() and form.faults["noise"].isVisible()
    click(window.live.transport.run_button)
    assert "noise" in window.banner.message.text() and window.live.session.result is result
    for text, noise in (("1e-7", 1e-7), ("0,25", 0.25)):
        type_into(form.fields["noise"], text)
        assert window.live.setup.experiment().stream.noise == noise
        assert not form.faults["noise"].isVisible()


def test_a_failing_learner_gives_one_message_and_the_others_finish(qtbot, window):
    result = run_to_end(qtbot, window, SHORT.replace(learners=[Breaking(), NaiveBayes()]))
    recovery = window.findChild(Recovery)
    recovery.keep()  # it cannot save this learner, and must not say so over the failure
    qtbot.waitUntil(lambda: not recovery.background.busy)
    assert window.banner.message.text().count("a fault in the learner") == 1
    assert result.learners[1].curve["row"][-1] == 6000
    assert len(window.live.charts.metrics[0].curves[0].getData()[0]) > 0


def test_a_dropped_file_runs_and_a_broken_row_keeps_the_curve(qtbot, window, tmp_path):
    path = tmp_path / "<b>&rows.arff"
    header = "@relation r\n@attribute x numeric\n@attribute c {a,b}\n@data\n"
    path.write_text(header + "1,a\n2,b\n" * 1000 + "oops,a\n")
    drop(window.live.inspector, path)
    result = run_to_end(qtbot, window)
    assert (result.status, result.rows) == ("failed", 2000)
    assert "line 2" in window.banner.message.text() and "oops" in window.banner.message.text()
    assert window.live.setup.experiment().stream == File(path)
    tooltip = QTextDocument()
    tooltip.setHtml(window.live.setup.stream.button.toolTip())
    assert path.name in tooltip.toPlainText()


def test_a_missing_file_leaves_the_setup_alone(window, tmp_path):
    before = window.live.setup.experiment()
    window.files.open(tmp_path / "gone.arff")
    assert "gone.arff" in window.banner.message.text()
    assert window.live.setup.experiment() == before


def test_pickers_and_learners_follow_the_kind_of_stream(qtbot, window):
    setup, before = window.live.setup, window.live.setup.learners.value()

    def offered():
        picker = open_picker(setup.learners.add_button)
        names = {cls.__name__ for cls in picker.shown}
        picker.close()
        return names

    assert "HoeffdingTree" in offered() and "MLAW" not in offered()
    pick(setup.stream.button, "multi label generator")
    settle(qtbot, window)
    assert "MLAW" in offered() and "HoeffdingTree" not in offered()
    assert all(learner.multi_label for learner in setup.learners.value())
    pick(setup.stream.button, "sea")
    settle(qtbot, window)
    assert setup.learners.value() == before


def test_save_and_open_the_experiment(window, save_as):
    window.show_experiment(SHORT)
    path = save_as("mine.toml")
    menu(window, "Save experiment…").trigger()
    assert load_experiment(path) == SHORT
    pick(window.live.setup.stream.button, "sea")
    window.files.open(path)
    assert window.live.setup.experiment() == SHORT


def test_exports(qtbot, window, save_as):
    result = run_to_end(qtbot, window, SHORT)
    files = {}
    for title, name in (
        ("Curves as CSV…", "c.csv"),
        ("Plots as PNG…", "p.png"),
        ("Plots as SVG…", "p.svg"),
        ("Run as an animated GIF…", "r.gif"),
    ):
        files[name] = save_as(name)
        menu(window, title).trigger()
    with files["c.csv"].open() as curves:
        kappas = [
            float(x["kappa"]) for x in csv.DictReader(curves) if x["learner"] == "NaiveBayes()"
        ]
    assert kappas == result.learners[0].curve["kappa"].tolist()
    colours = {rgb: n for n, rgb in Image.open(files["p.png"]).convert("RGB").getcolors(10**6)}
    assert {theme().colour(n).getRgb()[:3] for n in (0, 1)} <= set(colours)
    assert colours[255, 255, 255] > 0.75 * sum(colours.values())
    words = set(ElementTree.parse(files["p.svg"]).getroot().itertext())
    assert {"Accuracy", "Kappa", "NaiveBayes", "true drift"} <= words
    qtbot.waitUntil(files["r.gif"].exists, timeout=PATIENCE)
    assert Image.open(files["r.gif"]).n_frames > 40


def test_setup_theme_and_layout_are_remembered(new_window):
    first = new_window()
    first.show_experiment(SHORT)
    menu(first, "Dark theme").trigger()
    menu(first, "Inspector").trigger()
    first.close()
    second = new_window()
    assert second.live.setup.experiment() == SHORT
    assert theme().name == "dark" and not second.live.inspector.isVisible()


def test_closing_mid_run_ends_the_thread(qtbot, window):
    window.show_experiment(SHORT.replace(rows=10**10))
    click(window.live.transport.run_button)
    qtbot.waitUntil(lambda: window.live.session.result.rows > 0, timeout=PATIENCE)
    run = window.live.session.run
    window.close()
    assert run.join(0) and run.result.status == "stopped"


def test_a_file_dropped_on_a_path_replaces_it(qtbot, window, tmp_path):
    for name in ("old.csv", "new.csv"):
        (tmp_path / name).write_text("x,class\n1,a\n2,b\n")
    window.files.open(tmp_path / "old.csv")
    settle(qtbot, window)
    drop(window.live.setup.stream.form.fields["path"].entry, tmp_path / "new.csv")
    assert window.live.setup.stream.value() == File(tmp_path / "new.csv")


def test_the_results_name_their_stream_and_follow_the_inspector(qtbot, window):
    run_to_end(qtbot, window, SHORT)
    results = window.live.results
    pick(window.live.setup.stream.button, "sea")
    assert results.source.text() == "on Hyperplane"
    results.learners.selectRow(1)
    window.live.inspector.learner.activated.emit(0)
    assert results.learners.currentRow() == 0


def test_a_run_begun_from_another_page_comes_into_view(window):
    window.pages.choose("Lessons")
    window.live.transport.step.trigger()
    assert window.pages.current == "Live"


def test_only_a_first_start_on_a_small_screen_fills_it(new_window):
    first = new_window()
    assert first.screen().availableSize().height() < 860 and first.cramped
    first.close()
    assert not new_window().cramped


@pytest.mark.parametrize("pixels", [20, 35, 60, 400])
def test_axis_labels_keep_a_line_apart(window, pixels):
    axis = window.live.charts.metrics[0].plot.left
    [(step, _)] = axis.tickSpacing(0.55, 0.95, pixels)
    assert step / 0.4 * pixels >= 16
