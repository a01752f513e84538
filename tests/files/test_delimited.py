"""CSV as people save it gives what the clean file gives, or a message that names the cause."""

import gzip
import lzma
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

from tests.files.reading import assert_same_rows, read, until_error
from workbench import DataError, File, ParameterError

HEADER = "depth,flow,soil,state\n"
BODY = "1.5,20,clay,dry\n2.25,31,sand,wet\n-0.5,12,peat,dry\n4,,sand,wet\n3.75,44,clay,wet\n"
CLEAN = HEADER + BODY


def lines(change, text=CLEAN):
    return "".join(change(i, line) + "\n" for i, line in enumerate(text.splitlines()))


def quoted(line):
    return '"' + line.replace(",", '","') + '"'


SAME = {
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": CLEAN.replace(",,", ",NA,").replace(",", "   "),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lines(lambda _, x: quoted(x).replace(".", ",")),
    "both marks": CLEAN.replace(",", ";").replace("2.25", "2,25"),
    "padded": CLEAN.replace(",", " , "),
    "quotes after spaces": lines(lambda _, x: quoted(x).replace(",", ", ")),
    "old Mac": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "title": "Ponds, spring survey\n\n" + CLEAN,
    "title of three cells": "Ponds,spring,survey\n" + CLEAN,
    "padded title": "Ponds,,,\nExported:,2031-03-01,,\n,,,\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "comments": "# one, two, three, four\n" + CLEAN.replace("4,,", "# note\n4,,"),
    "empty rows": CLEAN.replace("4,,", "\n,,,\n  \n-,-,,\n4,,") + ",,,\n",
    "header again": CLEAN.replace("4,,", HEADER + "4,,"),
    "trailing separators": lines(lambda _, x: x + ",,"),
    "trailing separator on rows": lines(lambda i, x: x + "," * bool(i)),
    "remarks": lines(lambda i, x: x + (",checked" if i else ",Remarks")),
    "empty first column": lines(lambda _, x: "," + x),
    "pandas index": lines(lambda i, x: f"{9 - i if i else ''},{x}"),
    "pandas index twice": lines(lambda i, x: f"{i},{i},{x}" if i else ",Unnamed: 0," + x),
    "R write.csv": lines(lambda i, x: f'"{i or ""}",{x}').replace(",,", ",NA,"),
    "R write.table": lines(
        lambda i, x: f'"{i}" ' * bool(i) + x.replace(",,", ",NA,").replace(",", " ")
    ),
    "letter case": CLEAN.replace("clay,wet", "clay,WET"),
    "full stop": CLEAN.replace("clay,wet", "clay,wet."),
    "dressed numbers": CLEAN.replace("1.5", "$1.50")
    .replace("-0.5", "(0.5)")
    .replace("3.75", "375%"),
    **{f"missing as {x}": CLEAN.replace(",,", f",{x},") for x in ("n/a", "NULL", "-", "#DIV/0!")},
}


@pytest.mark.parametrize("name", SAME)
def test_it_reads_like_the_clean_file(name, write):
    schema, block = read(write(SAME[name]))
    assert [f.name for f in schema.features] == ["depth", "flow", "soil"]
    assert (schema.classes, schema.features[2].values) == (("dry", "wet"), ("clay", "peat", "sand"))
    X = [[1.5, 20, 0], [2.25, 31, 2], [-0.5, 12, 1], [4, np.nan, 2], [3.75, 44, 0]]
    np.testing.assert_array_equal(block.X, X)
    assert block.y.tolist() == [0, 1, 0, 1, 1]


@pytest.mark.parametrize(
    ("text", "target", "y"),
    [
        (BODY, "target", [0, 1, 0, 1, 1]),
        ("Ponds\n" + BODY, "target", [0, 1, 0, 1, 1]),
        ("?,?,clay,dry\n" + BODY, "target", [0, 0, 1, 0, 1, 1]),
        ("1.5,0\n2.5,1\n3.5,0\n", "target", [0, 1, 0]),
        ("x,y\n1.5,0\n2.5,1\n3.5,0\n", "y", [0, 1, 0]),
        ("1,0.5,0.25\n2,0.1,0.75\n1,0.2,0.5\n", "target", [0, 1, 0]),
        ("a,b,yes\na,c,no\nd,b,no\n", "target", [1, 0, 0]),
        ("sky,wind,play\na,c,no\nd,b,yes\n", "play", [0, 1]),
        ("0,1,2\n0.5,0.1,1\n0.2,0.3,0\n", "2", [1, 0]),
        ("0,1,kind\n0.5,0.1,a\n0.2,0.3,b\n", "kind", [0, 1]),
        ("400,410,kind\n0.5,0.1,1\n0.2,0.3,0\n", "kind", [1, 0]),
        ("site,2030,2031,kind\nA,0.5,1,b\nA,0.2,3,a\n", "kind", [1, 0]),
        ("# x,y\n1.5,1\n2.5,0\n", "y", [1, 0]),
        ("label,p0,p1\n7,0,0\n3,255,0\n", "label", [1, 0]),
        ("x,y\n1,1.0\n2,-1\n3,+1\n4,10\n5,2\n", "y", [1, 0, 1, 3, 2]),
    ],
)
def test_the_header_and_the_class_are_found(text, target, y, write):
    schema, block = read(write(text))
    assert (schema.target, block.y.tolist()) == (target, y)


