import shutil

import pandas as pd
import pytest

from tests.experiments.test_result_files import edited
from tests.ui.driving import PATIENCE, named, run_to_end, type_into
from workbench import Experiment, save_result
from workbench.ui.files import dialogs
from workbench.ui.files.recovery import Recovery
from workbench.ui.live.session import UNLIMITED

SMALL = Experiment(stream="Hyperplane(period=2000)", learners=["NaiveBayes", "NoChange"], rows=5000)


def kept(qtbot, window):
    recovery = window.findChild(Recovery)
    recovery.keep()
    qtbot.waitUntil(lambda: not recovery.background.busy, timeout=PATIENCE)
    return recovery


def test_a_run_saves_and_reopens_as_it_was(qtbot, new_window, tmp_path, monkeypatch):
    first = new_window()
    result = run_to_end(qtbot, first, SMALL)
    monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: str(tmp_path / "a.wbrun"))
    named(first.file_menu, "Save r&un").trigger()
    second = new_window()
    second.files.open(tmp_path / "a.wbrun")
    assert second.live.session.result.to_dict() == result.to_dict()
    assert second.live.results.learners.cells == first.live.results.learners.cells
    assert second.live.setup.experiment() == SMALL


@pytest.mark.parametrize("changed", [False, True])
def test_a_replay_says_if_it_is_not_the_saved_run(qtbot, window, tmp_path, changed):
    older = SMALL.replace(learners=["Perceptron", "NoChange"]) if changed else SMALL
    save_result(result := older.run(), tmp_path / "a.wbrun")
    window.files.open(edited(tmp_path / "a.wbrun", lambda x: x.replace("Perceptron", "NaiveBayes")))
    session = window.live.session
    session.set_pace(UNLIMITED)
    with qtbot.waitSignal(session.ended, timeout=PATIENCE):
        named(window.menus.run, "Repla").trigger()
    assert ("scores differently" in window.banner.message.text()) == changed
    assert session.earlier[0].result.learners[0].metrics == result.learners[0].metrics


def test_a_run_opens_without_its_plug_in(window, tmp_path):
    save_result(SMALL.run(), tmp_path / "a.wbrun")
    window.files.open(edited(tmp_path / "a.wbrun", lambda text: text.replace("NoChange", "Gone")))
    assert window.live.session.shown.names == ["NaiveBayes", "Gone"]
    assert "no learner named Gone" in window.banner.message.text()


def test_predictions_are_those_of_the_run_that_is_shown(qtbot, window, tmp_path, monkeypatch):
    data = tmp_path / "data.csv"
    data.write_text("x,y\n" + "1,0\n2,1\n3,1\n" * 20)
    result = run_to_end(qtbot, window, Experiment(stream=data, learners="NoChange"))

    def export(name, outcome):
        monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: str(tmp_path / name))
        named(window.files.exports, "Every pr").trigger()
        qtbot.waitUntil(lambda: outcome in window.banner.message.text(), timeout=PATIENCE)

    export("a.csv", "Saved")
    table = pd.read_csv(tmp_path / "a.csv")
    accuracy = result.learners[0].metrics["accuracy"]
    assert (table.true == table.predicted).mean() == pytest.approx(accuracy)
    data.write_text("x,y\n" + "1,0\n2,1\n" * 30)
    export("b.csv", "other results")
    assert not (tmp_path / "b.csv").exists()


def test_runs_and_set_up_come_back_after_a_crash_but_not_from_an_open_window(qtbot, new_window):
    first = new_window()
    results = [run_to_end(qtbot, first, SMALL.replace(seed=seed)) for seed in (1, 2)]
    type_into(first.live.setup.numbers.fields["seed"], "77")
    folder = kept(qtbot, first).folder
    assert new_window().live.session.result is None

    # What a killed program leaves: the same files, with no living owner.
    crashed = shutil.copytree(folder, folder.with_name("x"), ignore=shutil.ignore_patterns("lock"))
    after = new_window()
    session = after.live.session
    assert [run.result.to_dict() for run in (*session.earlier, session.shown)] == [
        result.to_dict() for result in results
    ]
    assert after.live.setup.experiment().seed == 77
    assert "Your work is back" in after.banner.message.text()
    assert len(list(kept(qtbot, after).folder.glob("*.wbrun"))) == 2 and not crashed.exists()


def test_after_closing_the_runs_wait_in_the_menu(qtbot, new_window):
    first = new_window()
    result = run_to_end(qtbot, first, SMALL)
    first.close()
    second = new_window()
    assert second.live.session.result is None
    named(second.file_menu, "Reopen").trigger()
    assert second.live.session.result.to_dict() == result.to_dict()


def test_two_windows_keep_each_other_s_runs_and_settings(qtbot, new_window):
    first, second = new_window(), new_window()
    for seed, window in enumerate((first, second)):
        run_to_end(qtbot, window, SMALL.replace(seed=seed))
    first.settings.set(recent=["a.csv"])
    first.close()
    second.close()
    third = new_window()
    assert third.settings.get("recent", []) == ["a.csv"]
    third.findChild(Recovery).reopen.trigger()
    session = third.live.session
    assert {run.result.experiment.seed for run in (session.shown, *session.earlier)} == {0, 1}
