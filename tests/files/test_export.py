"""What we write we read back, and what is mangled gives our own error."""

import contextlib
from dataclasses import replace
from pathlib import Path

import arff
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.files.reading import assert_same_rows, read
from tests.support import easy_rows
from workbench import Block, DataError, Feature, File, Schema, export, parse
from workbench.cli.app import main
from workbench.streams.in_memory import stream_of

SUFFIXES = pytest.mark.parametrize("suffix", [".arff", ".csv", ".parquet", ".arff.gz"])
WITH_FIXTURES = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
CASES = sorted(
    path for path in (Path(__file__).parent / "cases").glob("[!.]*") if path.suffix != ".json"
)
TEXTS = st.text(
    st.sampled_from("ab ,'\"\\%{}?\n\t:#@=é猫-1") | st.characters(codec="utf-8"), max_size=5
)


@st.composite
def streams(draw):
    names = draw(st.lists(TEXTS, min_size=6, max_size=6, unique=True))
    values = st.lists(TEXTS, min_size=1, max_size=3, unique=True).map(tuple)
    features = tuple(
        Feature(x, draw(values | st.just(()))) for x in names[: draw(st.integers(1, 3))]
    )
    if draw(st.booleans()):
        schema = Schema(features, labels=tuple(names[3 : draw(st.integers(4, 6))]))
        y = st.tuples(*[st.integers(-1, 1)] * schema.n_outputs)
    else:
        schema = Schema(features, draw(values), target=names[5])
        y = st.integers(-1, schema.n_outputs - 1)
    cells = [
        st.sampled_from([np.nan, *range(len(x.values))])
        if x.values
        else st.floats(allow_infinity=False)
        for x in features
    ]
    weight = st.floats(0, 1e6) if draw(st.booleans()) else st.just(1)
    rows = draw(st.lists(st.tuples(st.tuples(*cells), y, weight), min_size=1, max_size=6))
    schema = replace(schema, sparse=draw(st.booleans()))
    return schema, Block.of(schema, *map(np.array, zip(*rows, strict=True)))


@pytest.mark.parametrize("suffix", [".arff", ".parquet"])
@WITH_FIXTURES
@given(streams())
def test_any_stream_reads_back_exactly(suffix, tmp_path, stream):
    export(stream_of(*stream), tmp_path / f"a{suffix}")
    schema, block = read(tmp_path / f"a{suffix}")
    assert schema == stream[0]
    assert_same_rows(block, stream[1])


@SUFFIXES
@pytest.mark.parametrize("kind", ["plain", "weighted", "sparse", "multi-label", "uncertain"])
def test_each_kind_of_stream_reads_back(suffix, kind, tmp_path):
    schema, block = easy_rows(300)
    block.X[5], block.y[5], block.X[7, 1] = np.nan, -1, np.nan
    if kind == "weighted":
        block.w[250:] = 0.1
    if kind == "multi-label":
        schema = Schema(schema.features, labels=("one, two", "three"))
        block = block.with_targets(np.column_stack([block.y % 2, np.minimum(block.y, 1)]))
    schema = replace(schema, sparse=kind == "sparse")
    stream = stream_of(schema, Block.of(schema, block.X, block.y, block.w))
    if kind == "uncertain":
        stream = parse("Uncertain(Hyperplane())")
    assert export(stream, tmp_path / f"a{suffix}", rows=300) == 300
    with stream.open() as reader:
        expected = reader.take(300)
    schema, block = read(tmp_path / f"a{suffix}")
    assert schema == replace(reader.schema, sparse=reader.schema.sparse and suffix != ".csv")
    assert_same_rows(block, expected)


def test_other_libraries_read_the_same_values(tmp_path):
    schema, block = easy_rows(50)
    for suffix in (".arff", ".csv", ".parquet"):
        export(stream_of(schema, block), tmp_path / f"a{suffix}")
    tables = [
        arff.loads((tmp_path / "a.arff").read_text())["data"],
        pd.read_csv(tmp_path / "a.csv", engine="pyarrow").to_numpy().tolist(),
        pd.read_parquet(tmp_path / "a.parquet").to_numpy().tolist(),
    ]
    expected = [
        [*x[:3], "pqr"[int(x[3])], 1, f"class {y}"] for x, y in zip(block.X, block.y, strict=True)
    ]
    assert tables == [expected] * 3


def test_the_file_being_read_is_never_replaced(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    data = tmp_path / "a.csv"
    data.write_text(text := "x,class\n1.5,a\n2.5,b\n3.5,a\n")
    for spec in ("a.csv", "Filtered(File('a.csv'))"):
        assert main(["export", spec, "--rows", "1", "--out", str(data)]) == 2
        assert "Choose another name" in capsys.readouterr().err
    assert data.read_text() == text


def test_csv_holds_no_formula_and_reads_back(tmp_path):
    schema = Schema((Feature("=1+1"),), ("-1", "@SUM(A1)"))
    export(stream_of(schema, Block.of(schema, [[-2], [3]], [0, 1])), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "'=1+1,class\n-2,-1\n3,'@SUM(A1)\n"
    assert read(tmp_path / "a.csv")[0] == schema


def test_the_command_writes_the_rows_that_a_run_sees(tmp_path, capsys):
    out = tmp_path / "a.arff"
    assert main(["export", "Hyperplane", "--rows", "40", "--seed", "5", "--out", str(out)]) == 0
    assert_same_rows(read(out)[1], parse("Hyperplane").open(5).take(40))
    assert main(["inspect", str(out)]) == 0
    assert "40 rows" in capsys.readouterr().out.splitlines()[1]
    assert main(["export", "Hyperplane", "--out", str(tmp_path / "a.xlsx")]) == 2


def test_a_failed_export_leaves_the_old_file(write, tmp_path):
    out = write("precious", "out.csv")
    with pytest.raises(DataError):
        export(File(write("x,c\n1,a\n2,b\n3\n")), out)
    assert out.read_text() == "precious" and len(list(tmp_path.iterdir())) == 2


JUNK = st.sampled_from(
    [
        b"",
        b",",
        b"\n",
        b"'",
        b'"',
        b"{",
        b"}",
        b" ",
        b"%",
        b"?",
        b"\\",
        b":",
        b";",
        b"-",
        b"\x00",
        b"\xff",
        b"1e999",
        b"9" * 30,
        b"@data\n",
        b"\t",
        b"inf",
        b".",
    ]
)


@settings(WITH_FIXTURES, max_examples=400)
@given(
    st.sampled_from(CASES),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), JUNK), min_size=1, max_size=4),
)
def test_a_mangled_file_gives_valid_rows_or_our_error(write, case, changes):
    data = case.read_bytes()
    for place, length, junk in changes:
        at = int(place * len(data))
        data = data[:at] + junk + data[at + length :]
    with contextlib.suppress(DataError):
        assert len(read(write(data, "mangled" + "".join(case.suffixes)))[1])


def test_sparse_rows_that_moa_would_misread_are_written_in_full(tmp_path):
    schema = Schema(
        (Feature("x"), Feature("k", ("p", "q"))), ("no", "yes", "not sure"), sparse=True
    )
    block = Block.of(schema, [[0, 0], [np.nan, 1], [0, np.nan]], [2, 1, 1])
    export(stream_of(schema, block), tmp_path / "a.arff")
    rows = (tmp_path / "a.arff").read_text().splitlines()[-3:]
    assert rows == ["0,p,'not sure'", "{0 NaN,1 q,2 yes}", "0,?,yes"]
