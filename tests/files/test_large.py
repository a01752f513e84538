"""Files larger than the sample by which they are judged."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from tests.files.reading import assert_same_rows, inspect, read, until_error
from workbench import Experiment, File, Run, RunError, export, export_predictions
from workbench.core import interrupt
from workbench.core.errors import StartOver

ARFF = "@relation r\n@attribute x numeric\n@attribute k {a,b}\n@attribute c {p,q}\n@data\n"
ROWS = "0.25,a,p\n1.5,b,q\n" * 5_000


@pytest.mark.parametrize("size", [7, 100_000])
@pytest.mark.parametrize(("header", "name"), [(ARFF, "a.arff"), ("x,k,c\n", "a.csv")])
@pytest.mark.parametrize("broken", [b"oops,a,p\n", b"1,a\n", b"1,\xe9,p\n"])
def test_every_row_before_a_broken_one_is_handed_out(
    size, header, name, broken, write, small_sample
):
    rows, message = until_error(write((header + ROWS).encode() + broken + b"1,a,p\n", name), size)
    assert rows == 10_000 and f"line {10_001 + header.count(chr(10))}" in message


def test_a_run_keeps_its_results_at_a_broken_row(write, small_sample):
    path = write(ARFF + ROWS + "1,z,p\n", "a.arff")
    with pytest.raises(RunError, match=r"line 10006, column 'k'") as error:
        Experiment(stream=path, learners=["MajorityClass"]).run()
    assert error.value.result.rows == 10_000
    assert error.value.result.learners[0].metrics["accuracy"] is not None


LATE = {
    "class": ("a.csv", "x,k,c\n" + ROWS + "2,a,new\n"),
    "value": ("a.csv", "x,k,c\n" + ROWS + "2,new,p\n"),
    "column": ("a.csv", "x,k,c\n" + ROWS.replace("a", "").replace("b", "") + "2,new,p\n" * 2),
    "feature": ("a.svm", "1 1:0.5\n2 2:1\n" * 5_000 + "1 9:1\n"),
    "length": ("a.ts", "@classLabel true a b\n@data\n" + "1,2:a\n3,4:b\n" * 5_000 + "1,2,3:a\n"),
}


@pytest.mark.parametrize("kind", LATE)
def test_a_run_starts_over_when_the_first_rows_misled(kind, write, monkeypatch, request):
    name, text = LATE[kind]
    expected = Experiment(stream=write(text, "whole-" + name), learners=["NoChange"]).run()
    request.getfixturevalue("small_sample")
    with pytest.raises(StartOver):
        read(write(text, "proof-" + name))
    result = Experiment(stream=write(text, name), learners=["NoChange"]).run()
    assert (result.schema, result.rows) == (expected.schema, expected.rows)
    assert result.learners[0].metrics == expected.learners[0].metrics


def test_inspect_and_the_exports_start_over_too(write, small_sample, capsys, tmp_path):
    text = LATE["class"][1]
    assert inspect(File(write(text)), capsys)["class_counts"] == {"new": 1, "p": 5000, "q": 5000}
    assert export(File(write(text, "b.csv")), tmp_path / "out.arff") == 10_001
    assert_same_rows(read(tmp_path / "out.arff")[1], read(tmp_path / "b.csv")[1])
    experiment = Experiment(stream=write(text, "c.csv"), learners=["NoChange"])
    export_predictions(experiment, tmp_path / "predictions.csv")
    assert pd.read_csv(tmp_path / "predictions.csv").row.tolist() == list(range(10_001))


def test_a_late_decimal_comma(write, small_sample):
    _, block = read(write("x;c\n" + "1;p\n2;q\n" * 10_000 + "2,5;p\n"))
    assert block.X[-1, 0] == 2.5


def test_a_scan_can_be_stopped(write):
    file = File(write("x,k,c\n" + ROWS))
    with pytest.raises(interrupt.Interrupted), interrupt.interruptible(lambda: True):
        file.open()
    run = Run(Experiment(stream=file, learners=["NoChange"]))
    run.stop()
    assert run.drive().status == "stopped"


def test_the_length_is_estimated_well_and_is_exact_at_the_end(write, small_sample):
    with File(write(ARFF + ROWS * 10, "a.arff")).open() as reader:
        reader.take(50_000)
        assert reader.expected_rows() == pytest.approx(100_000, rel=0.05)
        reader.take()
        assert reader.expected_rows() == 100_000


def test_a_wide_sparse_file_never_becomes_dense(write):
    header = "".join(f"@attribute w{j} numeric\n" for j in range(30_000))
    rows = "".join(f"{{{i} 1.5,{20_000 + i} 2,30000 q}}\n" for i in range(3_000))
    path = write(f"@relation r\n{header}@attribute c {{p,q}}\n@data\n{rows}", "a.arff")
    read(write(ARFF + "{0 1}\n", "imports.arff"))
    tracemalloc.start()
    block = File(path).open().take()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6  # in full, the rows would take 720 MB
    np.testing.assert_array_equal(block.X[[2_999]].indices, [2_999, 22_999])


def test_a_beginning_of_one_class_is_scanned_only_up_to_the_second(write, small_sample):
    file = File(write("x,k,c\n" + ROWS.replace("q", "p") + ROWS + "2,a,last\n"))
    with file.open() as reader:
        assert reader.schema.classes == ("p", "q")
    result = Experiment(stream=file, learners=["NoChange"]).run()
    assert (result.schema.classes, result.rows) == (("last", "p", "q"), 20_001)


def test_dates_that_read_alike_both_ways_do_not_settle_the_order(write, small_sample):
    rows = "".join(f"01/{day:02}/2031,p\n01/{day:02}/2031,q\n" * 2_000 for day in (1, 2, 13))
    _, block = read(write("day,c\n" + rows))
    assert np.diff(np.unique(block.X)).tolist() == [86_400_000, 11 * 86_400_000]
