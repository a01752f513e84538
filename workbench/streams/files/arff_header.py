"""ARFF's tokens and its header."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from workbench.streams.files.cells import BadCell
from workbench.streams.files.dates import date_reader
from workbench.streams.files.source import (
    DATE,
    MAX_COLUMNS,
    MAX_VALUES,
    NOMINAL,
    NUMERIC,
    TEXT,
    Column,
    Source,
    shown,
)

SPARSE_RELATION = "sparse stream"  # how export marks one, whose first rows may be written in full

_VALUE = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|[^\s,{}%'"][^\s,{}%]*+"""
ONE_VALUE = re.compile(_VALUE, re.A)
_TOKEN = re.compile(rf"""{_VALUE}|[{{}}'"]|%.*""", re.A)
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|u[0-9a-cA-Ce-fE-F][0-9a-fA-F]{3}|.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_KINDS = {"numeric": NUMERIC, "real": NUMERIC, "integer": NUMERIC, "string": TEXT}


class BadLine(ValueError):
    """Why a line cannot be read."""


def tokens(line: str) -> list[str]:
    """Words, quoted texts with their quotes, and braces. Commas and spaces only separate."""
    found = _TOKEN.findall(line)
    if found and found[-1][0] == "%":
        found.pop()
    if "'" in found or '"' in found:
        raise BadLine("a quote is opened and never closed.")
    return found


def unquote(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return _ESCAPE.sub(_unescape, token[1:-1]) if "\\" in token else token[1:-1]


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if len(code) == 1:
        return _ESCAPED.get(code, code)
    return chr(int(code[1:], 16) if code[0] == "u" else int(code, 8))


@dataclass
class Header:
    relation: str = ""
    relation_line: int = 1
    attributes: list[Column] = field(default_factory=list)
    nested: dict[int, list[Column]] = field(default_factory=dict)  # of relational attributes
    data_line: int = 0  # where @data stands


def read_header(source: Source, lines: Iterator[tuple[int, str]]) -> Header:
    """Read up to and including the @data line."""
    header = Header()
    attributes, number = header.attributes, 0  # `attributes` is the nested list, within one
    declared: set[tuple[int, str]] = set()
    known: dict[tuple[str, ...], Column] = {}  # wide files repeat one type many times
    for number, line in lines:
        try:
            if line.lstrip()[:9].lower() == "@relation":
                header.relation, header.relation_line = _relation(line.strip()[9:]), number
                continue
            keyword, *rest = tokens(line) or [""]
            match keyword.lower():
                case "":
                    pass
                case "@attribute" if len(rest) > 1:
                    name, words = unquote(rest[0]), tuple(rest[1:])
                    if (id(attributes), name) in declared:
                        raise BadLine(f"the attribute {shown(name)} is declared twice.")
                    declared.add((id(attributes), name))
                    source.limit_columns(len(declared), MAX_COLUMNS, number)
                    if words[0].lower() == "relational" and attributes is header.attributes:
                        attributes.append(Column(name))
                        attributes = header.nested[len(header.attributes) - 1] = []
                        continue
                    column = known.get(words) or known.setdefault(words, _type(name, words))
                    attributes.append(Column(name, *column[1:]))
                case "@attribute":
                    raise BadLine("@attribute needs a name and a type.")
                case "@end" if attributes and attributes is not header.attributes:
                    attributes = header.attributes
                case "@inputs" | "@outputs" | "@output":
                    pass  # KEEL adds these
                case "@data":
                    if not attributes or attributes is not header.attributes or rest:
                        raise BadLine("@data must stand alone, after complete @attribute lines.")
                    header.data_line = number
                    return header
                case _:
                    raise BadLine(f"expected @attribute or @data, but found {shown(line.strip())}.")
        except BadLine as error:
            raise source.fault(number, str(error)) from None
    raise source.fault(number, "the file ends without a @data line.")


def _relation(text: str) -> str:
    quoted = ONE_VALUE.match(text.strip())
    return unquote(quoted[0]) if quoted and quoted[0][0] in "'\"" else text.strip()


def _type(name: str, words: tuple[str, ...]) -> Column:
    if words[0] == "{":
        if "}" not in words:
            raise BadLine(f"the values of {shown(name)} have no closing brace on this line.")
        values = tuple(map(unquote, words[1 : words.index("}")]))
        if not 0 < len(values) <= MAX_VALUES:
            raise BadLine(f"{shown(name)} must declare from 1 to {MAX_VALUES:,} values.")
        if len(set(values)) < len(values):
            raise BadLine(f"{shown(name)} declares a value twice. Quote values that hold spaces.")
        return Column(name, NOMINAL, values)
    kind = words[0].lower().partition("[")[0]  # a range may follow
    if kind == "date":
        pattern = unquote(words[1]) if len(words) > 1 and words[1] != "{" else ""
        try:
            date_reader(pattern)
        except BadCell as error:
            raise BadLine(f"{shown(pattern)} {error}") from None
        return Column(name, DATE, pattern=pattern)
    if kind not in _KINDS:
        raise BadLine(
            f"{shown(name)} has the unknown type {shown(words[0])}. Use numeric, string, date or "
            "{a list of values}, and quote a name that holds spaces."
        )
    return Column(name, _KINDS[kind])
