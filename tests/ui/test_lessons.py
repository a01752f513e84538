"""Each lesson is played in the window, and what each step says is checked against the run."""

import numpy as np
import pytest

from tests.ui.driving import PATIENCE, click, inspect
from workbench import DataError
from workbench.core.folders import resource
from workbench.experiments.lessons import load_lesson, own_lessons_folder
from workbench.ui.lessons.player import player_of
from workbench.ui.live.session import UNLIMITED


class Seen:
    """What the window shows at one step."""

    def __init__(self, result, panel):
        self.result, self.panel, self.learners = result, panel, result.learners

    def now(self, key="accuracy"):
        return np.array([learner.recent[key] for learner in self.learners])

    def whole(self, key="accuracy"):
        return np.array([learner.figure(key) for learner in self.learners])

    def at(self, row, key="accuracy"):
        return np.array([np.interp(row, x.curve["row"], x.curve[key]) for x in self.learners])

    def events(self, learner, kind):
        return [event for event in self.learners[learner].events if event.kind == kind]


def first_steps():
    s = yield
    assert s.whole()[0] <= 0.7
    s = yield
    assert s.whole()[0] > 0.9
    s = yield
    assert s.now() == pytest.approx([0.95, 0.5], abs=0.06) and s.now()[0] > 0.92
    s = yield
    recalls = s.panel.counts.diagonal() / s.panel.counts.sum(axis=1)
    assert abs(recalls[0] - recalls[1]) < 0.03


def kinds_of_drift():
    s = yield
    assert s.now().min() > 0.95
    s = yield
    assert (s.at(9900) - s.now()).min() > 0.1
    s = yield
    assert s.now()[0] > 0.95 and s.now()[1] < 0.9
    s = yield
    abrupt, gradual = s.learners[0].alarms
    assert s.now()[0] < 0.9 and gradual - 20_000 > 10 * (abrupt - 10_000)
    s = yield
    assert s.result.true_drifts[-1].concept == "A" and s.at(35_800)[0] < 0.8
    assert s.panel.explanation.kind == "concept" and "did not move" in s.panel.sentence.text()


def inputs_or_concept():
    s = yield
    assert s.now()[0] > 0.85 and not s.learners[0].alarms
    s = yield
    assert 10_000 < s.learners[0].alarms[0] < 11_000 and s.at(11_000) < s.at(9900) - 0.03
    s = yield
    assert np.flatnonzero(s.panel.changes.moved.max(axis=1) > 0.1).tolist() == [2]
    s = yield
    assert s.panel.sentence.text().startswith("The inputs changed: x3 moved. The concept shows no")


def a_tree_grows():
    s = yield
    assert len(s.panel.views[0].parent) == 1
    s = yield
    assert len(s.panel.views[0].parent) == 3 and s.now()[0] == pytest.approx(0.8, abs=0.03)
    assert len(set(s.panel.views[0].counts.argmax(axis=1))) == 1
    s = yield
    assert s.now()[0] > 0.85 and len(np.unique(s.panel.plane.regions)) == 2
    s = yield
    assert len(s.panel.session.recording.at(None).models[0].describe()[0].parent) > 30
    s = yield
    assert s.whole()[1] > s.whole()[0] + 0.03


def delay_or_false_alarms():
    s = yield
    adwin, ewma, _ = s.learners[0].watches
    assert len(ewma.alarms) > 10 and not adwin.alarms
    s = yield
    adwin = s.learners[0].watches[0]
    lengths = np.interp([14_900, 16_000], adwin.trace["row"], adwin.trace["Window length"])
    assert 15_000 < adwin.alarms[0] < 16_000 and lengths[0] > 10 * lengths[1]
    s = yield
    adwin, ewma, ddm = (watch.score for watch in s.learners[0].watches)
    assert adwin.hits == ewma.hits == ddm.hits == 4 and ewma.delay < adwin.delay < ddm.delay
    assert adwin.false_alarms == 0 and ewma.false_alarms > 20


def imbalance():
    s = yield
    assert s.whole().min() > 0.94
    s = yield
    assert s.panel.counts.sum(axis=0).min() < 0.001 * s.panel.counts.sum()
    s = yield
    majority, bayes, linear = s.whole("kappa")
    assert abs(majority) < 0.005 and bayes < 0.3 and linear > 0.75 and np.ptp(s.whole()) < 0.05


def runs_of_a_class():
    s = yield
    assert s.whole()[0] > 0.9 and s.whole("kappa")[0] > 0.8
    s = yield
    assert s.whole()[1] > s.whole()[0]
    s = yield
    bayes, same, augmented = s.whole("kappa_t")
    assert bayes < same == 0 < augmented


def ensembles():
    s = yield
    assert s.now()[1] > s.now()[0] + 0.05
    s = yield
    assert s.now()[2] > 0.95
    s = yield
    assert (s.now() < s.at(29_900) - 0.05).all()
    assert len({event.detail for event in s.events(2, "reset") if event.row >= 30_000}) == 10
    s = yield
    assert s.now()[2] > 0.9 and s.now()[:2].max() < 0.75
    s = yield
    assert s.whole()[2] > s.whole()[:2].max() + 0.15 and s.whole("model_bytes").argmax() == 2


