import csv
import json

import pytest

from tests.support import ROOT, shared
from workbench import ParameterError, parse
from workbench.cli.app import main
from workbench.core.component import parts
from workbench.core.stream import Drift
from workbench.experiments.moa.translate import RULES, names_table, translate

TREE = "EvaluatePrequential -l (trees.HoeffdingTree -g 50) -s generators.SEAGenerator -i 2000"


def experiment(options):
    return translate(f"EvaluatePrequential {options}").experiment


@pytest.mark.parametrize(
    ("moa", "ours"),
    [
        ("-l meta.AdaptiveRandomForest", "AdaptiveRandomForest(size=100)"),
        (
            "-l (meta.AdaptiveRandomForest -s 5 -m 30 -q -x (DDM -o 2.5) "
            "-l (ARFHoeffdingTree -g 9))",
            "AdaptiveRandomForest(base=HoeffdingTree(grace_period=9), size=5, feature_share=0.3, "
            "detector=DDM(drift_level=2.5), warning_detector=None)",
        ),
        (
            "-l (moa.classifiers.meta.OzaBag -l (trees.HoeffdingTree -l MC -c 1.0E-3) "
            "-ensembleSize 3)",
            "OzaBag(base=HoeffdingTree(leaves='majority', split_confidence=0.001), size=3)",
        ),
        (
            "-l (meta.StreamingRandomPatches -t (Random Subspaces))",
            "StreamingRandomPatches(size=100, resample=False)",
        ),
        ("-l meta.AccuracyWeightedEnsemble", "AccuracyWeightedEnsemble(size=15, reserve=15)"),
        ("-s generators.HyperplaneGenerator", "Hyperplane(concepts=1)"),
        ("-s (generators.LEDGenerator -n 20 -s)", "LED(noise=0.2, irrelevant=0)"),
        (
            r"-s (ArffFileStream -f (C:\my data\x.arff) -c 1)",
            r"File('C:\\my data\\x.arff', target=0)",
        ),
        ("-e (WindowClassificationPerformanceEvaluator -w 50)", "Prequential(window=50)"),
        ("-e BasicClassificationPerformanceEvaluator", "Prequential(fading=1)"),
    ],
)
def test_options_and_defaults_are_moas(moa, ours):
    made = experiment(moa)
    assert parse(ours) in (made.stream, made.evaluator, *made.learners)


def test_every_class_translates_with_its_defaults():
    places = {
        "task": "{} -i 1000",
        "learner": "EvaluatePrequential -l {}",
        "stream": "EvaluatePrequential -s ({})",
        "evaluator": "EvaluatePrequential -e {}",
        "filter": "EvaluatePrequential -s (FilteredStream -f {})",
        "detector": "EvaluatePrequential -l (drift.SingleClassifierDrift -d {})",
    }
    needs = {"ArffFileStream": " -f x.arff", "ConceptDriftStream": " -p 5000"}
    for rule in (rule for rule in RULES if rule.kind in places):
        made = translate(places[rule.kind].format(rule.moa + needs.get(rule.moa, ""))).experiment
        names = {type(part).__name__ for part in parts(made)}
        assert rule.kind == "evaluator" or set(rule.ours.split(", ")) <= names, rule.moa


def test_nested_drifts_lie_where_moa_puts_them():
    sea = "(generators.SEAGenerator -f {})".format
    inner = f"(ConceptDriftStream -s {sea(2)} -d {sea(3)} -p 3000 -w 1)"
    made = experiment(f"-s (ConceptDriftStream -s {sea(1)} -d {inner} -p 2000 -w 400) -i 9000")
    reader = made.stream.open()
    assert reader.drifts(9000) == [Drift(1800, 2200, "B"), Drift(5000, 5000, "C")]
    assert reader.expected_rows() == made.rows == 9000


