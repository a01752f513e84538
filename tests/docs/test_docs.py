"""The manual is true: its examples run, its commands parse and its links lead somewhere."""

import functools
import os
import re
import shlex
import subprocess
import sys
from importlib.util import find_spec

import pytest
from markdown_it import MarkdownIt

from tests.support import ROOT
from tools import reference
from workbench import parse
from workbench.cli import app
from workbench.experiments.moa.translate import translate

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
SPECS = {  # the parameters of commands that take specs, with their kinds
    **dict.fromkeys(["stream", "spec", "test"], "stream"),
    **{kind: kind for kind in ("learner", "evaluator", "detector", "reducer")},
    "filters": "filter",
}


@functools.cache
def tokens(page):
    blocks = MarkdownIt("js-default").parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def fenced(*languages):
    """The code blocks in these languages, each with its place."""
    return [
        (f"{page.name}:{token.map[0] + 1}", token.content)
        for page in PAGES
        for token in tokens(page)
        if token.type == "fence" and token.info in languages
    ]


def commands():
    return [
        pytest.param(shlex.split(line, comments=True)[1:], id=place)
        for place, text in fenced("sh", "")
        for line in text.replace("\\\n", " ").splitlines()
        if line.startswith("workbench ")
    ]


def anchors(page):
    found = tokens(page)
    titles = [found[i + 1].content for i, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_the_reference_is_current():
    page = (ROOT / reference.PAGE).read_text(encoding="utf-8")
    current = page == reference.reference()  # not in the assertion: its difference takes minutes
    assert current, "A component has changed. Run: python -m tools.reference"


@pytest.mark.parametrize("code", [pytest.param(code, id=at) for at, code in fenced("python")])
def test_an_example_runs_in_an_empty_folder(code, tmp_path):
    (tmp_path / "example.py").write_text(code, encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "example.py"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert (done.returncode, done.stderr) == (0, "")  # a learner that fails only warns


@pytest.mark.parametrize("words", commands())
def test_a_command_parses_and_names_real_components(words, monkeypatch):
    name, given = words[0], {}
    if "." in name:  # a file for the window
        assert len(words) == 1
        return
    recorder = functools.wraps(app.COMMANDS[name])(lambda **values: given.update(values))
    monkeypatch.setitem(app.COMMANDS, name, recorder)
    assert app.main(words) == 0
    for key in given.keys() & SPECS.keys():
        for spec in [given[key]] if isinstance(given[key], str) else given[key] or ():
            assert spec == "none" or parse(spec, SPECS[key]).kind == SPECS[key]
    if given.get("task"):
        assert translate(" ".join(given["task"])).experiment.learners


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = [token.attrs.get("href") or token.attrs.get("src") for token in tokens(page)]
    broken = []
    for target in (target for target in targets if target and "://" not in target):
        path, _, anchor = target.partition("#")
        file = page.parent / path if path else page
        if not file.exists() or (anchor and anchor not in anchors(file)):
            broken.append(target)
    assert not broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_named_modules_and_paths_exist(page):
    text = page.read_text(encoding="utf-8")
    modules = re.findall(r"python3? -m ((?:benchmarks|tools)\.\w+)", text)
    paths = re.findall(r"(?<![\w/-])(?:workbench|tests|benchmarks|tools)/[\w/.-]*\w", text)
    assert not [module for module in modules if not find_spec(module)]
    assert not [path for path in paths if not (ROOT / path).exists()]
