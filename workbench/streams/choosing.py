"""Reads a choice of columns or classes as people type it."""

import csv
import difflib
import io
import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator

from workbench.core.errors import ParameterError

HOW = "by name, or by position from 1, such as 1-3, age"


def _as_text(value: Any) -> Any:
    if not isinstance(value, int | list | tuple | range):
        return value
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow([value] if isinstance(value, int) else value)
    return line.getvalue()


Choice = Annotated[str, BeforeValidator(_as_text)]  # a list of names and positions will do too


def chosen(
    choice: Choice, names: Sequence[str], owner: str, parameter: str, noun: str = "features"
) -> list[int]:
    """The positions, from 0, of the items that `choice` names. A name wins over a position.

    >>> chosen("d, 1-2", "abcd", "Example", "features")
    [3, 0, 1]
    """
    places = {name.casefold(): j for j, name in enumerate(names)}
    places |= {name: j for j, name in enumerate(names)}
    lines = csv.reader(choice.splitlines(), skipinitialspace=True)
    items = [choice] if choice in places else [item for line in lines for item in line]
    found: dict[int, None] = {}
    for item in filter(str.strip, items):
        text = item.strip()
        spellings = (item, text, text.casefold())
        if known := [places[spelling] for spelling in spellings if spelling in places]:
            found[known[0]] = None
            continue
        span = re.fullmatch(r"(\d{1,9})(?:\s*[-–]\s*(\d{1,9}))?", text)
        if span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= len(names):
            found |= dict.fromkeys(range(int(span[1]) - 1, int(span[2] or span[1])))
            continue
        positions = f"a position from 1 to {len(names):,}"
        near = [] if span else difflib.get_close_matches(text, names[:1000], n=1)
        hint = f"Did you mean {near[0]}?" if near else f"Give a name, or {positions}."
        raise ParameterError(f"{owner}: {text!r} is not among the {noun}. {hint}", parameter)
    return list(found)
