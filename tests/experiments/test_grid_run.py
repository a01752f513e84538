"""Running grids on real worker processes and on a real cluster."""

import errno
import hashlib
import json
import os
import pickle
import socket
import subprocess
import sys
import time
import zipfile
from functools import cache
from pathlib import Path

import pytest

from tests.experiments.troublemakers import _Dies, _Raises, _Waits
from tests.support import ROOT, easy_rows
from workbench import Experiment, Grid, Table, WorkbenchError, load_comparison, save_grid
from workbench.cli.app import main
from workbench.core import cluster
from workbench.experiments.grid import identity
from workbench.experiments.grid.plan import Plan
from workbench.experiments.grid.run import GridRun
from workbench.streams.in_memory import stream_of

SAMPLES = Path(__file__).parent / "samples"
GRID = Grid(
    streams=["Hyperplane(period=1000)", SAMPLES / "data.csv"],
    learners=["NaiveBayes", "NoChange"],
    seeds=2,
    rows=2500,
)
# Cells that cannot leave the program start no process, which keeps these tests quick.
HERE = Grid(streams=stream_of(*easy_rows(300)), learners=["NaiveBayes", "NoChange"], seeds=3)


def numbers(comparison):
    assert {cell.state for cell in comparison.cells} == {"finished"}
    return [cell.figures | {"seconds": None} for cell in comparison.cells]


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def python(script, *words, **options):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.Popen([sys.executable, str(script), *words], env=environment, **options)


@pytest.fixture(scope="module")
def one_worker(tmp_path_factory):
    return GRID.run(tmp_path_factory.mktemp("grid"), workers=1)


def test_a_cell_equals_its_experiment_and_records_where_it_came_from(one_worker):
    cell = one_worker.cells[-2]
    alone = Experiment(stream=SAMPLES / "data.csv", learners="NaiveBayes", seed=2, rows=2500)
    assert one_worker.result(cell).experiment == alone
    assert one_worker.result(cell).learners[0].metrics == alone.run().learners[0].metrics
    with zipfile.ZipFile(one_worker.path(cell)) as archive:
        document = json.loads(archive.read("result.json"))
    digest = hashlib.sha256((SAMPLES / "data.csv").read_bytes()).hexdigest()
    assert list(document["inputs"].values()) == [{"data.csv": digest}]
    assert {"python", "numpy", "numba"} <= set(document["versions"])
    assert numbers(one_worker)[0] != numbers(one_worker)[4]  # another seed


def test_two_workers_from_the_command_line_give_the_same_numbers(one_worker, tmp_path, capsys):
    save_grid(GRID, tmp_path / "grid.toml")
    assert main(["grid", f"{tmp_path}/grid.toml", "--out", f"{tmp_path}/o", "--workers", "2"]) == 0
    assert numbers(load_comparison(tmp_path / "o")) == numbers(one_worker)
    assert "<svg" in (tmp_path / "o" / "report.html").read_text(encoding="utf-8")
    assert main(["grid", f"{tmp_path}/o"]) == 0
    assert "0 computed, 8 reused" in capsys.readouterr().err


def test_dask_gives_the_same_numbers_and_is_sent_the_files_it_lacks(
    one_worker, tmp_path, monkeypatch
):
    distributed = pytest.importorskip("distributed")

    def hide_the_original():
        from workbench.experiments.grid import job

        hashes = job.file_hashes
        job.file_hashes = lambda path: {} if path.parent.name == "samples" else hashes(path)
        job.cache_folder = lambda: tmp_path / "cache"

    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **options) as local:
        with cluster.connect(local.scheduler_address) as client:
            client.run(hide_the_original)
        comparison = GRID.run(tmp_path / "out", scheduler=local.scheduler_address)
    assert numbers(comparison) == numbers(one_worker)
    assert [file.name for file in (tmp_path / "cache").rglob("*.csv")] == ["data.csv"]


