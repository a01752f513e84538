"""An experiment as a shell command or a Python program."""

import os
import shlex
from collections.abc import Iterator
from typing import Any

from workbench.core.component import Component, notation
from workbench.experiments.experiment import Experiment


def as_command(experiment: Experiment) -> str:
    """A line for a POSIX shell, or on Windows for PowerShell."""
    changed = experiment.changed()
    words = ["workbench", "run", "--stream", repr(experiment.stream)]
    for learner in experiment.learners:
        words += ["--learner", repr(learner)]
    if "detector" in changed:
        for detector in experiment.detectors or ("none",):
            words += ["--detector", str(detector)]
    for name in ("evaluator", "rows", "seed", "tolerance"):
        if name in changed:
            words += [f"--{name}", repr(changed[name])]
    return " ".join(map(_quoted, words))


def as_python(experiment: Experiment) -> str:
    names = ", ".join(sorted(set(_class_names(experiment))))
    lines = "".join(f"    {name}={notation(v)},\n" for name, v in experiment.changed().items())
    return (
        f"from workbench import {names}\n\nresult = Experiment(\n{lines}).run()\n"
        "for learner in result.learners:\n    print(learner.learner, learner.metrics)\n"
    )


def _quoted(word: str) -> str:
    if os.name == "nt" and shlex.quote(word) != word:
        # PowerShell takes typographic quotes for plain ones; doubling keeps each as text.
        return "'" + "".join(c * 2 if c in "'‘’‚‛" else c for c in word) + "'"
    return shlex.quote(word)


def _class_names(value: Any) -> Iterator[str]:
    if isinstance(value, Component):
        yield type(value).__name__
        value = tuple(value.changed().values())
    if isinstance(value, tuple):
        for item in value:
            yield from _class_names(item)