def recurring_concepts():
    s = yield
    assert s.now().max() < 0.75 and len(s.events(0, "reset")) == len(s.events(1, "stored")) == 1
    s = yield
    assert len(s.events(1, "restored")) == 1 and s.now()[1] > s.now()[0] + 0.15
    s = yield
    assert len(s.events(1, "new concept")) == 2 and s.whole()[1] > s.whole()[0] + 0.03


def multi_label_drift():
    s = yield
    assert s.whole("hamming_loss")[1] == pytest.approx(0.25, abs=0.02)
    assert s.whole("micro_f1")[1] < 0.005
    s = yield
    assert s.now("micro_f1")[0] < s.at(19_900, "micro_f1")[0] - 0.1
    s = yield
    marks = s.learners[0].details["label_alarms"]
    assert 2 <= len(marks) <= 6 and ((marks.max(axis=1) - 20_000) // 2000 == 0).all()
    assert s.now("micro_f1")[0] > s.at(19_900, "micro_f1")[0] - 0.02


def uncertain_data():
    s = yield
    assert s.now().min() > 0.85 and s.result.experiment.stream.size == 3
    s = yield
    assert len(s.events(1, "stored")) == 2 and not s.events(1, "restored")
    s = yield
    assert len(s.events(1, "restored")) == 3 and s.whole()[1] > s.whole()[0]
    assert s.whole("members_trained")[1] < s.whole("members_trained")[0]


def condensing():
    s = yield
    assert s.whole()[0] < 0.85 and s.whole("reduction_rate")[0] == 0
    s = yield
    assert s.whole("reduction_rate")[1] > 0.5 and s.whole()[1] < s.whole()[0]
    s = yield
    assert s.whole("reduction_rate")[2] > 0.85
    s = yield
    assert s.whole().argmax() == s.whole("classifying_distances").argmin() == 2


CLAIMS = (
    *(first_steps, kinds_of_drift, inputs_or_concept, a_tree_grows, delay_or_false_alarms),
    *(imbalance, runs_of_a_class, ensembles, recurring_concepts, multi_label_drift),
    *(uncertain_data, condensing),
)
FILES = sorted(resource("lessons").glob("*.toml"))


def arrive(qtbot, window, step):
    session = window.live.session
    if step.row is None:
        qtbot.waitUntil(lambda: session.result.ended, timeout=PATIENCE)
    else:
        wanted = ("paused", step.row)
        qtbot.waitUntil(
            lambda: (session.result.status, session.result.rows) == wanted, timeout=PATIENCE
        )
    return Seen(session.result, step.panel and inspect(qtbot, window, step.panel))


@pytest.mark.parametrize(
    ("path", "claims"), list(zip(FILES, CLAIMS, strict=True)), ids=[f.stem for f in FILES]
)
def test_the_lesson_shows_what_it_says(qtbot, window, path, claims):
    lesson, own_setup = load_lesson(path), window.live.setup.experiment()
    window.live.transport.pace.setValue(UNLIMITED)
    window.pages.choose("Lessons")
    click(window.pages.page("Lessons").buttons[lesson.name])
    player, checks = player_of(window), claims()
    next(checks)
    for step in lesson.steps:
        assert player.isVisible() and player.text.text() == step.text
        seen = arrive(qtbot, window, step)
        assert window.live.inspector.isVisible() == bool(step.panel)
        if step is lesson.steps[-1]:
            with pytest.raises(StopIteration):
                checks.send(seen)
        else:
            checks.send(seen)
        click(player.next)
    assert window.pages.current == "Lessons" and window.live.setup.experiment() == own_setup


def test_back_returns_to_the_earlier_moment(qtbot, window):
    lesson, player = load_lesson(FILES[0]), player_of(window)
    window.live.transport.pace.setValue(UNLIMITED)
    player.play(lesson)
    click(player.next)
    arrive(qtbot, window, lesson.steps[1])
    click(player.back)
    assert window.live.session.cursor == lesson.steps[0].row


OWN = 'name = "<b>Mine</b>"\n[experiment]\nstream = "SEA"\nlearners = ["NoChange"]\n[[steps]]\n'


def test_a_teachers_lesson_is_listed_and_a_broken_one_says_where(window):
    own_lessons_folder().mkdir(parents=True)
    (own_lessons_folder() / "good.toml").write_text(OWN + 'text = "Look."')
    (own_lessons_folder() / "bad.toml").write_text(OWN + 'text = "Look."\nrwo = 5')
    window.pages.choose("Lessons")
    page = window.pages.page("Lessons")
    assert "<b>Mine</b>" in page.buttons and len(page.cards) == len(FILES) + 2
    with pytest.raises(DataError, match=r"bad\.toml, step 1: .*rwo"):
        load_lesson(own_lessons_folder() / "bad.toml")


def test_closing_in_a_lesson_keeps_the_users_set_up_and_layout(new_window):
    first = new_window()
    own = first.live.setup.experiment().replace(seed=7)
    first.show_experiment(own)
    player_of(first).play(load_lesson(FILES[2]))
    assert not first.live.inspector.isVisible()
    first.close()
    second = new_window()
    assert second.live.setup.experiment() == own and second.live.inspector.isVisible()


def test_every_detector_of_the_lesson_is_in_view(qtbot, window):
    lesson = load_lesson(FILES[4])
    window.live.transport.pace.setValue(UNLIMITED)
    player_of(window).play(lesson)
    arrive(qtbot, window, lesson.steps[0])
    table = window.live.results.detectors
    assert table.rowCount() == 3
    assert table.verticalHeader().length() <= table.viewport().height()