@pytest.mark.parametrize(
    "form", ["%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M", "%m/%d/%y %I:%M %p", "%d.%m.%Y %H:%M:%S",
             "%Y/%m/%d %H:%M", "%d-%b-%Y %H:%M", "%B %d, %Y %H:%M", "%a, %d %b %Y %H:%M:%S +0000"],
)  # fmt: skip
def test_dates(form, write):
    moments = [datetime(2031, 3, day, day, 5, tzinfo=UTC) for day in (1, 12, 23)]
    _, block = read(write("seen,y\n" + "".join(f'"{x:{form}}",a\n' for x in moments)))
    assert block.X[:, 0].tolist() == [x.timestamp() * 1000 for x in moments]


def test_what_reads_both_ways_is_asked_about(write):
    path = write("seen,y\n01/02/2031,a\n03/02/2031,b\n")
    assert all(x in until_error(path)[1] for x in ("line 2", "01/02/2031", "day first"))
    assert np.diff(read(path, dates="day first")[1].X[:, 0]) == 2 * 86_400_000
    assert np.diff(read(path, dates="month first")[1].X[:, 0]) == 59 * 86_400_000
    path = write("x\ty\n1,234\ta\n7\tb\n")
    assert all(x in until_error(path)[1] for x in ("line 2", "1,234", "decimal"))
    assert read(path, decimal=",")[1].X[0, 0] == 1.234
    assert read(path, decimal=".")[1].X[0, 0] == 1234


def test_the_other_numbers_settle_thousands(write):
    assert read(write('x,y\n"1,234",a\n0.5,b\n'))[1].X[:, 0].tolist() == [1234, 0.5]
    assert read(write("x;y\n1.234;a\n0,5;b\n"))[1].X[:, 0].tolist() == [1234, 0.5]
    assert read(write("x;y\n1,234;a\n5;b\n"))[1].X[:, 0].tolist() == [1.234, 5]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("4,fast,sand,wet", ["flow", "fast"]),
        ("4,1_0,sand,wet", ["flow", "1_0"]),
        ("4,inf,sand,wet", ["flow", "infinite"]),
        ("4,1,sand,wet,9", ["5 values", "4"]),
        ('4,1,sand,"wet', ["quote"]),
        ('4,1,sand,"wet\n1,2,clay,"dry"', ["quote"]),
    ],
)
def test_a_broken_row_is_named_after_the_rows_before_it(row, words, write):
    rows, message = until_error(write(CLEAN + "\n" + row + "\n" + BODY))
    assert rows == 5 and all(word in message for word in ["line 8", *words])


def test_types_are_judged_by_the_cells_and_can_be_overruled(write):
    doors, cover = ["2", "3", "4", "5more"], ["None", "NA", "reeds"]
    rows = [f"note {i} of many,{doors[i % 4]},{cover[i % 3]},0{i % 2}7,{i % 2}" for i in range(24)]
    path = write("\n".join(["remark,doors,cover,zip,y", *rows]))
    assert [x.values for x in read(path)[0].features] == [tuple(doors), ("None", "reeds"), ()]
    schema, block = read(path, nominal=["zip"], numeric=["doors"], missing=["5more"], ignore=[0])
    assert [x.values for x in schema.features] == [(), ("NA", "None", "reeds"), ("007", "017")]
    np.testing.assert_array_equal(block.X[:4, 0], [2, 3, 4, np.nan])


def test_columns_are_chosen_by_name_or_position(write):
    path = write("a,b,w,p,q\n1,-999,2,yes,0\n3,inf,0.5,no,?\n")
    schema, block = read(path, labels=["P", "q"], weight="w", missing=[-999, "inf"])
    assert (schema.labels, block.y.tolist()) == (("p", "q"), [[1, 0], [0, -1]])
    assert block.w.tolist() == [2, 0.5] and np.isnan(block.X[:, 1]).all()
    assert read(path, labels=-2, ignore="b")[0].labels == ("p", "q")
    assert read(path, target=0, ignore="b")[0].classes == ("1", "3")
    with pytest.raises(DataError, match=r"no column 'depht'\. Did you mean 'depth'"):
        read(write(CLEAN), target="depht")


@pytest.mark.parametrize("rows", [60, 5000])
def test_an_id_is_not_taken_for_the_class(rows, write):
    path = write("x,id\n" + "".join(f"0.5,row{i}\n" for i in range(rows)))
    with pytest.raises(DataError, match=r"'id'.*distinct values.*target="):
        File(path).open()


