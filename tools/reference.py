"""Writes docs/reference.md from the components themselves: `python -m tools.reference`."""

import inspect
import re
from collections.abc import Iterator

from workbench.core import registry
from workbench.core.component import Component, notation
from workbench.core.parameters import parameters
from workbench.core.saving import write_text

PAGE = "docs/reference.md"
INTRODUCTION = """\
# Component reference

Every built-in component, with its parameters. Write one as a [spec](guide.md#specs), or import it
from `workbench`. `workbench list NAME` prints the same parameters, also for plug-ins.

`python -m tools.reference` writes this page from the code, so make changes there."""
FIRST_KINDS = ("stream", "filter", "learner", "detector", "reducer", "evaluator")


def reference() -> str:
    kinds: dict[str, list[type[Component]]] = {kind: [] for kind in FIRST_KINDS}
    for cls in registry.components():
        if cls.__module__.startswith("workbench."):
            kinds.setdefault(cls.kind, []).append(cls)
    index = [
        (f"{kind.capitalize()}s", ", ".join(_link(cls.__name__) for cls in classes))
        for kind, classes in kinds.items()
    ]
    parts = [INTRODUCTION, _table([("Kind", "Components"), *index])]
    for kind, classes in kinds.items():
        parts.append(f"## {kind.capitalize()}s")
        for cls in classes:
            parts += _entry(cls)
    return "\n\n".join(parts) + "\n"


def _link(name: str) -> str:
    return f"[{name}](#{name.lower()})"


def _entry(cls: type[Component]) -> Iterator[str]:
    yield f"### {cls.__name__}"
    idea = inspect.cleandoc(cls.__doc__ or "").partition(">>>")[0]
    yield _plain(idea.strip())
    rows = [
        (
            f"`{p.name}`",
            "required" if p.required else f"`{notation(p.default)}`",
            _plain(p.allowed),
            _plain(p.help),
        )
        for p in parameters(cls).values()
    ]
    if rows:
        yield _table([("Parameter", "Default", "Allowed", "Meaning"), *rows])


def _plain(text: str) -> str:
    """Outside code spans, what Markdown would take for emphasis or a tag stays text."""
    return re.sub(r"(`[^`]*`)|([*<])", lambda found: found[1] or f"\\{found[2]}", text)


def _table(rows: list[tuple[str, ...]]) -> str:
    header, *body = ("| " + " | ".join(c.replace("|", r"\|") for c in row) + " |" for row in rows)
    return "\n".join([header, "|" + "---|" * len(rows[0]), *body])


if __name__ == "__main__":
    write_text(PAGE, reference())
