import csv
import re
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats

from tests.support import easy_rows
from workbench import Grid, WorkbenchError
from workbench.cli.app import main
from workbench.experiments.grid import sheets
from workbench.experiments.grid.comparison import Cell, Comparison, Entry
from workbench.experiments.grid.latex import latex
from workbench.streams.in_memory import stream_of

NAMES = ["=1+1", "<b>x</b>", "a_b%"]


def made(scores, key="accuracy"):
    """A comparison of scores by stream, learner and seed. NaN is a failed cell."""
    cells = [
        Cell(i, j, seed, "0", "finished", figures={key: value, "seconds": 1.0})
        if value == value
        else Cell(i, j, seed, "0", "failed", error="broken")
        for (i, j, seed), value in np.ndenumerate(scores)
    ]
    streams, learners = ([Entry(f"n{i}", "") for i in range(n)] for n in np.shape(scores)[:2])
    return Comparison(Path(), {}, streams, learners, cells)


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    streams = [stream_of(*easy_rows(200, seed=seed)) for seed in range(3)]
    grid = Grid(streams=streams, learners=["NaiveBayes", "NoChange", "MajorityClass"], seeds=2)
    return grid.run(tmp_path_factory.mktemp("grid"))


def test_means_deviations_and_tests_are_over_seeds_then_streams():
    scores = np.random.default_rng(0).random((9, 4, 3))
    analysis = made(scores).analyse()
    np.testing.assert_allclose(analysis.mean, scores.mean(axis=2))
    np.testing.assert_allclose(analysis.deviation, scores.std(axis=2, ddof=1))
    expected = stats.friedmanchisquare(*scores.mean(axis=2).T)
    assert analysis.tests.friedman.p_value == pytest.approx(expected.pvalue)
    assert len(analysis.to_frame()) == 36


def test_a_loss_ranks_lowest_first():
    analysis = made([[[0.1], [0.3]]], "hamming_loss").analyse()
    assert (analysis.ranks.tolist(), analysis.best(0)) == ([[1, 2]], [0])


def test_ranks_use_the_seeds_that_every_learner_has_and_say_what_is_left_out():
    nan = np.nan
    analysis = made([[[0.5, 1.0], [0.6, nan]], [[0.5, 0.5], [nan, nan]]]).analyse()
    assert analysis.mean_ranks.tolist() == [2, 1]
    assert sheets.means(analysis).rows[0] == ["n0", "75.00 ± 35.36", "60.00 (n=1)"]
    assert "only some learners: n1" in analysis.tests.verdicts[0]


def test_seeds_that_repeat_one_result_are_no_evidence():
    tests = made(np.repeat([[[0.9], [0.8], [0.7]]], 30, axis=2)).analyse().tests
    assert tests.friedman is None and not tests.pairs
    assert sum("Too little data" in verdict for verdict in tests.verdicts) == 2


def test_a_random_third_learner_is_no_evidence_about_two_that_repeat_themselves():
    scores = [[np.full(20, 0.9), np.full(20, 0.89), np.linspace(0.5, 0.6, 20)]]
    fixed, *others = made(scores).analyse().tests.pairs
    assert (fixed.wins, fixed.p_value) == (1, 1)
    assert all(pair.wins == 20 and pair.adjusted < 0.001 for pair in others)


def test_bands_are_the_mean_of_the_cells_curves(real):
    band = real.analyse().curves(0)[1]
    own = [real.result(c).learners[0].curve for c in real.cells if (c.stream, c.learner) == (0, 1)]
    np.testing.assert_allclose(band.mean, np.mean([curve["accuracy"] for curve in own], axis=0))


def test_every_figure_can_be_exported(real, tmp_path):
    for key in real.metrics():
        real.analyse(key).export(tmp_path / "report.html")
        assert "nan" not in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_names_stay_text_in_every_export(real, tmp_path):
    named = [Entry(name, name) for name in NAMES]
    analysis = replace(real, streams=named, learners=named).analyse()
    texts = {}
    for suffix in ("csv", "md", "tex", "html", "svg"):
        analysis.export(tmp_path / f"a.{suffix}")
        texts[suffix] = (tmp_path / f"a.{suffix}").read_text(encoding="utf-8")
    rows = list(csv.DictReader(texts["csv"].splitlines()))
    assert [row["learner"] for row in rows[:3]] == ["'=1+1", "<b>x</b>", "a_b%"]
    assert r"| =1+1 | \<b\>x\</b\> | a\_b% |" in texts["md"]
    assert r"=1+1 & \textless{}b\textgreater{}x\textless{}/b\textgreater{} & a\_b\%" in texts["tex"]
    assert not re.search(r"(?<!\\)[%_]", re.sub(r"^%.*|\{%\n", "", texts["tex"]))
    assert "<b>x</b>" in "".join(ElementTree.fromstring(texts["svg"]).itertext())
    tags, page = set(), HTMLParser()
    page.handle_starttag = lambda tag, attributes: tags.update([tag, *dict(attributes)])
    page.feed(texts["html"])
    assert "svg" in tags and not tags & {"b", "script", "src", "href"}


def test_the_report_command(real, tmp_path, capsys):
    assert main(["report", str(real.folder), "--metric", "kappa", "--out", f"{tmp_path}/a.md"]) == 0
    assert "Kappa (%)" in (tmp_path / "a.md").read_text(encoding="utf-8")
    assert main(["report", str(real.folder), "--metric", "kapa"]) == 2
    assert "Choose from: accuracy" in capsys.readouterr().err
    with pytest.raises(WorkbenchError, match=r"name a \.html"):
        real.analyse().export(tmp_path / "a.docx")


def test_latex_deals_a_large_comparison_into_tables_that_fit_a_page():
    scores = np.random.default_rng(0).random((50, 14, 2))
    analysis = made(scores).analyse()
    tables = re.findall(r"(?s)\\toprule\n(.*?)\\bottomrule", latex(analysis))
    rows = [[row.split(" & ") for row in table.split(" \\\\\n")[:-1]] for table in tables]
    assert max(map(len, rows)) < 40
    found = {}
    for header, *body in rows:
        for name, *cells in body:
            if "pm" in cells[0]:
                assert len(cells) <= 7
                name = name.removeprefix("\\midrule\n")
                found |= {(name, h): c for h, c in zip(header[1:], cells, strict=True)}
    assert len(found) == 50 * 14
    assert f"{100 * scores[49, 13].mean():.2f}" in found["n49", "n13"]
