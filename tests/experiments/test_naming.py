import pytest

from workbench import parse
from workbench.experiments.naming import short_names
from workbench.experiments.saving.absent import parse_or_absent


@pytest.mark.parametrize(
    "named",
    [
        {"KNN(k=3, window=50)": "KNN(k=3, window=50)"},
        {"KNN(k=3)": "KNN(k=3)", "KNN": "KNN", "SGD": "SGD"},
        {"KNN(k=3, window=50)": "KNN(…, k=3)", "KNN(window=50)": "KNN(…)"},
        {"KNN": "No filter", "Pipeline(filters=[Scale, PAA(4)], base=KNN)": "Scale + PAA 4"},
        {"SGD": "SGD", "Pipeline(filters=[Scale])": "Pipeline(filters=[Scale()])"},
        {
            "PrototypeKNN(k=3, reducers=[])": "No reduction",
            "Pipeline(filters=[PAA], base=PrototypeKNN(k=3))": "PAA 12 + ENN + RSP3",
        },
    ],
)
def test_names_leave_out_only_what_is_shared(named):
    assert short_names(tuple(map(parse, named))) == tuple(named.values())


def test_learners_that_are_not_installed_keep_their_specs():
    learners = (
        parse_or_absent(spec, "learner") for spec in ("Gone(a=1)", "Gone(a=2)", "Gone(a=2)")
    )
    assert short_names(tuple(learners)) == ("Gone(a=1)", "Gone(a=2) #1", "Gone(a=2) #2")
