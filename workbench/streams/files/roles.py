"""What each column is for, by the user's choices and else by the file's own marks."""

import difflib
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.streams.files import labels
from workbench.streams.files.source import PROBABILITY, TUPLE, WEIGHT, Source, shown

if TYPE_CHECKING:
    from workbench.streams.files.file import File


@dataclass
class Roles:
    """Positions of columns."""

    features: list[int]
    target: int | None
    labels: list[int]
    weight: int | None
    tuple_id: int | None
    probability: int | None
    numeric: set[int]  # by the user's choice
    nominal: set[int]


class _Finder:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.places = {column.name: j for j, column in enumerate(source.columns)}

    @cached_property
    def folded(self) -> dict[str, int]:
        return {name.strip().casefold(): j for name, j in self.places.items()}

    def one(self, name: str) -> int:
        """By its name, in any letter case, or else by its position."""
        if name in self.places:
            return self.places[name]
        if (key := name.strip().casefold()) in self.folded:
            return self.folded[key]
        width = len(self.places)
        if re.fullmatch(r"-?\d{1,9}", name) and -width <= int(name) < width:
            return int(name) % width
        near = difflib.get_close_matches(name, list(self.places)[:5_000], n=1)
        some = ", ".join(map(shown, list(self.places)[:12])) + ", ..." * (width > 12)
        hint = f"Did you mean {shown(near[0])}?" if near else f"It has {some}."
        if re.fullmatch(r"[-\d\s,–]+", name):
            hint = f"Give a name, or one position from 0 to {width - 1:,}."
        raise self.source.fault(None, f"there is no column {shown(name)}. {hint}")

    def special(self, name: str | None, reserved: str, ignored: set[int]) -> int | None:
        found = self.one(name) if name else self.places.get(reserved)
        return None if not name and found in ignored else found


def assign(source: Source, choices: File) -> Roles:
    find = _Finder(source)
    numeric, nominal = set(map(find.one, choices.numeric)), set(map(find.one, choices.nominal))
    ignored = set(map(find.one, choices.ignore))
    weight = find.special(choices.weight, WEIGHT, ignored)
    tuple_id = find.special(choices.tuple_id, TUPLE, ignored)
    probability = find.special(choices.probability, PROBABILITY, ignored)
    if (tuple_id is None) != (probability is None):
        raise source.fault(None, "uncertain data needs both a tuple_id and a probability column.")
    if weight is not None and probability is not None:
        raise source.fault(None, "rows can have a weight or a probability, but not both.")
    special = [j for j in (weight, tuple_id, probability) if j is not None]
    unused = ignored | set(special) | (set(source.spare) - numeric - nominal)
    left = [j for j in range(len(source.columns)) if j not in unused]

    target, chosen = None, []
    if choices.target:
        target = find.one(choices.target)
    elif isinstance(choices.labels, tuple):
        chosen = sorted(set(map(find.one, choices.labels)))
    elif choices.labels and abs(choices.labels) < len(left):
        chosen = left[: choices.labels] if choices.labels > 0 else left[choices.labels :]
    elif choices.labels:
        chosen = labels.by_count(source, choices.labels)
    elif choices.label_file:
        chosen = labels.from_mulan(source, Path(choices.label_file).expanduser())
    elif choices.labels is None:
        chosen = list(source.find_labels())
    chosen = [j for j in chosen if j not in ignored]
    if target is None and not chosen and left:
        target = source.target if source.target in left else left[-1]

    outputs = {*chosen, target} - {None}
    for j in special:
        if j in outputs or special.count(j) > 1:
            raise source.fault(None, "one column cannot have two roles.", j)
    if chosen and tuple_id is not None:
        raise source.fault(None, "uncertain data must have one class, not labels.")
    features = [j for j in left if j not in outputs]
    if not features:
        raise source.fault(None, "no column is left as a feature.")
    return Roles(features, target, chosen, weight, tuple_id, probability, numeric, nominal)
