"""Reads the notation that a component's `repr` writes. Nothing in a spec is ever executed."""

import ast
import difflib
import re
from pathlib import Path
from typing import Any

from workbench.core import registry
from workbench.core.component import Component
from workbench.core.errors import ParameterError

MAX_LENGTH = 100_000
MAX_DEPTH = 30


def parse(text: str, kind: str | None = None) -> Any:
    """The component that `text` describes. A bare name means the defaults; a path, `File(path)`.

    >>> parse("ADWIN(delta=0.01)")
    ADWIN(delta=0.01)
    """
    text = text.strip()
    if kind in (None, "stream") and len(text) <= MAX_LENGTH and _is_path(text):
        return named("File", kind)(text)
    tree = _tree(text)
    if not isinstance(tree, ast.Name | ast.Call):
        raise ParameterError(f"Cannot read {text[:80]!r}. Write Name or Name(parameter=value).")
    component = _build(tree, 0, kind)
    if kind and component.kind != kind:
        name = type(component).__name__
        raise ParameterError(f"{name} is one of the {component.kind}s, not of the {kind}s.")
    return component


def parse_value(text: str) -> Any:
    """Any value as a spec writes it: a number, quoted text, a list or a component."""
    return _build(_tree(text.strip()), 0)


def _tree(text: str) -> ast.expr:
    if len(text) > MAX_LENGTH:
        raise ParameterError(f"A spec can have at most {MAX_LENGTH:,} characters.")
    try:
        return ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        cause = getattr(error, "msg", "it is nested too deeply")
        raise ParameterError(
            f"Cannot read {text[:80]!r}: {cause}. Write Name or Name(parameter=value)."
        ) from None


def _is_path(text: str) -> bool:
    head = re.match(r"(\w+)\s*(\(|$)", text)
    if head is None:
        return bool(text)
    if registry.find(head[1]) and (head[2] == "" or text.endswith(")")):
        return False
    return bool(re.search(r"\.[A-Za-z]\w*$", text)) or (len(text) < 250 and Path(text).is_file())


def named(name: str, kind: str | None = None) -> type[Component]:
    if found := registry.find(name):
        return found
    names = {cls.__name__.lower(): cls.__name__ for cls in registry.components(kind)}
    near = difflib.get_close_matches(name.lower(), names, n=1)
    hint = f"Did you mean {names[near[0]]}?" if near else "`workbench list` shows them all."
    raise ParameterError(f"There is no {kind or 'component'} named {name}. {hint}")


def _build(node: ast.expr, depth: int, kind: str | None = None) -> Any:
    if depth > MAX_DEPTH:
        raise ParameterError(f"A spec can be nested at most {MAX_DEPTH} deep.")
    match node:
        case ast.Name(id=name):
            return named(name, kind)()
        case ast.Call(func=ast.Name(id=name), args=args, keywords=keywords):
            values = {word.arg: _build(word.value, depth + 1) for word in keywords if word.arg}
            if len(values) < len(keywords):
                raise ParameterError(f"{name}: give each parameter once, by its name.")
            return named(name, kind)(*(_build(arg, depth + 1) for arg in args), **values)
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return tuple(_build(item, depth + 1) for item in items)
    try:
        return ast.literal_eval(node)
    except ValueError, TypeError, RecursionError:
        raise ParameterError(
            f"Cannot read the spec at column {node.col_offset + 1}: a value must be a number, "
            "quoted text, True, False, None, a list or a component."
        ) from None
