"""A component's parameters as plain data, for forms, lists and error messages."""

import difflib
import os
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeAliasType, get_args, get_origin

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from workbench.core.component import Component, notation
from workbench.core.errors import ParameterError

_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
_SCALARS = {bool: "bool", int: "int", float: "float", str: "text"}
_NOUNS = {"bool": "True or False", "int": "a whole number", "float": "a number", "text": "text"}


@dataclass(frozen=True)
class Parameter:
    name: str
    help: str
    form: str  # bool, int, float, text, choice, component, components, or value (any literal)
    default: Any  # None when required
    required: bool
    optional: bool  # None is allowed
    bounds: dict[str, float]  # by ge, gt, le and lt
    choices: tuple[Any, ...]
    base: type[Component] | None  # what a nested component must be
    rare: bool
    editor: str
    noun: str = "a value"  # its type, in words

    @property
    def allowed(self) -> str:
        """The valid values, in words."""
        if self.base:
            kind = self.base.kind
            article = "an" if kind[0] in "aeiou" else "a"
            text = f"a list of {kind}s" if self.form == "components" else f"{article} {kind}"
        elif self.choices:
            text = "one of " + ", ".join(map(repr, self.choices))
        else:
            limits = " and ".join(f"{_BOUNDS[k]} {v:,}" for k, v in self.bounds.items())
            text = ", ".join(filter(None, [_NOUNS.get(self.form, self.noun), limits]))
        return text + (", or None" if self.optional else "")


@cache
def parameters(cls: type[Component]) -> dict[str, Parameter]:
    return {name: _describe(name, field) for name, field in cls.model_fields.items()}


def _options(annotation: Any) -> list[Any]:
    """The types that an annotation allows, through unions and `type` aliases."""
    if isinstance(annotation, TypeAliasType):
        return _options(annotation.__value__)
    if isinstance(annotation, UnionType):
        return [option for part in get_args(annotation) for option in _options(part)]
    return [annotation]


def _describe(name: str, field: FieldInfo) -> Parameter:
    options = _options(field.annotation)
    main, *others = [option for option in options if option is not NoneType]
    item = get_args(main)[0] if get_origin(main) is tuple else main
    base = item if isinstance(item, type) and issubclass(item, Component) else None
    choices = get_args(main) if get_origin(main) is Literal and not others else ()
    if base:
        form = "component" if item is main else "components"
    else:
        form = "choice" if choices else "value" if others else _SCALARS.get(main, "value")
    extra = field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}
    return Parameter(
        name=name,
        help=field.description or "",
        form=form,
        default=None if field.is_required() else field.default,
        required=field.is_required(),
        optional=NoneType in options,
        bounds={k: getattr(m, k) for k in _BOUNDS for m in field.metadata if hasattr(m, k)},
        choices=choices,
        base=base,
        rare=bool(extra.get("rare")),
        editor=str(extra.get("editor", "")),
        noun=" or ".join(map(_noun, (main, *others))),
    )


def _noun(annotation: Any) -> str:
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _noun(inner[0])
    if origin is tuple:
        return f"a list, each {_noun(inner[0])}"
    return "a dictionary" if origin is dict else _NOUNS.get(_SCALARS.get(annotation, ""), "a value")


def coerce(cls: type[Component], values: dict[str, Any]) -> dict[str, Any]:
    """Accept a path for text, and a spec, a path or a class wherever a component is wanted."""
    coerced = dict(values)
    for name, value in values.items():
        parameter = parameters(cls).get(name)
        if parameter is None or value is None:
            continue
        if parameter.base is None:
            coerced[name] = os.fspath(value) if isinstance(value, os.PathLike) else value
        elif isinstance(value, list | tuple):
            coerced[name] = tuple(_component(item, parameter.base) for item in value)
        else:
            item = _component(value, parameter.base)
            coerced[name] = (item,) if parameter.form == "components" else item
    return coerced


def _component(value: Any, base: type[Component]) -> Any:
    from workbench.core.spec import parse

    if isinstance(value, str | os.PathLike):
        return parse(os.fspath(value), base.kind)
    return value() if isinstance(value, type) and issubclass(value, base) else value


def rejection(cls: type[Component], values: dict[str, Any], error: ValidationError) -> Exception:
    """The first fault, naming the parameter, what is allowed and what was given."""
    fault = error.errors()[0]
    name = str(fault["loc"][0]) if fault["loc"] else None
    known = parameters(cls)
    cause = fault.get("ctx", {}).get("error")
    if fault["type"] == "value_error":  # raised by the component's own validator
        name = getattr(cause, "parameter", None) or name
        return ParameterError(f"{cls.__name__}: {cause}", name, str(cause))
    if name not in known:
        near = difflib.get_close_matches(str(name), known, n=1)
        hint = f"Did you mean {near[0]}?" if near else f"It takes: {', '.join(known) or 'none'}."
        return ParameterError(f"{cls.__name__} has no parameter {name}. {hint}")
    parameter = known[name]
    if fault["type"] == "missing":
        return ParameterError(f"{cls.__name__} needs {name}. {parameter.help}", name, "Required.")
    given = notation(values.get(name))[:80]
    if parameter.form == "value" or fault["type"] in ("too_short", "too_long"):
        reason = f"is not valid as {given}: {fault['msg'].replace('Tuple', 'the list')}."
    else:
        reason = f"must be {parameter.allowed}, not {given}."
    return ParameterError(f"{cls.__name__}: {name} {reason}", name, reason[0].upper() + reason[1:])
