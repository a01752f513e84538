"""`workbench list`."""

from typing import Annotated, Any

import typer

from workbench.cli.output import print_json, print_table
lazy from workbench.core import registry
lazy from workbench.core.component import notation
lazy from workbench.core.parameters import parameters
lazy from workbench.core.plugins import plugin_folder
lazy from workbench.core.spec import named

_FIRST = ("streams", "learners", "detectors", "evaluators")


def list_components(
    name: Annotated[
        str | None, typer.Argument(help="A component to show in full, or a kind such as learners.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with parameters.")] = False,
) -> None:
    """List every component by kind, or show one with its parameters."""
    kinds: dict[str, list[dict[str, Any]]] = {}
    kind = name.lower().removesuffix("s") if name else None
    single = name if name and (registry.find(name) or not registry.components(kind)) else None
    for cls in [named(single)] if single else registry.components(kind):
        kinds.setdefault(f"{cls.kind}s", []).append(_entry(cls))
    if as_json:
        print_json(kinds)
        return
    for title in [*(x for x in _FIRST if x in kinds), *sorted(kinds.keys() - _FIRST)]:
        entries = kinds[title]
        print(title.capitalize())
        print_table([[f"  {entry['name']}", entry["summary"]] for entry in entries], 2)
        for p in entries[0]["parameters"] if single else ():
            default = "required" if p["default"] is None else f"default {p['default']}"
            print(f"\n  {p['name']}: {p['allowed']}; {default}\n      {p['help']}")
        print()
    if not name:
        print(f"Your own go in the plug-in folder: {plugin_folder()}")


def _entry(cls: Any) -> dict[str, Any]:
    described = [
        {
            "name": p.name,
            "help": p.help,
            "allowed": p.allowed,
            "default": None if p.required else notation(p.default),
        }
        for p in parameters(cls).values()
    ]
    return {"name": cls.__name__, "summary": cls.summary(), "parameters": described}