def test_rows_and_seeds():
    assert experiment("").rows == 100_000_000
    assert experiment("-s (ArffFileStream -f x.arff)").rows is None
    assert experiment("-s (generators.SEAGenerator -i 7)").seed == 7
    assert translate("EvaluatePeriodicHeldOutTest -i 400 -f 100 -n 50").experiment.rows == 600


@pytest.mark.parametrize(
    "line",
    [
        f'java -cp moa.jar -javaagent:sizeofag.jar moa.DoTask "{TREE}"',
        "java -cp moa.jar moa.DoTask \\\n " + TREE.replace("(", r"\(").replace(")", r"\)"),
        f"  moa.tasks.{TREE}\n",
    ],
)
def test_a_line_as_people_paste_it(line):
    assert translate(line) == translate(TREE)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-l lazy.SAMkNN", "lazy.SAMkNN has no counterpart"),
        ("-l (meta.OzaBag -l (trees.HoeffdingTree -b))", r"HoeffdingTree -b \(binarySplits\)"),
        ("-l (trees.HoeffdingTree -s GiniSplitCriterion)", "-s GiniSplitCriterion"),
        ("-l (trees.HoeffdingTree -g many)", "-g many .* must be a number"),
        ("-l (trees.HoeffdingTree -g 0)", "HoeffdingTree cannot be translated.*grace_period"),
        ("-l trees.HoeffdingTree -g 50", "has no option -g"),
        ("-d out.csv", "dumpFile.*--out"),
        ("-t 60", "timeLimit"),
        ("-i -1", "never ends"),
        ("-i", "needs a value"),
        ("-s ConceptDriftStream", "would begin at row -500"),
        ("-l (trees.HoeffdingTree", "never closed"),
        ("-l " + "(" * 99, "nested at most"),
    ],
)
def test_anything_else_is_refused_by_name(options, message):
    with pytest.raises(ParameterError, match=message):
        experiment(options)


def test_options_without_effect_are_said():
    assert any("sampleFrequency" in note for note in translate(f"{TREE} -f 100").notes)


def accuracy_on_electricity(learner):
    data = shared("data/streams/electricity.arff")
    result = experiment(f"-l ({learner}) -s (ArffFileStream -f ({data}))").run()
    return 100 * result.learners[0].metrics["accuracy"]


@pytest.mark.parametrize(
    ("learner", "lead"),
    [
        ("bayes.NaiveBayes", 0),
        ("trees.HoeffdingTree", 0),
        # Most of its 300 models are young. MOA's naive Bayes then often has a variance of 0, which
        # rules a class out, and ours smooths it: see docs/ensembles.md.
        ("drift.DriftDetectionMethodClassifier -l bayes.NaiveBayes", 0.6),
    ],
)
def test_translated_lines_score_as_in_moa(learner, lead):
    with shared("reference/moa-scores.tsv").open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        moa = {(row["stream"], row["moa_learner"]): float(row["accuracy"]) for row in rows}
    expected = moa["electricity", learner] + lead
    assert accuracy_on_electricity(learner) == pytest.approx(expected, abs=0.5)


def test_resetting_scores_as_in_moa_with_a_base_that_is_the_same_in_both():
    learner = "drift.DriftDetectionMethodClassifier -l functions.MajorityClass"
    assert accuracy_on_electricity(learner) == pytest.approx(58.596, abs=0.02)  # MOA's


def test_the_command_takes_the_line_whole_or_in_words(capsys):
    words = ["EvaluatePrequential", "-l", "trees.HoeffdingTree -g 50", *TREE.split()[-4:]]
    expected = translate(TREE).experiment.run().learners[0].metrics
    for arguments in ([TREE], words):
        assert main(["moa", *arguments, "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["learners"][0]["metrics"] == expected
    assert main(["moa", "EvaluateClustering"]) == 2


def test_the_docs_table_is_current():
    """Refresh it from `workbench moa --names`."""
    assert names_table() in (ROOT / "docs" / "coming-from-moa.md").read_text(encoding="utf-8")
