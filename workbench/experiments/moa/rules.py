"""How a MOA class and its options become a component and its parameters."""

import difflib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from workbench.core.errors import ParameterError
from workbench.core.spec import named
from workbench.experiments.moa.syntax import words

Convert = Callable[[str, "Translator"], Any]  # raises ValueError with what is allowed
Values = dict[str, Any]


@dataclass(frozen=True)
class Option:
    """One of MOA's options. Without a `target` or a `note`, it must keep MOA's default."""

    letter: str
    name: str
    default: str | None  # as MOA writes it; None for a flag
    target: str = ""  # our parameter, or with a leading underscore a value for `finish`
    convert: Convert | None = None
    note: str = ""  # it changes no result, and this is said
    instead: str = ""  # what to do where it is refused


@dataclass(frozen=True)
class Rule:
    kind: str
    moa: str  # the class, with its package as MOA's own window writes it
    ours: str
    options: Sequence[Option] = ()
    fixed: Values = field(default_factory=dict)  # where MOA's behaviour is not our default
    finish: Callable[[Values, Translator], Any] | None = None  # changes values, or builds
    note: str = ""


class Translator:
    """Collects the seeds that a line names, and what its user should be told."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = rules
        self.notes: dict[str, None] = {}
        self.seeds: list[int] = []

    def note(self, words: str) -> None:
        self.notes[words] = None

    def build(self, text: str, kind: str) -> Any:
        name, *rest = words(text) or [""]
        rule = self._rule(name, kind)
        given = _given(rule, rest)
        values = dict(rule.fixed)
        for option in rule.options:
            written = given.get(option.letter, option.default)
            if option.target:
                values[option.target] = self._value(rule, option, written)
            elif option.note and option.letter in given:
                self.note(f"-{option.letter} ({option.name}): {option.note}")
            elif not _same(written, option.default):
                raise _refusal(rule, option, written, option.instead or _keep(option))
        if rule.note:
            self.note(f"{_short(rule.moa)}: {rule.note}")
        try:
            built = rule.finish(values, self) if rule.finish else None
            return made(rule.ours, **values) if built is None else built
        except ParameterError as error:
            raise ParameterError(f"{_short(rule.moa)} cannot be translated. {error}") from None

    def _rule(self, name: str, kind: str) -> Rule:
        fitting = {_short(rule.moa).lower(): rule for rule in self.rules if rule.kind == kind}
        if rule := fitting.get(_short(name).lower()):
            return rule
        near = difflib.get_close_matches(_short(name).lower(), fitting, n=1, cutoff=0.8)
        hint = f"The nearest is {fitting[near[0]].moa}. " if near else ""
        raise ParameterError(
            f"MOA's {kind} {name or '()'} has no counterpart here. {hint}"
            "`workbench moa --names` lists what can be translated."
        )

    def _value(self, rule: Rule, option: Option, written: str | None) -> Any:
        if option.default is None:
            return written is not None
        try:
            return (option.convert or number)(written or "", self)
        except ParameterError:
            raise
        except ValueError as error:
            raise _refusal(rule, option, written, f"It must be {error}.") from None


def made(name: str, /, **values: Any) -> Any:
    """Our component of this name. Values with a leading underscore were only for `finish`."""
    return named(name)(**{key: value for key, value in values.items() if key[0] != "_"})


def _given(rule: Rule, rest: list[str]) -> dict[str, str]:
    known = {f"-{key}": o for o in rule.options for key in (o.letter, o.name.lower())}
    given: dict[str, str] = {}
    remaining = iter(rest)
    for word in remaining:
        option = known.get(word) or (known.get(word.lower()) if len(word) > 2 else None)
        if option is None:
            takes = " ".join(f"-{option.letter}" for option in rule.options) or "none"
            raise ParameterError(
                f"{_short(rule.moa)} has no option {word}. It takes: {takes}. A nested class with "
                "options of its own goes in brackets."
            )
        value = "" if option.default is None else next(remaining, None)
        if value is None:
            raise ParameterError(f"{_short(rule.moa)} {word} ({option.name}) needs a value.")
        given[option.letter] = value  # as in MOA, the last one counts
    return given


def _short(name: str) -> str:
    return name.rpartition(".")[2]


def _same(written: str | None, default: str | None) -> bool:
    if written is None or default is None:
        return written is default
    try:
        return float(written) == float(default)
    except ValueError:
        return _short(written).lower() == _short(default).lower()


def _keep(option: Option) -> str:
    return f"Leave it at {option.default}." if option.default else "Leave it out."


def _refusal(rule: Rule, option: Option, written: str | None, advice: str) -> ParameterError:
    what = f"{_short(rule.moa)} -{option.letter} {written}".strip()
    return ParameterError(f"{what} ({option.name}) cannot be translated. {advice}")


def number(text: str, _: Translator | None = None) -> int | float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError("a number")
    return int(value) if value.is_integer() else value


def divided(by: float) -> Convert:
    return lambda text, _: number(text) / by


def verbatim(text: str, _: Translator) -> str:
    return text


def choice(**meanings: Any) -> Convert:
    """By MOA's label, or by its position in this order. A meaning of None is refused."""

    def convert(text: str, _: Translator) -> Any:
        for position, (label, meaning) in enumerate(meanings.items()):
            if meaning is not None and text.lower() in (label.lower(), str(position)):
                return meaning
        raise ValueError(" or ".join(label for label, m in meanings.items() if m is not None))

    return convert


def nested(kind: str) -> Convert:
    return lambda text, translator: translator.build(text, kind)


def seed(letter: str, name: str) -> Option:
    def convert(text: str, translator: Translator) -> None:
        if not isinstance(value := number(text), int) or value < 0:
            raise ValueError("a whole number from 0")
        translator.seeds.append(value)

    return Option(letter, name, "1", "_seed", convert)


def variant(letter: str, name: str) -> Option:
    """A seed that picks a generator's concept. MOA's first is 1, and ours is 0."""
    return Option(letter, name, "1", "variant", lambda text, _: (number(text) - 1) % 1_000_001)
