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


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_gives_a_working_command_and_window(source, tmp_path):
    pip, offline = (
        (sys.executable, "-m", "pip"),
        ("--no-deps", "--no-build-isolation", "--no-index"),
    )
    if source == "wheel":
        output(*pip, "wheel", *offline, "--wheel-dir", tmp_path, ROOT)
        package = next(tmp_path.glob("*.whl"))
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this copy is no git checkout")
    site = tmp_path / "site"
    output(*pip, "install", *offline, "--target", site, package)
    away = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}}
    command = site / "bin" / "workbench"
    run = output(command, "run", "--stream", "SEA", "--learner", "NoChange", "--json", **away)
    assert json.loads(run)["rows"] == 100_000
    home, stream, lessons = output(sys.executable, "-c", OPEN_WINDOW, **away).split()
    assert home.startswith(str(site)) and stream.startswith("Hyperplane") and int(lessons) >= 10
