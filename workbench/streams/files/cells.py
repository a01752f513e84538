"""Numbers and missing values as people and their programs write them."""

import math
import re

# Missing in any column of a CSV file, in any letter case.
MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null", "<na>", "\\n", "nat"})
# Missing among numbers or dates; elsewhere these can be meant as values.
NO_NUMBER = MISSING | {"none", "nil", "missing", "n.a.", "-", "--", "–", "—", ".", "#na", "#null!"}
NO_NUMBER |= {"#div/0!", "#value!", "#num!", "#ref!", "#name?", "#nv"}

EITHER_MARK = ".,"  # as `decimal`: neither mark groups thousands

_GROUPING = str.maketrans({"−": "-", "\u00a0": " ", "\u202f": " ", "’": " ", "'": " "})
_GROUPING |= {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}  # full-width forms
_DRESSED = re.compile(r"([-+]?)[$€£¥]? ?([-+]?)([\d.,][\d., ]*?)([eE][-+]?\d+)? ?([%$€£¥]?)", re.A)
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")  # a fraction, or thousands
_BY_MARK = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[, ]\d{3})+)(?:\.\d*)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[. ]\d{3})+)(?:,\d+)?"),
}


class BadCell(ValueError):
    """Why a cell cannot be read. The message goes on from the cell's text."""


def number(text: str, decimal: str = "") -> float:
    """A cell's number, or NaN. `decimal` settles those, like 1,234, that read both ways.

    >>> number("2,5"), number("1,234", "."), number("1.234,5 €"), number("12%")
    (2.5, 1234.0, 1234.5, 0.12)
    """
    if decimal != "," and "_" not in text:
        try:
            return float(text)
        except ValueError:
            pass
    text = text.strip()
    if text.lower() in NO_NUMBER:
        return math.nan
    if text.lower().lstrip("+-") in ("inf", "infinity"):
        return float(text.replace("+", "").replace("--", "-"))
    if parts := _parts(text):
        sign, digits, exponent, unit = parts
        if not decimal and "," in digits and _EITHER.fullmatch(digits):
            raise BadCell('could be a fraction or thousands. Say which: decimal="," or ".".')
        for mark in (
            ",." if decimal == "," or (decimal == EITHER_MARK and "." not in digits) else ".,"
        ):
            if _BY_MARK[mark].fullmatch(digits) and digits != mark:
                plain = re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".")
                if unit == "%" and not exponent:
                    return float(f"{sign}{plain}e-2")
                return float(sign + plain + exponent) / (100 if unit == "%" else 1)
    raise BadCell("is not a number.")


def _parts(text: str) -> tuple[str, str, str, str] | None:
    if len(text) > 64:
        return None
    owed = re.fullmatch(r"\((.*)\)|(.*\.\d+|.*,\d+)-", text)  # an accountant's minus
    match = _DRESSED.fullmatch((owed[1] or owed[2] or "" if owed else text).translate(_GROUPING))
    if not match:
        return None
    return "-" if owed else match[1] or match[2], match[3], match[4] or "", match[5]


def is_number(text: str) -> bool:
    try:
        return not math.isnan(number(text, "."))
    except BadCell:
        return False


def decimal_mark(text: str) -> str:
    """The mark that this cell proves its file to use, if it proves any."""
    parts = _parts(text.strip())
    marks = [mark for mark, form in _BY_MARK.items() if parts and form.fullmatch(parts[1])]
    return marks[0] if len(marks) == 1 and parts and marks[0] in parts[1] else ""


def number_name(value: float) -> str:
    """A number as the name of a class or of a nominal value: 2, not 2.0."""
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)


def looks_like_formula(text: str) -> bool:
    """Whether a spreadsheet would run this cell. Export guards it with an apostrophe."""
    return len(text) > 1 and text[0] in "=+-@" and not is_number(text)


def unguarded(cell: str) -> str:
    """A CSV cell without its margins and without such an apostrophe."""
    text = cell.strip()
    return text[1:] if text.startswith("'") and looks_like_formula(text[1:]) else text