def test_an_unreachable_scheduler_is_a_clear_error(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(WorkbenchError, match=f"Cannot reach a Dask scheduler at {address}"):
            GRID.run(tmp_path / "out", scheduler=address)
    assert not (tmp_path / "out").exists()


def test_failing_and_crashing_cells_do_not_stop_the_rest(tmp_path):
    learners = [_Dies(), _Dies(once=str(tmp_path / "died")), _Raises(), "NoChange"]
    with pytest.warns(RuntimeWarning):
        Grid(streams="Hyperplane", learners=learners, rows=500).run(tmp_path, workers=1)
    cells = load_comparison(tmp_path).cells
    assert [cell.state for cell in cells] == ["failed", "finished", "failed", "finished"]
    assert "exit code 9" in cells[0].error and "out of order" in cells[2].error


def test_a_killed_script_without_a_main_guard_loses_nothing_and_leaves_no_worker(tmp_path):
    psutil = pytest.importorskip("psutil")
    gate = tmp_path / "gate"
    script = tmp_path / "script.py"
    script.write_text(
        "from tests.experiments.troublemakers import _Waits\nfrom workbench import Grid\n"
        f"Grid(streams='Hyperplane', learners=['NaiveBayes', _Waits(gate={str(gate)!r})],\n"
        f"     seeds=2, rows=500).run({str(tmp_path / 'out')!r}, workers=1)"
    )
    with python(script) as program:
        try:
            until(lambda: list(tmp_path.glob("out/cells/[!.]*")) and list(tmp_path.glob("*.pid")))
            [worker] = psutil.Process(program.pid).children()
        finally:
            program.kill()

    def gone():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    until(gone)
    gate.touch()
    grid = Grid(
        streams="Hyperplane", learners=["NaiveBayes", _Waits(gate=str(gate))], seeds=2, rows=500
    )
    resumed = GridRun(grid, tmp_path / "out", workers=1)
    comparison = resumed.drive()
    assert resumed.reused == 1
    for cell in comparison.cells:
        unbroken = resumed.plan.experiment(cell).run().learners[0].metrics
        assert {key: cell.figures[key] for key in unbroken} == unbroken


def test_a_running_cell_is_cancelled_and_retried(tmp_path):
    learners = [_Waits(gate=str(tmp_path / name)) for name in "ab"]
    run = GridRun(Grid(streams="Hyperplane", learners=learners, rows=99), tmp_path, 1).start()
    try:
        until((tmp_path / "a.pid").exists)
        run.cancel(0)
        until((tmp_path / "b.pid").exists)
        assert [cell.state for cell in run.snapshot().cells] == ["cancelled", "running"]
        run.retry(0)
        for name in "ab":
            (tmp_path / name).touch()
        until(lambda: run.ended)
    finally:
        run.stop()
        run.join()
    assert run.snapshot().counts() == {"finished": 2}


def test_a_full_disk_stops_the_grid_and_a_resumed_one_equals_an_unbroken_one(tmp_path, monkeypatch):
    room = iter(range(3))  # the index and two cells

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(WorkbenchError, match=r"No space left.*Finished cells are kept"):
            HERE.run(tmp_path / "broken")
    assert len(list((tmp_path / "broken" / "cells").iterdir())) == 2
    resumed = GridRun(HERE, tmp_path / "broken")
    assert numbers(resumed.drive()) == numbers(HERE.run(tmp_path / "unbroken"))
    assert resumed.reused == 2


def test_only_new_and_damaged_cells_are_computed(tmp_path):
    first = HERE.run(tmp_path)
    damaged = first.path(first.cells[0])
    content = bytearray(damaged.read_bytes())
    content[500] ^= 1
    damaged.write_bytes(content)
    again = GridRun(HERE.replace(seeds=4), tmp_path)
    assert (again.drive().counts()["finished"], again.reused) == (8, 5)


def test_another_grid_in_the_same_folder_leaves_the_first_readable(tmp_path):
    first = numbers(HERE.run(tmp_path))
    HERE.replace(learners="MajorityClass", seeds=1).run(tmp_path)
    [earlier] = tmp_path.glob("comparison-*.json")
    assert numbers(load_comparison(earlier)) == first


def test_a_newer_folder_is_left_alone(tmp_path):
    (tmp_path / "comparison.json").write_text('{"format": 2}')
    with pytest.raises(WorkbenchError, match=r"format 2.*Upgrade"):
        HERE.run(tmp_path)
    assert (tmp_path / "comparison.json").read_text() == '{"format": 2}'


def test_the_sample_of_format_1_opens():
    comparison = load_comparison(SAMPLES / "comparison-1")
    [cell] = comparison.cells
    assert comparison.name(cell) == "NoChange on data.csv, seed 1"
    assert cell.figures["accuracy"] == 0.75  # the class changes 3 times in 12 rows
    assert comparison.grid().streams[0].path.endswith("data.csv")


def test_a_table_reaches_the_workers(tmp_path):
    table = Table([[row % 7, "pq"[row % 2]] for row in range(60)], ["dry", "dry", "wet"] * 20)
    grid = Grid(streams=table, learners=["NoChange", "MajorityClass"])
    there = grid.run(tmp_path, workers=2)
    assert numbers(there)[0]["accuracy"] == pytest.approx(1 / 3, abs=0.02)
    assert pickle.loads(pickle.dumps(table)).open().schema == table.open().schema


def test_cells_are_computed_again_when_a_module_that_a_learner_uses_changes(tmp_path, monkeypatch):
    (tmp_path / "algorithms").mkdir()
    monkeypatch.setattr(identity, "_PACKAGE", tmp_path)
    keys = []
    for code in ("STEP = 1", "STEP = 2", "STEP = 1"):
        (tmp_path / "algorithms" / "kernels.py").write_text(code)
        for name in ("_workbench_hash", "_text_hash"):  # as in a new program
            monkeypatch.setattr(identity, name, cache(getattr(identity, name).__wrapped__))
        keys.append(Plan(Grid(streams="SEA", learners="SGD"), tmp_path).comparison.cells[0].key)
    assert keys[0] == keys[2] != keys[1]
