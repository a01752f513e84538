"""The `workbench` command. Commands import lazily, so help is instant."""

import sys
from collections.abc import Callable, Sequence

import typer

from workbench.cli import catalogue, data, grid, moa, reduction, run
from workbench.cli.explain import explain as explain_command
from workbench.core import registry
from workbench.core.errors import WorkbenchError, explain

COMMANDS: dict[str, Callable[..., None]] = {
    "run": run.run,
    "grid": grid.grid,
    "report": grid.report,
    "moa": moa.moa,
    "explain": explain_command,
    "list": catalogue.list_components,
    "inspect": data.inspect,
    "export": data.export,
    "study": reduction.study,
    "reduce": reduction.reduce,
}


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Learn from data streams. Without a command, `workbench [FILE]` opens the window, "
        "optionally on a data or experiment file.",
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, command in COMMANDS.items():
        app.command(name, context_settings=moa.SETTINGS if name == "moa" else None)(command)
    return app


def main(arguments: Sequence[str]) -> int:
    """Run a command and return its exit code: 2 for bad input, with one message."""
    try:
        build_app()(list(arguments), prog_name="workbench")
    except SystemExit as stop:
        return int(stop.code or 0)
    except (WorkbenchError, OSError, MemoryError) as error:
        print(f"Error: {explain(error)}", file=sys.stderr)
        return 2
    finally:
        for problem in registry.problems(load=False):
            print(f"Warning: {problem}", file=sys.stderr)
    return 0
