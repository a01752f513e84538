import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import ADWIN, File, HoeffdingTree, Hyperplane, OzaBag, ParameterError, parse


def test_a_spec_is_the_repr_and_leaves_defaults_out():
    spec = "OzaBag(base=HoeffdingTree(grace_period=100), size=20)"
    assert parse(spec) == OzaBag(base=HoeffdingTree(grace_period=100), size=20)
    assert repr(parse(spec)) == spec
    assert repr(parse("OzaBag(base=HoeffdingTree, size=10)")) == "OzaBag()"


@pytest.mark.parametrize(
    "path", ["data.arff", "my data (2).csv", "a/b", "C:\\x\\y.arff", "SEA.csv", "SEA(1).csv"]
)
def test_a_path_means_a_file(path):
    assert parse(path, "stream") == File(path)


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("hoeffdingtree", "Did you mean HoeffdingTree"),
        ("HoeffdingTree(grace=5)", "no parameter grace"),
        ("HoeffdingTree(grace_period=-1)", "grace_period must be a whole number, at least 1"),
        ("HoeffdingTree(100)", "name each parameter"),
        ("HoeffdingTree(grace_period=1", "was never closed"),
        ("HoeffdingTree(tie_threshold=1e999)", "tie_threshold must be"),
        ("OzaBag(base=ADWIN())", "base must be a learner"),
        ("OzaBag(size=1, size=2)", "once"),
        ("ADWIN", "one of the detectors"),
        ("OzaBag(base=" * 60 + "NoChange" + ")" * 60, "nested"),
        ("[" * 90_000, "Cannot read"),
        ("x" * 200_000, "at most"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_spec_says_what_is_wrong(spec, words):
    with pytest.raises(ParameterError, match=words):
        parse(spec, "learner")


def test_a_spec_never_runs_code(tmp_path):
    target = tmp_path / "made"
    for code in (f"open({str(target)!r}, 'w')", f"__import__('os').mkdir({str(target)!r})"):
        for spec in (code, f"ADWIN(delta={code})", f"ADWIN(**{code})"):
            with pytest.raises(ParameterError):
                parse(spec, "detector")
    assert not target.exists()


@given(st.text("ADWINdelta()[]=,'\"0.1e-\\ {}:*\n\0", max_size=30))
def test_any_text_is_a_component_or_our_error(text):
    try:
        assert isinstance(parse("ADWIN" + text, "detector"), ADWIN)
    except ParameterError as error:
        assert str(error)


def test_components_cannot_be_changed():
    with pytest.raises(ValueError, match="frozen"):
        Hyperplane().noise = 0.5
