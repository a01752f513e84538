"""The words of a MOA task line."""

import re

from workbench.core.errors import ParameterError
from workbench.core.spec import MAX_DEPTH, MAX_LENGTH

_QUOTES = {'"': '"', "'": "'", "“": "”"}


def task_of(line: str) -> str:
    """The task alone, from a line as it is pasted: perhaps a whole `java` command."""
    if len(line) > MAX_LENGTH:
        raise ParameterError(f"A task line can have at most {MAX_LENGTH:,} characters.")
    line = re.sub(r"\\\r?\n", " ", line)
    if command := re.search(r"moa\.DoTask\s", line):
        line = re.sub(r"\\([()])", r"\1", line[command.end() :])  # a shell needs \( and \)
    found = words(line)
    if not found:
        raise ParameterError("Give a MOA task, such as: EvaluatePrequential -l trees.HoeffdingTree")
    if len(found) > 1 and " " in found[0]:
        raise ParameterError(f"{found[1]} follows the task. Give the task alone.")
    return found[0] if len(found) == 1 else line


def words(text: str) -> list[str]:
    """Splits at spaces. Brackets and quotes hold a word together, and are taken off."""
    found, at = [], 0
    while word := re.compile(r"\S+").search(text, at):
        start, first = word.start(), word[0][0]
        if first == "(":
            end = _closing(text, start)
        elif first in _QUOTES:
            end = text.find(_QUOTES[first], start + 1)
        elif first == ")":
            raise ParameterError(f"There is a ) too many, at: {text[start : start + 40]}")
        else:
            found.append(word[0])
            at = word.end()
            continue
        if end < 0:
            raise ParameterError(f"A {first} is never closed, at: {text[start : start + 40]}")
        found.append(text[start + 1 : end].strip())
        at = end + 1
    return found


def _closing(text: str, start: int) -> int:
    depth = 0
    for bracket in re.compile(r"[()]").finditer(text, start):
        depth += 1 if bracket[0] == "(" else -1
        if depth > MAX_DEPTH:
            raise ParameterError(f"A task line can be nested at most {MAX_DEPTH} deep.")
        if depth == 0:
            return bracket.start()
    return -1
