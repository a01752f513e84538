"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Specs = list[str] | None
Data = Annotated[str, typer.Argument(metavar="SPEC", help="A stream, or the path of a data file.")]
DataOut = Annotated[Path, typer.Option(metavar="FILE", help="An .arff, .csv or .parquet file.")]
Seed = Annotated[int, typer.Option(min=0, max=2**63 - 1, help="Decides every random choice.")]
Folder = Annotated[Path | None, typer.Option(metavar="FOLDER", help="Save the results here.")]
Predictions = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Write every prediction to this .csv or .parquet."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
