"""A MOA task line as an experiment, and the table of what can be translated."""

from typing import NamedTuple

from workbench.experiments.experiment import Experiment
from workbench.experiments.moa import detectors, learners, streams, tasks
from workbench.experiments.moa.rules import Option, Translator
from workbench.experiments.moa.syntax import task_of

RULES = (*tasks.RULES, *streams.RULES, *learners.RULES, *detectors.RULES)


class Translation(NamedTuple):
    experiment: Experiment
    notes: list[str]  # where the experiment knowingly differs from MOA's


def translate(line: str) -> Translation:
    """The experiment that a MOA task describes, with MOA's defaults. All else is refused by name.

    >>> translate("EvaluatePrequential -l meta.AdaptiveRandomForest -i 5000").experiment.learners
    (AdaptiveRandomForest(size=100),)
    """
    translator = Translator(RULES)
    return Translation(translator.build(task_of(line), "task"), list(translator.notes))


def names_table() -> str:
    """MOA's classes and options beside ours, in Markdown."""

    def listed(option: Option) -> str:
        own = option.target and not option.target.startswith("_")
        return f"`-{option.letter}`" + (f" {option.target}" if own else "")

    lines = ["| MOA | Here | Options | Only at MOA's default |", "|---|---|---|---|"]
    for rule in RULES:
        taken = [option for option in rule.options if option.target or option.note]
        fixed = [option for option in rule.options if option not in taken]
        cells = (f"`{rule.moa}`", rule.ours, *(", ".join(map(listed, x)) for x in (taken, fixed)))
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)
