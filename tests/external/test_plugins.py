"""Users' own learners, and how they are found."""

import copy
import json
import os
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest
from pydantic import ValidationError

from tests.support import ROOT, easy_rows, in_blocks
from workbench import OzaBag, RowLearner, WorkbenchError, param
from workbench.core.plugins import plugin_folder

SCHEMA, ROWS = easy_rows(400)
EXAMPLE = re.search(r"```python\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.S)[1]
BROKEN = {
    "syntax": ("def (", "SyntaxError"),
    "imports": ("\nimport no_such_library", "line 2: ModuleNotFoundError"),
    "exits": ("raise SystemExit(3)", "SystemExit"),
    "taken": (EXAMPLE.replace("NearestMean", "KNN"), "KNN is taken"),
    "late": (EXAMPLE.replace("NearestMean", "Late") + "1 / 0", "ZeroDivisionError"),
    "typo": (EXAMPLE.replace("NearestMean", "Typo").replace("learn_one", "learn"), "learn_one"),
}


def workbench(*arguments, path=""):
    environment = {**os.environ, "PYTHONPATH": str(path)}
    command = [sys.executable, "-m", "workbench", *arguments]
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


def install(name, source):
    plugin_folder().mkdir(parents=True, exist_ok=True)
    (plugin_folder() / f"{name}.py").write_text(source)


def test_plugins_are_listed_and_broken_ones_reported(tmp_path):
    install("random", "print('hello')\n" + EXAMPLE)
    for name, (source, _) in BROKEN.items():
        install(name, source)
    (tmp_path / "packaged.py").write_text(EXAMPLE.replace("NearestMean", "Packaged"))
    (info := tmp_path / "packaged-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: packaged\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[stream_workbench.plugins]\ngood = packaged:Packaged\ngone = no_such_package\n"
    )
    done = workbench("list", "--json", path=tmp_path)
    learners = {entry["name"]: entry for entry in json.loads(done.stdout)["learners"]}
    assert done.returncode == 0
    assert {"NearestMean", "Packaged"} <= learners.keys()
    assert not {"Late", "Typo"} & learners.keys()
    assert learners["KNN"]["summary"] != learners["NearestMean"]["summary"]
    warnings = [line for line in done.stderr.splitlines() if line.startswith("Warning")]
    assert len(warnings) == len(BROKEN) + 1
    for name, (_, cause) in BROKEN.items():
        assert any(f"{name}.py" in line and cause in line for line in warnings), name


def test_the_documented_learner_runs_by_name_inside_an_ensemble():
    assert len(EXAMPLE.splitlines()) <= 30
    install("nearest_mean", EXAMPLE)
    spec = "OzaBag(base=NearestMean(rate=0.005), size=2)"
    done = workbench("run", "--stream", "Hyperplane", "--learner", spec, "--rows", "2000", "--json")
    assert json.loads(done.stdout)["learners"][0]["metrics"]["accuracy"] > 0.8


class _Tally(RowLearner):
    """Counts classes, and spoils the rows that it is given."""

    start_at: float = param(1.0, "The first counts.")

    def start(self, schema):
        self.counts = np.full(schema.n_outputs, self.start_at)

    def predict_one(self, x):
        x[:] = 0
        return self.counts

    def learn_one(self, x, y, weight):
        x[:] = 0
        self.counts[y] += weight


def test_each_model_has_its_own_state_and_the_rows_are_safe():
    learner, before = _Tally(start_at=2), ROWS.X.copy()
    first, second = learner.build(SCHEMA), learner.build(SCHEMA)
    first.learn(ROWS[:100])
    outputs = in_blocks(pickle.loads(pickle.dumps(first)), ROWS[100:], 7)
    np.testing.assert_allclose(outputs[-1], (np.bincount(ROWS.y[:-1]) + 2) / (399 + 6))
    np.testing.assert_allclose(second.predict(ROWS[:1]), 1 / 3)
    np.testing.assert_array_equal(ROWS.X, before)
    assert first.size() == 24
    assert OzaBag(base=learner).build(SCHEMA).test_then_train(ROWS).shape == (400, 3)
    with pytest.raises(ValidationError):
        learner.start_at = 3


def test_a_copy_of_a_model_stays_as_it_was():
    model = _Tally().build(SCHEMA)
    snapshot = copy.deepcopy(model)
    model.learn(ROWS[:100])
    np.testing.assert_allclose(snapshot.predict(ROWS[:1]), 1 / 3)


def answering(answer):
    class _Fixed(_Tally):
        def predict_one(self, x):
            return answer()

    return _Fixed().build(SCHEMA).predict(ROWS[:1])[0]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [(2, [0, 0, 1]), (True, [0, 1, 0]), (None, [1 / 3] * 3), ({0: 1, 2: 3}, [0.25, 0, 0.75])],
)
def test_the_forms_of_an_answer(answer, expected):
    np.testing.assert_allclose(answering(lambda: answer), expected)


@pytest.mark.parametrize("answer", [3, -1, 0.5, "a", [1, 2], [1, -1, 0], [np.nan, 0, 1], {-1: 1}])
def test_a_wrong_answer_says_what_is_wanted(answer):
    with pytest.raises(WorkbenchError, match="must return a class from 0 to 2"):
        answering(lambda: answer)


def test_an_error_names_the_users_line():
    with pytest.raises(WorkbenchError, match=r"test_plugins.py, line \d+: ZeroDivisionError"):
        answering(lambda: 1 / 0)
