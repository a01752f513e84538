"""Dates as numbers: milliseconds since 1970, in UTC unless the cell names a zone."""

import math
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from workbench.streams.files.cells import NO_NUMBER, BadCell

DAY_FIRST, MONTH_FIRST = "day first", "month first"

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_MONTHS = "january february march april may june july august september october november december"
_MONTH = {name[:n]: m for m, name in enumerate(_MONTHS.split(), 1) for n in (3, 4, 9)}
_TIME = re.compile(
    r"(?:^|,? |T)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?(?:([ap])m)? ?"
    r"(?:Z|UTC|GMT)?(?:([-+])(\d\d):?(\d\d)?)?$",
    re.I | re.A,
)
_DAY = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?([-/. ]) ?(\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?"
    r"[-/., ] ?(\d{1,4})",
    re.A,
)
# Java's date letters, in which ARFF patterns are written, as those of `strptime`.
_JAVA = {"yy": "%y", "y": "%Y", "MMM": "%b", "MMMM": "%B", "M": "%m", "d": "%d", "D": "%j"}
_JAVA |= {"H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p", "EEEE": "%A"}
_JAVA |= {"E": "%a", "Z": "%z", "X": "%z", "z": "%Z"}


def _milliseconds(moment: datetime) -> float:
    return ((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH) / _MILLISECOND


def date(text: str, order: str = DAY_FIRST) -> float:
    """A date, a time of day or both, in the usual spellings. `order` settles 01/02/2031.

    >>> date("1970-01-02"), date("2 Jan 1970 0:00:01"), date("1/2/1970", MONTH_FIRST)
    (86400000.0, 86401000.0, 86400000.0)
    """
    try:
        if text[4:5] == "-":
            return _milliseconds(datetime.fromisoformat(text))
    except ValueError:
        pass
    if text.lower() in NO_NUMBER:
        return math.nan
    try:
        time = _TIME.search(text) if len(text) < 64 else None
        if not time:
            return _day(text[:64], order)
        return _time(time) + (_day(text[: time.start()], order) if time.start() else 0)
    except ValueError, KeyError:
        raise BadCell("is not a date, or is not written like the others.") from None


def needs_order(text: str) -> bool:
    """Whether a date is spelled so that its day could come first or second."""
    return bool(re.match(r"(?:[A-Za-z]+,? )?\d\d?[-/ ] ?\d\d?[-/ ]", text))


@lru_cache(256)
def _day(text: str, order: str) -> float:
    match = _DAY.fullmatch(text.lower())
    if not match:
        raise ValueError
    first, gap, second, third = match.groups()
    if first.isdigit() and len(first) == 4:
        year, month, day = first, second, third
    elif first.isalpha() or (order == MONTH_FIRST and second.isdigit() and gap != "."):
        month, day, year = first, second, third
    else:
        day, month, year = first, second, third
    # Version numbers and codes such as 1.2.10 are no dates.
    if len(year) != 4 and (len(year) != 2 or (gap in ". " and month.isdigit() and len(text) < 8)):
        raise ValueError
    full_year = int(year) + (0 if len(year) == 4 else 2000 if int(year) < 69 else 1900)
    month_number = int(month) if month.isdigit() else _MONTH[month]
    return _milliseconds(datetime(full_year, month_number, int(day)))


def _time(match: re.Match[str]) -> float:
    hour, minute, second, half, sign, zone_hours, zone_minutes = match.groups()
    hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
    minutes = 60 * hours + int(minute)
    if sign:
        minutes -= int(sign + "1") * (60 * int(zone_hours) + int(zone_minutes or 0))
    return 60_000 * minutes + round(1000 * float((second or "0").replace(",", ".")), 3)


def date_reader(pattern: str) -> Callable[[str], float]:
    """Reads dates by an ARFF pattern, or by DAY_FIRST or MONTH_FIRST."""
    if pattern in (DAY_FIRST, MONTH_FIRST):
        return lambda text: date(text, pattern)
    if re.fullmatch(r"(yyyy-MM-dd(( |'T')HH:mm(:ss(\.SSS)?)?('Z'|Z|X+)?)?)?", pattern):
        return date

    def translate(match: re.Match[str]) -> str:
        if not match[1]:
            return (match[2] or "'").replace("%", "%%") if match[0] != "%" else "%%"
        if not (directive := _JAVA.get(match[0]) or _JAVA.get(match[1])):
            raise BadCell(f"has the letter {match[1]}, which cannot be read in a date pattern.")
        return directive

    form = re.sub(r"([A-Za-z])\1*|'([^']*)'|%", translate, pattern)

    def read(text: str) -> float:
        try:
            moment = datetime.strptime(text, form)
        except ValueError, re.error:
            raise BadCell(f"is not a date of the form {pattern}.") from None
        return _milliseconds(moment if "%y" in form.lower() else moment.replace(year=1970))

    return read
