"""The Data page, driven as a user would."""

import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.ui.driving import PATIENCE, click, run_to_end
from workbench import File
from workbench.streams.files import preview
from workbench.streams.files.source import Source
from workbench.ui.files import dialogs

PONDS = "id,depth,frogs,newts,state\n1,1.5,0,1,dry\n2,,1,1,wet\n3,4,1,0,wet\n4,2,0,0,wet\n"


class Page:
    def __init__(self, qtbot, window, path):
        self.qtbot, self.window, self.path = qtbot, window, str(path)
        window.files.open(path)
        qtbot.waitUntil(lambda: window.live.stage.current == "Data", timeout=PATIENCE)
        self.widget = window.live.stage.page("Data")
        self.wait()

    def wait(self):
        self.qtbot.waitUntil(lambda: not self.widget.busy, timeout=PATIENCE)
        return self.window.live.setup.stream.value().changed() | {"path": None}

    def choose(self, button, entry, *rows):
        table = self.widget.columns
        for row in rows:
            spot = table.visualRect(table.model().index(row, 0)).center()
            keys = Qt.KeyboardModifier.ControlModifier
            QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, keys, spot)
        assert button.isEnabled()
        next(x for x in button.menu().actions() if x.text() == entry).trigger()
        return {name: value for name, value in self.wait().items() if value is not None}

    def set_option(self, name, text):
        box = self.widget.options[name]
        assert box.isVisible()
        box.activated.emit(box.findText(text))
        return self.wait()[name]


@pytest.fixture
def open_page(qtbot, window, tmp_path):
    def open_page(content):
        (tmp_path / "ponds.csv").write_bytes(content.encode("latin-1"))
        return Page(qtbot, window, tmp_path / "ponds.csv")

    return open_page


def test_an_opened_file_is_shown_and_is_read_off_the_gui_thread(open_page, monkeypatch):
    threads, real = [], preview.preview
    monkeypatch.setattr(
        preview, "preview", lambda x: threads.append(threading.current_thread()) or real(x)
    )
    shown = open_page(PONDS).widget
    assert threads and threading.main_thread() not in threads
    assert "4 rows" in shown.facts.text() and "1 missing value" in shown.facts.text()
    assert shown.balance.shares == [("dry", 1), ("wet", 3)]
    assert shown.columns.content.rows[1] == ("depth", "feature", "numeric", 1, "1.5 to 4")
    assert shown.rows.content.rows[0] == ["1", "1.5", "0", "1", "dry"]


def test_choices_become_parameters_and_reach_the_run(qtbot, window, open_page):
    page = open_page(PONDS)
    use, read = page.widget.use, page.widget.read
    assert page.choose(use, "Left out", 0) == {"ignore": ("id",)}
    assert page.choose(use, "Label", 2, 3)["labels"] == ("frogs", "newts")
    assert "cardinality 1.00" in page.widget.facts.text()
    assert page.choose(use, "Class", 2) == {"ignore": ("id",), "target": "frogs"}
    assert page.choose(read, "Nominal", 3)["nominal"] == ("newts",)
    schema = run_to_end(qtbot, window).schema
    assert (schema.target, schema.features[1]) == ("frogs", ("newts", ("0", "1")))
    click(window.live.stage.buttons["Data"])
    click(page.widget.reset)
    assert window.live.setup.stream.value() == File(page.path)


def test_a_file_that_cannot_run_is_put_right_on_the_page(open_page):
    page = open_page("état;depth\nsec;1,5\nmouillé;2,5\n")
    assert "encoding" in page.widget.fault.text()
    assert page.set_option("encoding", "latin-1") == "latin-1"
    assert "continuous" in page.widget.fault.text()
    assert page.choose(page.widget.use, "Class", 0)["target"] == "état"
    assert page.widget.fault.isHidden() and "2 classes" in page.widget.facts.text()
    assert page.set_option("separator", "tab") == "\t"
    assert "one column" in page.widget.fault.text()
    assert page.set_option("separator", "semicolon") == ";"


def test_the_stream_is_exported(qtbot, window, open_page, tmp_path, monkeypatch):
    open_page(PONDS)
    monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: str(tmp_path / "out.arff"))
    next(x for x in window.files.exports.actions() if "ARFF" in x.text()).trigger()
    qtbot.waitUntil(lambda: "Saved 4 rows" in window.banner.message.text(), timeout=PATIENCE)
    assert File(tmp_path / "out.arff").open().take().y.tolist() == [0, 1, 1, 1]


def test_a_run_that_starts_over_ends_well_in_the_window(qtbot, window, tmp_path, monkeypatch):
    monkeypatch.setattr(Source, "sample_bytes", 1000)
    (tmp_path / "late.csv").write_text("x,c\n" + f"0.{'5' * 50},a\n1,b\n" * 30_000 + "2,late\n")
    window.files.open(tmp_path / "late.csv")
    result = run_to_end(qtbot, window)
    assert (result.status, result.rows) == ("finished", 60_001)
    assert result.schema.classes == ("a", "b", "late")
