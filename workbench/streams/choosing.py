"""Reads a choice of columns or classes as people type it."""

import difflib
import re
from collections.abc import Sequence

from workbench.core.errors import ParameterError

Choice = str | tuple[str | int, ...]
HOW = "by name, or by position from 1, such as '1-3, age'"


def chosen(
    choice: Choice, names: Sequence[str], owner: str, parameter: str, noun: str = "features"
) -> list[int]:
    """The positions, from 0, of the items that `choice` names. A name wins over a position.

    >>> chosen("d, 1-2", "abcd", "Example", "features")
    [3, 0, 1]
    """
    places = {name.casefold(): j for j, name in enumerate(names)}
    places |= {name: j for j, name in enumerate(names)}
    if isinstance(choice, str):
        choice = (choice,) if choice in places else tuple(filter(str.strip, choice.split(",")))
    found: dict[int, None] = {}
    for item in choice:
        text = str(item).strip()
        spellings = (item, text, text.casefold()) if isinstance(item, str) else ()
        if known := [places[spelling] for spelling in spellings if spelling in places]:
            found[known[0]] = None
            continue
        span = re.fullmatch(r"(\d{1,9})(?:\s*[-–]\s*(\d{1,9}))?", text)
        if span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= len(names):
            found |= dict.fromkeys(range(int(span[1]) - 1, int(span[2] or span[1])))
            continue
        near = [] if span else difflib.get_close_matches(text, names[:1000], n=1)
        hint = f"Did you mean {near[0]}?" if near else f"Give a name, or 1 to {len(names):,}."
        raise ParameterError(f"{owner}: {text!r} is not among the {noun}. {hint}", parameter)
    return list(found)
