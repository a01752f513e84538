"""The terminal: tables, JSON, progress and Ctrl+C."""

import json
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

lazy from rich.console import Console
lazy from rich.progress import Progress, TextColumn

lazy from workbench.core.kernel import compiling


def print_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False))


def print_table(rows: Sequence[Sequence[str]], text_columns: int = 1) -> None:
    """Aligned columns that are never cut short. Those after the text columns align right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = [
            cell.ljust(width) if index < text_columns else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ]
        print("  ".join(cells).rstrip())


@contextmanager
def on_interrupt(stop: Callable[[], object]) -> Iterator[None]:
    """Ctrl+C calls `stop` and raises nothing, so that the results so far are kept."""
    usual = signal.signal(signal.SIGINT, lambda *_: stop())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """A function to call with the work done and the total. It draws only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return

    class Activity(TextColumn):
        def render(self, task: Any) -> Any:
            self.text_format = "Compiling (first use only)" if compiling else title
            return super().render(task)

    columns = (Activity(title), *Progress.get_default_columns()[1:])
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
