"""Components: immutable descriptions whose parameters are declared once."""

import inspect
import re
from collections.abc import Iterator
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from workbench.core import registry
from workbench.core.errors import ParameterError
from workbench.core.schema import Schema


def param(default: Any, help: str, *, rare: bool = False, editor: str = "", **bounds: Any) -> Any:
    """Declare a parameter: its default (`...` for none), a line of help and pydantic's bounds.

    A `rare` parameter folds away in the window. `editor` asks for a special field, such as "file".
    """
    extra: dict[str, Any] = {"rare": rare, "editor": editor}
    return Field(default, description=help, json_schema_extra=extra, **bounds)


class Component(BaseModel):
    """The base of streams, learners, detectors and the rest. Its `repr` is its spec.

    A concrete subclass whose name has no leading underscore registers itself. The first line of
    its docstring is its description in pickers and lists.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    kind: ClassVar[str] = ""  # "stream", "learner", ...; without one, a class is not registered
    positional: ClassVar[tuple[str, ...]] = ()  # parameters that may be given without their name

    def __init__(self, *args: Any, **values: Any) -> None:
        name = type(self).__name__
        if len(args) > len(self.positional):
            example = next((f for f in type(self).model_fields if f not in self.positional), None)
            hint = f"name each parameter, as in {name}({example}=...)" if example else "too many"
            raise ParameterError(f"{name}: values without a name: {hint}.")
        for key, value in zip(self.positional, args, strict=False):
            if key in values:
                raise ParameterError(f"{name}: {key} is given twice.", key)
            values[key] = value
        from workbench.core.parameters import coerce, rejection

        try:
            super().__init__(**coerce(type(self), values))
        except ValidationError as error:
            raise rejection(type(self), values, error) from None

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if cls.kind and not inspect.isabstract(cls) and not cls.__name__.startswith("_"):
            registry.register(cls)

    @classmethod
    def title(cls) -> str:
        """The name with spaces: "Hoeffding Tree"."""
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|(?<=[a-z]{2})(?=[A-Z])", " ", cls.__name__)
        return spaced.replace("Multi Label", "Multi-label")

    @classmethod
    def summary(cls) -> str:
        return inspect.cleandoc(cls.__doc__ or "").partition("\n")[0]

    def objection(self, schema: Schema) -> str | None:
        """Why this cannot work on such a stream, and what to use instead; None if it can."""
        return None

    def changed(self) -> dict[str, Any]:
        """The parameters that differ from their defaults."""
        return {
            name: getattr(self, name)
            for name, field in type(self).model_fields.items()
            if field.is_required() or getattr(self, name) != field.default
        }

    def replace(self, **values: Any) -> Self:
        """A copy with some parameters changed, validated anew."""
        return type(self)(**{**self.changed(), **values})

    def brief(self) -> str:
        """How it is named in a legend."""
        return repr(self).removesuffix("()")

    def __repr__(self) -> str:
        values = self.changed()
        words = []
        for name in self.positional:
            if name not in values:
                break
            words.append(notation(values.pop(name)))
        words += [f"{name}={notation(value)}" for name, value in values.items()]
        return f"{type(self).__name__}({', '.join(words)})"

    __str__ = __repr__

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.changed() == other.changed()

    def __deepcopy__(self, memo: object = None) -> Self:
        return self  # it never changes, and snapshots copy many models that hold one

    def __hash__(self) -> int:
        return hash(repr(self))


def parts(value: Any) -> Iterator[Component]:
    """A component and all that are nested in it."""
    if isinstance(value, Component):
        yield value
        value = tuple(part for _, part in value)
    if isinstance(value, tuple):
        for item in value:
            yield from parts(item)


def notation(value: Any) -> str:
    """A parameter's value as it is written in a spec."""
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(notation, value))}]"
    return repr(value)
