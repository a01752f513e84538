"""`workbench moa`."""

import sys
from typing import Annotated

import typer

from workbench.cli.options import AsJson, Folder, Predictions
from workbench.cli.run import run_and_report
lazy from workbench.experiments.moa.translate import names_table, translate
lazy from workbench.experiments.saving.copying import as_command

SETTINGS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}  # they are MOA's


def moa(
    task: Annotated[list[str] | None, typer.Argument(help="The task line, best in quotes.")] = None,
    show: Annotated[
        bool, typer.Option("--show", help="Print the same `workbench run` command, and stop.")
    ] = False,
    names: Annotated[
        bool, typer.Option("--names", help="List MOA's names beside ours, and stop.")
    ] = False,
    out: Folder = None,
    predictions: Predictions = None,
    as_json: AsJson = False,
) -> None:
    """Run a MOA task line. One is "EvaluatePrequential -l trees.HoeffdingTree -i 100000"."""
    if names:
        print(names_table())
        return
    words = task or [""]
    # A word with spaces was held together by quotes, which the shell has taken off.
    held = (f"({word})" if " " in word and word[0] != "(" else word for word in words)
    experiment, notes = translate(words[0] if len(words) == 1 else " ".join(held))
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)
    if show:
        print(as_command(experiment))
    else:
        run_and_report(experiment, out, as_json, predictions)
