"""An installed copy works away from the checkout, with its resources."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import ROOT

OPEN_WINDOW = """
import workbench
from PySide6.QtWidgets import QApplication
from workbench.experiments.lessons import lesson_files
from workbench.ui.window import Window
app = QApplication([])
window = Window()
print(workbench.__file__, window.live.setup.experiment().stream, len(lesson_files()))
window.close()
"""


def output(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def pip(command, *arguments, **options):
    offline = ("--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir")
    output(sys.executable, "-m", "pip", command, *offline, *arguments, **options)


def use(site):
    """Runs a tree on a file and opens the window. Returns the kernels that had to be compiled."""
    cache, command = site.parent / "cache", site / "bin" / "workbench"
    settings = {"PYTHONPATH": str(site), "WORKBENCH_CACHE": str(cache)}
    away = {"cwd": site.parent, "env": {**os.environ, **settings}}
    output(command, "export", "SEA", "--rows", "5000", "--out", "sea.arff", **away)
    run = output(command, "run", "--stream=sea.arff", "--learner=HoeffdingTree", "--json", **away)
    assert json.loads(run)["learners"][0]["metrics"]["accuracy"] > 0.8
    home, stream, lessons = output(sys.executable, "-c", OPEN_WINDOW, **away).split()
    assert home.startswith(str(site)) and stream.startswith("Hyperplane") and int(lessons) >= 10
    return list(cache.glob("kernels/*"))


def test_a_wheel_works_and_its_first_run_compiles_nothing(tmp_path):
    pip("wheel", "--wheel-dir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    assert not wheel.name.endswith("-any.whl")
    pip("install", "--target", tmp_path / "site", wheel)
    assert use(tmp_path / "site") == []


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this copy is no git checkout")
def test_an_install_from_git_works_even_if_the_build_cannot_compile(tmp_path):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "numba.py").write_text("raise ImportError")
    broken = {**os.environ, "PYTHONPATH": str(tmp_path / "broken")}
    pip("install", "--target", tmp_path / "site", f"git+{ROOT.as_uri()}", env=broken)
    assert use(tmp_path / "site")