def test_whole_quantities_are_not_taken_for_classes(write):
    with pytest.raises(DataError, match="quantity"):
        read(write("x,price\n" + "".join(f"0.5,{i % 50 * 100}\n" for i in range(500))))
    assert read(write("15\t2\t0\n35\t4\t1\n25\t4\t1\n", "a.tsv"))[0].classes == ("0", "1")


def test_a_constant_is_the_class_only_when_named(write):
    path = write(lines(lambda i, x: x + (",north" if i else ",site")))
    assert "every row has the class 'north'" in until_error(path)[1]
    assert read(path, target="site")[0].classes == ("north",)


def test_encodings_and_compression(write):
    text = CLEAN.replace("clay", "argile é")
    _, clean = read(write(text))
    assert_same_rows(read(write(text.encode("utf-16")), encoding="utf-16")[1], clean)
    assert "encoding" in until_error(write(text.encode("utf-16-le")))[1]
    assert_same_rows(read(write(gzip.compress(text.encode()), "a.csv.gz"))[1], clean)
    assert_same_rows(read(write(lzma.compress(text.encode()), "a.csv.xz"))[1], clean)


def test_cells_of_several_lines_cross_chunks(write, small_sample, tmp_path):
    random = np.random.default_rng(0)
    words = ["a\nb\n\nc", 'say "x"', "p,q", "plain"]
    frame = pd.DataFrame({"x": random.normal(size=3000), "y": random.choice(words, 3000)})
    schema, block = read(write(frame.to_csv()))
    assert block.X[:, 0].tolist() == frame.x.tolist()
    assert [schema.classes[code] for code in block.y] == frame.y.tolist()


@pytest.mark.parametrize(
    "values", [{"separator": "ab"}, {"encoding": "zip"}, {"target": "a", "labels": 2}]
)
def test_bad_parameters_are_refused_at_once(values):
    with pytest.raises(ParameterError, match=next(iter(values))):
        File("x.csv", **values)


WORDS = pd.DataFrame({"cap": ["flat", "bell"] * 6, "odour": [*"aab"] * 4, "class": [*"eepp"] * 3})


def test_pandas_index_beside_nothing_but_words(write):
    expected = read(write(WORDS.to_csv(index=False), "clean.csv"))
    schema, block = read(write(WORDS.to_csv()))
    assert schema == expected[0] and len(block) == 12
    assert_same_rows(block, expected[1])


@pytest.mark.parametrize("first", ["flat,,e", ",a,e"])
def test_a_first_row_of_words_with_an_empty_cell_is_no_title(first, write):
    _, block = read(write(first + "\n" + WORDS.to_csv(index=False, header=False)))
    assert len(block) == 13 and np.isnan(block.X[0]).sum() == 1


def test_labels_are_marked_in_any_letter_case(write):
    schema, block = read(write("X,LABEL:A,Label:b\n0.5,1,0\n1.5,0,1\n"))
    assert schema.labels == ("A", "b") and block.y.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("gap", [-1, -999, "unknown"])
def test_labels_can_have_their_own_spelling_of_missing(gap, write):
    _, block = read(write(f"x,a,b\n0.5,1,0\n1.5,{gap},1\n"), labels=-2, missing=gap)
    assert block.y.tolist() == [[1, 0], [-1, 1]]


@pytest.mark.parametrize("position", [4, "1-2"])
def test_a_wrong_position_is_told_how_columns_are_counted(position, write):
    with pytest.raises(DataError, match="position from 0 to 3"):
        read(write(CLEAN), ignore=position)


@pytest.mark.parametrize("separator", "\t;")
def test_a_decimal_comma_in_the_only_number_is_no_separator(separator, write):
    rows = "715,5|clay|dry\n2,25|sand|wet\n" * 20
    schema, block = read(write(("depth|soil|state\n" + rows).replace("|", separator)))
    assert schema.classes == ("dry", "wet") and block.X[:2, 0].tolist() == [715.5, 2.25]


def test_the_notes_say_what_dates_become(tmp_path):
    (path := tmp_path / "dated.csv").write_text("when,x,class\n2025-01-01,1,a\n2025-01-02,2,b\n")
    with File(path).open() as reader:
        assert any("milliseconds" in note and "when" in note for note in reader.notes)


@pytest.mark.parametrize("first", [",yes", "red,"])
def test_a_first_row_with_one_value_is_no_title(first, write):
    rows = "red,yes\nblue,no\nred,no\nblue,yes\n" * 3
    assert len(read(write(f"{first}\n{rows}"))[1]) == 13
    assert len(read(write(f"Colours,\n{rows}", "titled.csv"))[1]) == 12
    assert len(read(write("2.5,\n" + "1.5,yes\n0.5,no\n" * 6, "numbers.csv"))[1]) == 13


def test_a_dash_can_be_the_class_of_a_row_without_values(write):
    schema, block = read(write("x,z,class\n1,2,+\n3,4,-\n,,-\n-,-,-\n---,,\n5,6,+\n"))
    assert [schema.classes[y] for y in block.y] == ["+", "-", "-", "+"]
