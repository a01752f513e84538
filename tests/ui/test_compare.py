import os

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from tests.experiments.troublemakers import _Waits
from tests.ui.driving import PATIENCE, click, drop, named, pick, type_into
from workbench import File, Grid, ParameterError, load_comparison, load_grid, save_grid
from workbench.ui.compare.sweeps import listed_values
from workbench.ui.files import dialogs


def page(window):
    window.pages.choose("Compare")
    return window.pages.page("Compare")


def idle(qtbot, view):
    work = (view.session, view.loading, view.findings.background, view.controls.writing)
    qtbot.waitUntil(lambda: not any(part.busy for part in work), timeout=PATIENCE)


def test_a_grid_is_set_up_by_clicking_run_analysed_and_there_at_the_next_start(
    qtbot, new_window, tmp_path, monkeypatch
):
    window = new_window()
    view = page(window)
    setup = view.setup
    setup.set_grid(Grid(streams="Hyperplane(period=500)", learners=["NaiveBayes", "NoChange"]))
    pick(setup.learners.add_button, "majority class")
    setup.sweeps.menu.aboutToShow.emit()
    submenus = {menu.title(): menu for menu in setup.sweeps.menu.findChildren(QMenu)}
    named(submenus["Hyperplane"], "Noise").trigger()
    QTest.keyClicks(setup.sweeps.entries["Hyperplane.noise"], "0.1, 7")
    click(view.controls.run_button)
    assert view.session.run is None and "noise must be" in setup.sweeps.fault.text()
    setup.sweeps.entries["Hyperplane.noise"].setText("0.05, 0.1, 0.2")
    type_into(setup.numbers.fields["seeds"], "2")
    type_into(setup.numbers.fields["rows"], "1200")
    setup.workers.setValue(1)
    click(view.controls.run_button)
    idle(qtbot, view)

    stored = load_comparison(setup.out)
    assert stored.counts() == {"finished": 18}
    matrix, mean = view.board.matrix, stored.analyse().mean
    assert matrix.model().index(2, 0).data().startswith(f"{100 * mean[2, 0]:.2f} ± ")
    for title in view.findings.tabs.buttons:
        click(view.findings.tabs.buttons[title])
        idle(qtbot, view)
        assert view.findings.tabs.isVisible(), view.findings.message.text()
        window.grab()
    assert len(view.findings.curves.bands) == len(view.findings.costs.points) == 3
    assert view.findings.diagram.renderer.isValid()
    assert "Too little data" in view.findings.verdicts[1].text()

    view.board.figure.activated.emit(view.session.metrics.index("kappa"))
    idle(qtbot, view)
    monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: str(tmp_path / "a.tex"))
    named(view.controls.export.menu(), "LaTeX").trigger()
    idle(qtbot, view)
    assert "Kappa" in (tmp_path / "a.tex").read_text(encoding="utf-8")

    last_chip = matrix.visualRect(matrix.model().index(1, 0)).bottomRight() - QPoint(20, 8)
    QTest.mouseClick(matrix.viewport(), Qt.MouseButton.LeftButton, pos=last_chip)
    click(view.board.open)
    opened = window.live.session.result
    assert window.pages.current == "Live" and opened.rows == 1200
    assert (opened.experiment.stream.noise, opened.experiment.seed) == (0.1, 2)
    assert window.live.setup.experiment() == opened.experiment

    grid = setup.grid()
    window.close()
    again = page(new_window())
    idle(qtbot, again)
    assert again.setup.grid() == grid and again.session.comparison.counts() == {"finished": 18}


def test_a_cell_is_cancelled_and_retried_and_closing_ends_the_workers(qtbot, window, tmp_path):
    psutil = pytest.importorskip("psutil")
    view = page(window)
    view.setup.set_grid(Grid(streams="SEA", learners=_Waits(gate=str(tmp_path / "a")), rows=50))
    click(view.controls.run_button)
    qtbot.waitUntil(view.board.cancel.isVisible, timeout=PATIENCE)
    click(view.board.cancel)
    idle(qtbot, view)
    assert view.board.cell.state == "cancelled"
    click(view.board.retry)
    qtbot.waitUntil(lambda: view.board.cell.state == "running", timeout=PATIENCE)
    workers = [p for p in psutil.Process(os.getpid()).children() if "grid" in str(p.cmdline())]
    window.close()
    assert workers and not any(worker.is_running() for worker in workers)


def test_a_grid_file_opens_without_running_and_saves_again(window, tmp_path, monkeypatch):
    sweeps = {
        "HoeffdingTree.leaves": ["majority", "adaptive"],
        "HoeffdingTree.max_nodes": [None, 5],
    }
    grid = Grid(streams="SEA", learners="HoeffdingTree", seeds=[7], sweeps=sweeps)
    save_grid(grid, tmp_path / "grid.toml")
    window.files.open(tmp_path / "grid.toml")
    assert window.pages.current == "Compare" and page(window).session.run is None
    assert page(window).setup.grid().swept_learners() == grid.swept_learners()
    monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: str(tmp_path / "copy.toml"))
    click(page(window).controls.save)
    page(window).controls.writing.finish(10)
    assert load_grid(tmp_path / "copy.toml") == grid


def test_commas_within_numbers_are_not_taken_for_separators():
    assert listed_values("50,100,200") == listed_values("[50, 100, 200]") == (50, 100, 200)
    for text in ("1,000", "1,500, 2,500", "0,1, 0,2"):
        with pytest.raises(ParameterError, match="Commas separate"):
            listed_values(text)


def test_a_bad_address_is_said_in_the_banner(qtbot, window):
    pytest.importorskip("distributed")
    view = page(window)
    QTest.keyClicks(view.setup.scheduler, "<b>x</b>")
    click(view.controls.run_button)
    idle(qtbot, view)
    assert "'<b>x</b>' is no scheduler address" in window.banner.message.text()
    assert view.controls.run_button.isEnabled()


def test_save_and_export_belong_to_the_page_in_view(qtbot, window, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_to_save", lambda *asked: str(tmp_path / asked[-1]))
    view = page(window)
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    for title, saved, exports in (
        ("Compare", "grid.toml", view.controls.export.menu()),
        ("Live", "experiment.toml", window.files.exports),
    ):
        window.pages.choose(title)
        QTest.keyClick(window, Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
        idle(qtbot, view)
        assert [path.name for path in tmp_path.glob("*.toml")] == [saved]
        (tmp_path / saved).unlink()
        shown = [entry for entry in window.file_menu.actions() if entry.isVisible()]
        assert [entry for entry in shown if entry.text() == "&Export"] == [exports.menuAction()]


def test_dropped_files_join_the_streams(window, tmp_path):
    view, paths = page(window), [tmp_path / "a.csv", tmp_path / "b.csv"]
    before = view.setup.streams.value()
    for path in paths:
        path.write_text("x,class\n1,a\n2,b\n")
    drop(view.board, *paths)
    assert window.pages.current == "Compare"
    assert view.setup.streams.value() == (*before, *map(File, paths))
