"""Finds the types and the values that a file does not declare, by looking at its rows."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from workbench.core.schema import MAX_CLASSES
from workbench.streams.files.cells import (
    MISSING,
    NO_NUMBER,
    BadCell,
    is_number,
    number,
    number_name,
)
from workbench.streams.files.dates import DAY_FIRST, MONTH_FIRST, date, needs_order
from workbench.streams.files.roles import Roles
from workbench.streams.files.source import (
    DATE,
    MAX_VALUES,
    NOMINAL,
    NUMERIC,
    TEXT,
    Column,
    Misfit,
    Source,
    Words,
    shown,
)

if TYPE_CHECKING:
    from workbench.streams.files.file import File

MAX_FOUND_VALUES = 1_000  # a column of words with more is free text, unless the user says nominal
MAX_NUMBERED_CLASSES = 200  # a target of whole numbers with more is a quantity, likewise


@dataclass
class Findings:
    columns: dict[int, Column] = field(default_factory=dict)  # those that differ from the source's
    aliases: dict[int, dict[str, str]] = field(default_factory=dict)  # other spellings of values
    doubtful: set[int] = field(default_factory=set)  # later rows may change their type or values
    notes: list[str] = field(default_factory=list)


@dataclass
class _Tally:
    limit: int
    counts: Counter[str] = field(default_factory=Counter)

    @property
    def overflowed(self) -> bool:
        return len(self.counts) > self.limit + len(NO_NUMBER)

    def add(self, words: Words, is_missing: Callable[[str], bool]) -> None:
        counts = np.bincount(words.at, minlength=len(words.distinct)).tolist()
        # Past the limit a few cells of each part are enough to tell how dates are written.
        step = max(1, len(counts) // 8) if self.overflowed else 1
        for word, count in zip(words.distinct[::step], counts[::step], strict=True):
            if count and word is not None and not is_missing(word):
                self.counts[word] += count


def missing_test(source: Source, choices: File) -> Callable[[str], bool]:
    """Whether a word stands for a missing value, in a column of words."""
    if choices.missing:
        return {"", *choices.missing}.__contains__
    return (lambda word: word.lower() in MISSING) if source.loose else (lambda word: False)


def survey(source: Source, roles: Roles, choices: File, whole: bool) -> Findings:
    """Raises `Misfit` where only the whole file can decide."""
    columns = source.columns
    wanted = [*roles.features, *([] if roles.target is None else [roles.target])]
    findings = Findings()
    for j in roles.numeric.intersection(roles.features):
        if columns[j].kind != DATE:
            findings.columns[j] = Column(columns[j].name, NUMERIC)
    nominal = {
        j
        for j in wanted
        if (j in roles.nominal or j == roles.target or columns[j].kind == NOMINAL)
        and not columns[j].values
        and j not in findings.columns
    }
    unknown = {j for j in wanted if not columns[j].kind} - nominal - findings.columns.keys()
    if nominal or unknown:
        _Survey(source, roles, choices, whole, findings).run(nominal, unknown)
    return findings


@dataclass
class _Survey:
    source: Source
    roles: Roles
    choices: File
    whole: bool
    findings: Findings

    def run(self, nominal: set[int], unknown: set[int]) -> None:
        source, target = self.source, self.roles.target
        tallies = {j: _Tally(MAX_CLASSES if j == target else MAX_VALUES) for j in nominal}
        is_missing = missing_test(source, self.choices)
        numbers = np.zeros(len(source.columns), np.int64)  # cells that were read as numbers
        fractions = np.zeros(len(source.columns), bool)
        self.any_rows = False

        def two_classes() -> bool:
            return target not in nominal or len(tallies[target].counts) > 1

        for rows in source.sample(source.rows(nominal), self.whole, two_classes):
            self.any_rows = True
            for j in nominal | (unknown & rows.words.keys()):
                tally = tallies.setdefault(j, _Tally(MAX_FOUND_VALUES))
                tally.add(rows.as_words(j, source.columns[j]), is_missing)
            if any(tallies[j].overflowed for j in nominal):
                break
            if unknown and not rows.sparse:
                counted = len(rows) - np.isnan(rows.numbers).sum(axis=0)
                counted[list(rows.words)] = 0
                numbers += counted
                fractions |= (np.abs(np.modf(rows.numbers[:256])[0]) > 0).any(axis=0)
        self.partial = source.sampled
        again = set()
        for j in sorted(unknown):
            tally = tallies.get(j, _Tally(0))
            column = self._infer(j, tally, int(numbers[j]), bool(fractions[j]))
            if column.kind == NOMINAL and numbers[j]:
                again.add(j)  # some of its values were read as numbers, and not counted
            elif column.kind == NOMINAL:
                column = self._nominal(j, tally)
            self.findings.columns[j] = column
            if column.kind == NUMERIC and not fractions[j]:
                self.findings.doubtful.add(j)
        for j in sorted(nominal):
            self.findings.columns[j] = self._nominal(j, tallies[j])
        if again:
            self.run(again, set())

    def _infer(self, j: int, tally: _Tally, numbers: int, fractions: bool) -> Column:
        name = self.source.columns[j].name
        counts = {word: n for word, n in tally.counts.items() if word.lower() not in NO_NUMBER}
        numerals = {word for word in counts if is_number(word)}
        if not counts and tally.counts and not numbers:
            return Column(name, NOMINAL)
        numbers += sum(counts[word] for word in numerals)
        others = sum(counts.values()) - sum(counts[word] for word in numerals)
        # Words among a few whole numbers are values, as in 2, 3, 4, "5more". Rare ones are slips.
        few = len(numerals) <= min(20, numbers / 2) and not fractions
        codes = few and all(map(str.isdecimal, numerals)) and others > max(1, numbers / 100)
        if not others or (numbers >= others and not codes):
            return Column(name, NUMERIC)
        if order := self._date_order(j, list(counts)):
            return Column(name, DATE, pattern=order)
        distinct, cells = len(counts), numbers + others
        prose = sum(word.count(" ") for word in counts) >= 2 * distinct
        unique = distinct > 0.9 * cells and cells >= (4 if prose else 20)
        return Column(name, TEXT if distinct > MAX_FOUND_VALUES or unique else NOMINAL)

    def _date_order(self, j: int, words: list[str]) -> str | None:
        """How a column's dates are written; None if most of its cells are not dates."""
        if not any(_dates(words[:5], order) for order in (DAY_FIRST, MONTH_FIRST)):
            return None
        by_day, by_month = _dates(words, DAY_FIRST), _dates(words, MONTH_FIRST)
        if 2 * max(len(by_day), len(by_month)) <= len(words):
            return None
        if self.choices.dates:
            return self.choices.dates
        if by_day == by_month and self.partial and any(map(needs_order, by_day)):
            raise Misfit("The first dates, such as 01/01/2031, read alike both ways.")
        if len(by_day) != len(by_month) or by_day == by_month:
            return DAY_FIRST if len(by_day) >= len(by_month) else MONTH_FIRST
        example = next(word for word in by_day if by_day[word] != by_month.get(word))
        cause = (
            f"the date {shown(example)} reads both ways. "
            f'Say which: dates="{DAY_FIRST}" or dates="{MONTH_FIRST}".'
        )
        if self.partial:
            raise Misfit(cause)
        raise self.source.fault(self._line_of(j, example), cause, j)

    def _line_of(self, j: int, word: str) -> int | None:
        for rows in self.source.sample(self.source.rows({j}), False):
            words = rows.as_words(j, self.source.columns[j])
            if word in words.distinct:
                return int(rows.lines[np.argmax(words.at == words.distinct.index(word))])
        return None

    def _nominal(self, j: int, tally: _Tally) -> Column:
        source, chosen = self.source, j in self.roles.nominal
        counts, numbered = tally.counts, all(map(is_number, tally.counts))
        aliases: dict[str, str] = {}
        if source.loose and numbered:
            aliases = {word: self._numeral(word) for word in counts}
        elif source.loose and not chosen and (aliases := _variants(counts)):
            word, usual = next(iter(aliases.items()))
            self.findings.notes.append(
                f"In {shown(source.columns[j].name)}, {shown(word)} is read as {shown(usual)}."
            )
        found = {aliases.get(word, word) for word in counts}
        values = sorted(found, key=(lambda x: (number(x, "."), x)) if numbered else None)
        if j == self.roles.target:
            self._check_classes(j, values, counts.total(), numbered, chosen)
        elif len(values) > MAX_VALUES:
            raise source.fault(None, f"a nominal column can have {MAX_VALUES:,} values at most.", j)
        self.findings.aliases[j] = aliases
        self.findings.doubtful.add(j)
        return Column(source.columns[j].name, NOMINAL, tuple(values) or ("?",))

    def _numeral(self, word: str) -> str:
        """One name for 1, 1.0 and +1. A code such as 007 stays as it is."""
        return word if word.isdecimal() else number_name(number(word, self.source.decimal or "."))

    def _check_classes(
        self, j: int, values: list[str], cells: int, numbered: bool, chosen: bool
    ) -> None:
        other = 'Name another column with target="..."'
        anyway = f"{other}, or list this one in nominal=[...] if these are classes."
        fraction = numbered and next((x for x in values if not number(x, ".").is_integer()), None)
        if len(values) < 2 and self.partial:
            raise Misfit("The first rows are all of one class.")
        if fraction and not chosen:
            cause = (
                f"the target is continuous ({fraction} is among its values), but the workbench "
                f"classifies and does no regression. {anyway}"
            )
        elif len(values) > MAX_CLASSES:
            cause = (
                f"the target has more than {MAX_CLASSES:,} distinct values, the limit for classes. "
                f"Is it an id or a quantity? The workbench classifies. {other}."
            )
        elif not chosen and (
            len(values) > max(20, 0.75 * cells) or (numbered and _is_quantity(values))
        ):
            cause = (
                f"the target has {len(values):,} distinct values in {cells:,} rows, like an id or "
                f"a quantity, but the workbench classifies. {anyway}"
            )
        elif not chosen and values and len(_dates(values[:9], DAY_FIRST)) == len(values[:9]):
            cause = f"the target holds dates, such as {values[0]}. {anyway}"
        elif len(values) == 1 and cells > 4 and self.source.loose and not self.choices.target:
            cause = (
                f"every row has the class {shown(values[0])}. {other}, or this one if it is meant."
            )
        elif not values and self.any_rows:
            cause = f"no row has a class. {other}."
        else:
            return
        raise self.source.fault(None, cause, j)


def _is_quantity(values: list[str]) -> bool:
    """Whether sorted whole numbers are too many, or too widely spread, to be codes of classes."""
    if len(values) <= 30:
        return False
    spread = number(values[-1], ".") - number(values[0], ".")
    return len(values) > MAX_NUMBERED_CLASSES or spread > 3 * len(values)


def _dates(words: Iterable[str], order: str) -> dict[str, float]:
    found = {}
    for word in words:
        with suppress(BadCell):
            found[word] = date(word, order)
    return found


def _variants(counts: Counter[str]) -> dict[str, str]:
    """Dry, DRY and "dry." as their commonest spelling. Codes such as a, A and AaBb stay apart."""
    groups = defaultdict(list)
    for word, _ in counts.most_common():
        key = unicodedata.normalize("NFKC", word)
        ordinary = key in (key.lower(), key.upper(), key.capitalize(), key.title())
        if ordinary and (sum(map(str.isalpha, key)) > 2 or key.lower() == "no"):
            key = key.lower()
        groups[key.removesuffix(".") or key].append(word)
    return {word: usual for usual, *others in groups.values() for word in others}
