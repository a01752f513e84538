"""ARFF's corners, series, LibSVM and Parquet."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from tests.files.reading import read, until_error
from workbench import DataError, File
from workbench.streams.files import text

ARFF = "@relation r\n@attribute x numeric\n@attribute k {a,b}\n@attribute c {p,q}\n@data\n"
NAN = np.nan


@pytest.mark.parametrize(
    ("good", "broken", "words"),
    [
        ("1,a,p", "1,a,p,{-1}", "weight"),
        ("1,a,p,{2}", "1,a,p,{x}", "weight"),
        ("1,a,p", "Infinity,a,p", "infinite"),
        ("1,a,p", "1,a b,p", "4 values"),
        ("{0 1,2 q}", "{0 1,0 2}", "two values"),
        ("{0 1,2 q}", "{0 1,1 z}", "'k': 'z' is not one of the declared"),
        ("{0 1,2 q}", "{0 z}", "'x': 'z' is not a number"),
        ("{0 1,2 q}", "{0 inf}", "'x': the value is infinite"),
        ("{0 1,2 q}", "{0 1,2", "pairs in braces"),
        ("{0 1,2 q}", "{-1 1}", "no index"),
    ],
)
def test_a_broken_arff_row(good, broken, words, write):
    rows, message = until_error(write(ARFF + f"{good}\n\n{good}\n{broken}\n{good}\n", "a.arff"))
    assert rows == 2 and "line 9" in message and words in message


def test_sparse_rows_in_any_order_and_columns_of_another_type(write):
    path = write(ARFF + "{2 q,0 5}\n{1 b}\n7,b,?\n", "a.arff")
    assert read(path)[1].X.toarray().tolist() == [[5, 0], [0, 1], [7, 1]]
    schema, block = read(path, nominal=["x"])
    assert schema.features[0].values == ("0", "5", "7")
    assert (block.X.toarray().tolist(), block.y.tolist()) == ([[1, 0], [0, 1], [2, 1]], [1, 0, -1])


@pytest.mark.parametrize(
    "rows", ["1,yes,5\n0,no,6\n?,?,7\n", "{2 5}\n{0 0,1 no,2 6}\n{0 ?,1 ?,2 7}"]
)
def test_a_label_means_what_its_values_say_in_any_order(rows, write):
    header = "@relation 'r: -C 2'\n@attribute a {1,0}\n@attribute b {yes,no}\n@attribute x real\n"
    path = write(header + "@data\n" + rows, "a.arff")
    assert read(path)[1].y.tolist() == [[1, 1], [0, 0], [-1, -1]]
    assert read(path, target="b")[0].classes == ("yes", "no")


def test_arff_dates_and_a_class_of_strings(write):
    header = '@relation r\n@attribute d date "dd MMM yy, h:mm a"\n@attribute c string\n@data\n'
    schema, block = read(write(header + "'02 Jan 70, 1:00 PM',b\n?,a\n", "a.arff"))
    np.testing.assert_array_equal(block.X[:, 0], [37 * 3_600_000, NAN])
    assert (schema.classes, block.y.tolist()) == (("a", "b"), [1, 0])


def test_a_label_file_cannot_expand_entities(write):
    write('<!DOCTYPE labels [<!ENTITY a "k">]><labels><label name="&a;"/></labels>', "a.xml")
    assert "entities" in until_error(write(ARFF + "1,a,p\n", "a.arff"))[1]


def test_series_of_unequal_length_end_in_missing_values(write):
    path = write("@problemName x\n@classLabel true a b\n@data\n1,2:3,?:b\n1,2,3:4:a\n", "a.ts")
    np.testing.assert_array_equal(
        read(path)[1].X, [[1, 2, NAN, 3, NAN, NAN], [1, 2, 3, 4, NAN, NAN]]
    )
    assert "one length" in until_error(write("1\t.5\t.2\n2\t.1\t.3\n1\t.4\n", "a_TRAIN.tsv"))[1]


@pytest.mark.parametrize("zero_based", [False, True])
@pytest.mark.parametrize("multilabel", [False, True])
def test_libsvm_as_scikit_learn_writes_it(zero_based, multilabel, tmp_path):
    random = np.random.default_rng(1)
    X = sparse.csr_matrix(random.integers(-3, 4, (60, 7)) / 4 * (random.random((60, 7)) < 0.3))
    y = random.integers(2, size=(60, 3) if multilabel else 60)
    path = str(tmp_path / "rows")
    dump_svmlight_file(X, y, path, zero_based=zero_based, multilabel=multilabel, comment="made up")
    empty = (X.getnnz(axis=1) == 0) & (y.sum(axis=1) == 0) if multilabel else np.zeros(60, bool)
    _, block = read(path)
    np.testing.assert_array_equal(block.X.toarray(), X.toarray()[~empty])
    np.testing.assert_array_equal(block.y, y[~empty])


def test_a_broken_libsvm_row(write):
    rows, message = until_error(write("+1 qid:3 1:2\n-1 2:1 # note\n1 3:x\n", "a.txt"))
    assert rows == 2 and "line 3" in message and "'3:x'" in message


def test_libsvm_as_it_is_typed(write):
    _, block = read(write("# rows\n\n  b,a\t1:2  3:4 \n2:1 # none\nqid:7\n a\n", "a.libsvm"))
    assert block.X.toarray().tolist() == [[2, 0, 4], [0, 1, 0], [0, 0, 0], [0, 0, 0]]
    assert block.y.tolist() == [[1, 1], [0, 0], [0, 0], [1, 0]]


def test_series_of_one_length_keep_their_channels_apart(write):
    head = "@classLabel true a b\n@data\n1,2:3,?:b\n"
    _, block = read(write(head + "5, 6:NaN,8:a\n", "a.ts"))
    np.testing.assert_array_equal(block.X, [[1, 2, 3, NAN], [5, 6, NAN, 8]])
    _, block = read(write(head + "5:6,7,8:a\n", "b.ts"))  # as many values, but split otherwise
    np.testing.assert_array_equal(block.X[1], [5, NAN, NAN, 6, 7, 8])


def test_parquet_as_pandas_writes_it(tmp_path):
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None, 3], dtype="Int32"),
            "seen": pd.to_datetime(["1970-01-02", None, "1970-01-01"]),
            "open": [True, False, True],
            "nested": [[1], [], [2]],
            "soil": ["sand", None, "clay"],
            "state": pd.Categorical(["wet", "dry", None]),
        },
        index=[7, 3, 9],
    )
    frame.to_parquet(tmp_path / "a.parquet")
    schema, block = read(tmp_path / "a.parquet")
    assert [x.name for x in schema.features] == ["count", "seen", "open", "soil"]
    np.testing.assert_array_equal(block.X, [[1, 864e5, 1, 1], [NAN, NAN, 0, NAN], [3, 0, 1, 0]])
    assert (schema.classes, block.y.tolist()) == (("dry", "wet"), [1, 0, -1])


def test_what_is_no_data_file(write, tmp_path):
    assert "does not exist" in until_error(tmp_path / "absent.csv")[1]
    assert "JSON" in until_error(write('{"a":1,"b":2}\n{"a":2,"b":3}\n', "a.jsonl"))[1]
    assert "web page" in until_error(write("<!DOCTYPE html>\n<p>Not found</p>\n"))[1]
    assert "folder" in until_error(tmp_path)[1]
    assert "Save it as CSV" in until_error(write(b"PK\3\4....", "a.xlsx"))[1]
    assert "Parquet" in until_error(write(b"PAR1 and no more", "a.parquet"))[1]


def test_limits(write, monkeypatch):
    assert "2,000,000" in until_error(write("1 999999999:1\n", "a.svm"))[1]
    assert "200,000" in until_error(write("1," * 300_000 + "1\n"))[1]
    monkeypatch.setattr(text, "MAX_LINE", 100_000)
    with pytest.raises(DataError, match="line 2: the line is longer than the limit"):
        File(write("a,b\n" + "1" * 300_000)).open()
