"""Small files in the dialects that users bring, each with its right answer."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from tests.files.reading import inspect, read
from tests.support import shared
from workbench import DataError, File
from workbench.cli.app import main

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))
NOT_CLASSIFICATION = ["numeric_target.arff", "meka_multi_target.arff", "mulan_regression.arff"]
BROKEN = [name for name, case in EXPECTED.items() if "error" in case]


@pytest.mark.parametrize("name", [x for x in EXPECTED if x not in BROKEN + NOT_CLASSIFICATION])
def test_a_case_gives_its_rows(name, capsys):
    case = dict(EXPECTED[name])
    got = inspect(File(CASES / name, encoding=case.get("encoding", "UTF-8")), capsys)
    if name == "string_attribute.arff":
        assert main(["inspect", str(CASES / name), "--json"]) == 0
        assert "remark" in capsys.readouterr().err
        case |= {"X": [row[1:] for row in case["X"]], "feature_names": case["feature_names"][1:]}
    if name == "numeric_class_codes.arff":
        case |= {"classes": ["0", "1", "2"], "y": list(map(str, case["y"]))}
    keys = ["rows", "X", "y", "classes", "labels", "weights", "target", "feature_names"]
    if "shape" in case:
        case["X"] = [row[0][0] + row[0][1] for row in case["X"]]
        keys.pop()
    if name == "no_header.csv":
        del keys[-2:]
    assert {key: got.get(key) for key in keys} == {key: case.get(key) for key in keys}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_case_says_where_and_why(name):
    expected = EXPECTED[name]["error"]
    with pytest.raises(DataError) as error:
        read(CASES / name)
    message = str(error.value).replace(name, "")
    assert not expected["line"] or re.search(rf"line {expected['line']}\b", message)
    assert all(word in message for word in expected["must_mention"])


@pytest.mark.parametrize("name", NOT_CLASSIFICATION)
def test_other_tasks_are_refused(name):
    with pytest.raises(DataError, match="workbench classifies"):
        read(CASES / name)


@pytest.mark.parametrize("name", [x for x in EXPECTED if "encoding" in EXPECTED[x]])
def test_the_wrong_encoding_is_named_as_the_cause(name):
    with pytest.raises(DataError, match=r"line \d.*encoding"):
        read(CASES / name)


@pytest.mark.parametrize("name", ["emotions", "medical", "enron"])
def test_real_arff_agrees_with_liac_arff(name):
    import arff

    path = shared(f"data/multi-label/{name}.arff")
    with path.open(encoding="utf-8") as file:
        theirs = np.array(arff.load(file, encode_nominal=True)["data"], dtype=float)
    _, block = read(path)
    np.testing.assert_array_equal(np.hstack([block.dense().X, block.y]), theirs)


def test_every_real_file_opens():
    paths = [path for path in shared("data").glob("*/*") if path.suffix != ".xml"]
    shapes = {}
    for path in paths:
        schema, block = read(path)
        shapes[path.name] = len(block), schema.n_features, schema.n_outputs
    assert shapes["electricity.arff"] == (45_312, 6, 2)
    assert shapes["weather.csv"] == (18_159, 8, 2)
    assert shapes["bibtex.arff"] == (7_395, 1_836, 159)
    assert shapes["Music.arff"] == (592, 71, 6)
    assert shapes["emotions-test.arff"] == (202, 72, 6)
    assert shapes["FaceAll_TRAIN.tsv"] == (560, 131, 14)
    assert shapes["Wafer_TEST.tsv"] == (6_164, 152, 2)
