import numpy as np
import pytest

from tests.files.reading import read, until_error
from workbench import File

COLUMNS = {"tuple_id": "id", "probability": "p"}
GOOD = "id,p,x,c\nt1,0.25,1,a\nt1,0.75,2,a\nt2,1,3,b\n"


def test_reading_counts_whole_tuples_across_chunks(write, small_sample):
    sizes = np.arange(3_000) % 4 + 1
    rows = [f"{t},{1 / n:.3f},{t}.5,{'ab'[t % 2]}\n" for t, n in enumerate(sizes) for _ in range(n)]
    file = File(write("id,p,x,c\n" + "".join(rows)), **COLUMNS)
    with file.open() as reader:
        assert reader.schema.uncertain and reader.schema.n_features == 1
        assert reader.read(3).ids.tolist() == [0, 1, 1, 2, 2, 2]
        for block in reader.blocks(size=70):
            np.testing.assert_allclose(
                np.bincount(block.ids - block.ids[0], block.w), 1, atol=0.002
            )
        assert reader.position == reader.expected_rows() == 3_000
    _, block = read(file)
    np.testing.assert_array_equal(block.ids, block.X[:, 0] - 0.5)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("t3,-0.5,1,a\nt3,1.5,1,a\n", "'t3' has a negative"),
        ("t3,,1,a\n", "'t3' has a negative or missing"),
        ("t3,0.5,1,a\nt3,0.4,1,a\n", "'t3' has probabilities that sum to 0.9"),
        ("t3,0.5,1,a\nt3,0.5,1,b\n", "'t3' has rows of different classes"),
        ("t3,0.5,1,a\nt4,1,1,a\nt3,0.5,1,a\n", "scattered"),
        ("t1,1,1,a\n", "'t1' is scattered"),
        (",1,1,a\n", "no tuple id"),
    ],
)
def test_a_bad_tuple_is_named_after_those_before_it(rows, cause, write):
    tuples, message = until_error(write(GOOD + rows + "t9,1,1,a\n"), **COLUMNS)
    assert tuples == 2 and "line 5" in message and cause in message


def test_both_columns_are_needed(write):
    assert "both" in until_error(write(GOOD), tuple_id="id")[1]
