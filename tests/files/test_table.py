"""Arrays, data frames and named data sets."""

import pickle
from urllib.error import URLError

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn import datasets
from sklearn.utils import Bunch

from tests.files.reading import read
from workbench import DataError, Dataset, Experiment, Table
from workbench.streams.files import dataset

NAN = np.nan


def test_arrays_are_copied_and_classes_named():
    X = np.asfortranarray([[1, 2], [3, NAN], [5, 6]], dtype=np.float32)
    table = Table(X, np.array([10, -1, 2]), weights=[1, 2, 0])
    X[0, 0] = 99
    schema, block = read(pickle.loads(pickle.dumps(table)))
    np.testing.assert_array_equal(block.X, [[1, 2], [3, NAN], [5, 6]])
    assert (schema.classes, block.y.tolist(), block.w.tolist()) == (
        ("-1", "2", "10"),
        [2, 0, 1],
        [1, 2, 0],
    )
    assert Experiment(stream=table, learners=["NoChange"]).run().rows == 3


FRAME = pd.DataFrame(
    {
        "x": [1.5, None, 3],
        "soil": ["sand", "clay", None],
        "state": pd.Categorical(["wet", "dry", "wet"], ["wet", "dry"]),
    },
    index=[5, 3, 1],
)


@pytest.mark.parametrize(
    "arguments",
    [
        (FRAME,),
        (FRAME, "state"),
        (FRAME[["x", "soil"]], FRAME.state),
        (pa.Table.from_pandas(FRAME, preserve_index=False),),
    ],
)
def test_data_frames(arguments):
    schema, block = read(Table(*arguments))
    assert schema.features == (("x", ()), ("soil", ("clay", "sand")))
    assert (schema.target, schema.classes, block.y.tolist()) == ("state", ("wet", "dry"), [0, 1, 0])
    np.testing.assert_array_equal(block.X, [[1.5, 1], [NAN, 0], [3, NAN]])


def test_lists_of_words_and_numbers():
    schema, block = read(Table([[1.5, "a"], [2, "b"]], [True, False]))
    assert (block.X.tolist(), schema.classes) == ([[1.5, 0], [2, 1]], ("False", "True"))


@pytest.mark.parametrize("labels", [np.array, sparse.csr_matrix, pd.DataFrame])
@pytest.mark.parametrize("inputs", [np.array, sparse.coo_matrix])
def test_labels_and_sparse_matrices(inputs, labels):
    schema, block = read(Table(inputs([[0, 2], [3, 0]]), labels([[1, 0], [-1, 1]])))
    assert schema.sparse == (inputs is not np.array)
    assert (block.dense().X.tolist(), block.y.tolist()) == ([[0, 2], [3, 0]], [[1, 0], [-1, 1]])


@pytest.mark.parametrize(
    ("X", "y", "words"),
    [
        ([[1], [2]], [0], "2 rows"),
        ([[1], [2, 3]], [0, 1], "one length"),
        ([1, 2], [0, 1], "rows and columns"),
        ([[1], [np.inf]], [0, 1], "row 1, column 'x1'.*infinite"),
        ([[1], [2]], [0.5, 0.7], "classifies"),
        ([[1], [2]], [[0, 2], [1, 1]], "label"),
    ],
)
def test_bad_data_is_refused_at_once(X, y, words):
    with pytest.raises(DataError, match=words):
        Table(X, y)


@pytest.fixture
def no_downloads(tmp_path, monkeypatch):
    monkeypatch.setattr(dataset, "cache_folder", lambda: tmp_path)

    def offline(**_):
        raise URLError("no route")

    monkeypatch.setattr(datasets, "fetch_openml", offline)
    return offline


@pytest.mark.parametrize("name", dataset.BUNDLED)
def test_bundled_sets_are_scikit_learns(name, no_downloads):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    _, block = read(Dataset(name))
    np.testing.assert_array_equal(block.X, X)
    np.testing.assert_array_equal(block.y, y)


def test_a_download_is_kept_and_being_offline_is_said(no_downloads, monkeypatch):
    with pytest.raises(DataError, match=r"internet.*iris"):
        Dataset("electricity").open()

    def stand_in(data_id, **_):
        assert data_id == 151
        return Bunch(
            data=np.array([[0.5, 1], [NAN, 0]]),
            target=np.array(["DOWN", "UP"], dtype=object),
            feature_names=["price", "day"],
            target_names=["class"],
            categories={"day": ["1", "2"]},
        )

    monkeypatch.setattr(datasets, "fetch_openml", stand_in)
    Dataset("electricity").open().close()
    monkeypatch.setattr(datasets, "fetch_openml", no_downloads)
    schema, block = read(Dataset("Electricity"))
    assert (schema.features[1], schema.classes) == (("day", ("1", "2")), ("DOWN", "UP"))
    np.testing.assert_array_equal(block.X, [[0.5, 1], [NAN, 0]])
