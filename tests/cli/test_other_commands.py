import json
import subprocess
import sys

from workbench.cli.app import main


def test_list_takes_a_kind_or_a_component(capsys):
    assert main(["list", "detectors", "--json"]) == 0
    listed = json.loads(capsys.readouterr().out)
    assert list(listed) == ["detectors"] and len(listed["detectors"]) > 5
    assert main(["list", "Segment"]) == 0  # a component, although a kind has its name too
    assert "length: a whole number" in capsys.readouterr().out
    assert main(["list"]) == 0
    assert capsys.readouterr().out.startswith("Streams")


def test_help_cuts_no_summary_short(capsys):
    assert main(["--help"]) == 0
    assert "..." not in capsys.readouterr().out.partition("Commands:")[2]


def test_an_empty_test_file_is_refused_and_not_taken_for_folds(capsys):
    assert main(["study", "SEA", "--test", "", "--rows", "100"]) == 2
    assert not capsys.readouterr().out


def test_a_mistyped_folder_to_resume_is_named(capsys, tmp_path):
    assert main(["grid", str(tmp_path / "reslts")]) == 2
    assert "reslts" in capsys.readouterr().err


def test_help_loads_no_heavy_library():
    ask = "from workbench.cli.app import main; import sys; main(['--help']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", ask], capture_output=True, text=True, check=True)
    assert {"typer", "numpy", "pydantic", "numba"} & set(loaded.stdout.split()) == {"typer"}
