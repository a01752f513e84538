"""Sweeps: lists of values for a parameter, wherever its component occurs."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

from workbench.core.component import Component, parts
from workbench.core.errors import ParameterError
from workbench.core.parameters import Parameter, coerce, parameters
from workbench.core.spec import named

type Sweeps = dict[str, tuple[Any, ...]]  # by "Component.parameter"; values fit in TOML

MAX_VARIANTS = 10_000


def normalised(sweeps: Any) -> Sweeps:
    if not isinstance(sweeps, dict):
        raise ParameterError('sweeps is a table, as in {"HoeffdingTree.grace_period": [50, 200]}.')
    flat: dict[str, Any] = {}
    for key, values in sweeps.items():  # TOML reads an unquoted A.b as a table within a table
        inner = values.items() if isinstance(values, dict) else [("", values)]
        flat |= {f"{key}.{name}".strip("."): listed for name, listed in inner}
    for key, values in flat.items():
        if _target(key)[1].editor == "file":
            raise ParameterError(f"{key} cannot be swept. List the files as streams.")
        listed = isinstance(values, Iterable) and not isinstance(values, str | Component)
        flat[key] = _plain(tuple(itertools.islice(values, MAX_VARIANTS + 1))) if listed else ()
        if not flat[key]:
            raise ParameterError(f"the sweep of {key} needs a list of values.")
    return flat


def variants[Swept: Component](components: Sequence[Swept], sweeps: Sweeps) -> list[Swept]:
    """Each component with every combination of the sweeps that concern it, without repeats."""
    found: dict[Swept, None] = {}
    for component in components:
        own = _concerning(component, sweeps)
        if len(found) + math.prod(map(len, own.values())) > MAX_VARIANTS:
            raise ParameterError(f"sweeps can give at most {MAX_VARIANTS:,} variants.", "sweeps")
        for values in itertools.product(*own.values()):
            try:
                found[_applied(component, dict(zip(own, values, strict=True)))] = None
            except ParameterError as error:
                raise ParameterError(f"a sweep gives {error}", "sweeps") from None
    return list(found)


def check_used(sweeps: Sweeps, components: Sequence[Component]) -> None:
    present = _names(tuple(components))
    for key in sweeps:
        if (name := key.partition(".")[0]) not in present:
            raise ParameterError(
                f"{key} is swept, but no stream or learner has a {name}.", "sweeps"
            )


def _target(key: str) -> tuple[type[Component], Parameter]:
    name, dot, parameter = key.partition(".")
    if not dot:
        raise ParameterError(f"name the sweep {key} with its component, as in Component.{key}.")
    cls = named(name)
    if parameter not in (known := parameters(cls)):
        takes = ", ".join(known) or "none"
        raise ParameterError(f"{name} has no parameter {parameter} to sweep. It takes: {takes}.")
    return cls, known[parameter]


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(map(_plain, value))
    if isinstance(value, type):
        return value.__name__
    if value is None or isinstance(value, Component):
        return repr(value)
    return value.item() if hasattr(value, "item") else value


def _meant(key: str, value: Any) -> Any:
    cls, parameter = _target(key)
    if value == "None" and parameter.optional:
        return None
    return coerce(cls, {parameter.name: value})[parameter.name]


def _names(value: Any) -> set[str]:
    return {type(part).__name__ for part in parts(value)}


def _concerning(component: Component, sweeps: Sweeps) -> Sweeps:
    own: Sweeps = {}
    present = _names(component)
    while keys := [key for key in sweeps if key not in own and key.partition(".")[0] in present]:
        own |= {key: tuple(_meant(key, value) for value in sweeps[key]) for key in keys}
        present |= _names(tuple(own.values()))  # a swept base learner has parameters too
    return own


def _applied(value: Any, settings: dict[str, Any]) -> Any:
    if isinstance(value, tuple):
        return tuple(_applied(item, settings) for item in value)
    if not settings or not isinstance(value, Component):
        return value
    prefix = f"{type(value).__name__}."
    own = {key.removeprefix(prefix): v for key, v in settings.items() if key.startswith(prefix)}
    # A component's own sweeps stop here, or one that nests its own kind would never end.
    inner = {key: v for key, v in settings.items() if not key.startswith(prefix) or not _names(v)}
    changes = dict(own)
    for name, old in (dict(value) | own).items():
        if isinstance(old, Component | tuple) and (new := _applied(old, inner)) != old:
            changes[name] = new
    return value.replace(**changes) if changes else value
