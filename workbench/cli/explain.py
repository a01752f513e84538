"""`workbench explain`."""

from typing import Annotated

import typer

from workbench.cli.options import Data, Seed
from workbench.cli.output import print_json, print_table
lazy from workbench.core.spec import parse
lazy from workbench.experiments.incidents import explain_drift

_SHOWN = 15


def explain(
    stream: Data,
    row: Annotated[int, typer.Option(help="Where it may have changed, such as at an alarm.")],
    window: Annotated[int, typer.Option(help="Rows to compare on each side.")] = 3000,
    seed: Seed = 1,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with all features.")] = False,
) -> None:
    """Say what changed at a row. It may be the inputs, the class balance or the concept."""
    found = explain_drift(parse(stream, "stream"), row, window=window, seed=seed)
    if as_json:
        features = [
            {"name": f.feature.name, "moved": f.moved, "relation": f.relation}
            for f in found.features
        ]
        summary = {"kind": found.kind, "sentence": found.sentence, "features": features}
        print_json({**summary, "classes": found.classes, "balance": found.balance.tolist()})
        return
    print(found.sentence)
    if found.features:
        table = [["Feature", "Moved  ", "Relation to the class  "]]
        for f in found.features[:_SHOWN]:
            sizes = ((f.moved, f.moved_clearly), (f.relation, f.relation_clearly))
            table.append([f.feature.name, *(f"{v:.2f} {'*' if x else ' '}" for v, x in sizes)])
        print()
        print_table(table)
        print("\nFrom 0 (no change) to 1. A star marks a significant change.")
