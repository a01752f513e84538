"""The concept buffer: past concepts, and the tests that tell when one has gone or is back."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Array, Floats
from workbench.core.block import Block
from workbench.core.learner import Event
from workbench.core.schema import Schema
from workbench.core.tuples import first_rows
from workbench.core.views import TableView

NEW, STORED, RESTORED = "new concept", "stored", "restored"
SIGNIFICANT = 3.0  # standard errors
TABLE_DISTANCE = 0.3  # between the class tables of one concept, besides what chance explains


class Record(NamedTuple):
    """How a model did on some rows, and how their classes were spread."""

    rows: float  # independent ones: the rows of an uncertain tuple count as one
    error: float
    table: Floats

    @classmethod
    def of(cls, schema: Schema, rows: Block, errors: Floats) -> Record:
        count = int(first_rows(rows.ids).sum()) if schema.uncertain else len(rows)
        table = np.bincount(rows.y, rows.w, schema.n_outputs)
        return cls(count, float(errors.mean()), table / table.sum())

    def pooled(self, older: Record | None, enough: float = math.inf) -> Record:
        """This record, with as much of an older one as it needs to have enough rows."""
        if older is None or self.rows >= enough:
            return self
        rows = min(self.rows + older.rows, enough)
        new = self.rows / rows
        error = new * self.error + (1 - new) * older.error
        return Record(rows, error, new * self.table + (1 - new) * older.table)

    def excess(self, usual: Record) -> float:
        """By how many standard errors this error is above the usual one."""
        error = self.pooled(usual).error
        variance = error * (1 - error) * (1 / self.rows + 1 / usual.rows)
        return (self.error - usual.error) / math.sqrt(variance) if variance > 0 else 0.0

    def resembles(self, other: Record) -> bool:
        """Whether the class tables are close."""
        chance = 2 * math.sqrt(len(self.table) / min(self.rows, other.rows))
        return bool(np.abs(self.table - other.table).sum() <= TABLE_DISTANCE + chance)


@dataclass(eq=False)
class Concept[Held]:
    name: str
    model: Held
    usual: Record | None = None  # None until the model has been tested
    returns: int = 0


class ConceptBuffer[Held]:
    """The concepts from the least to the most recently used, which is the active one."""

    def __init__(self, schema: Schema, capacity: int) -> None:
        self.schema, self.capacity = schema, capacity
        self.concepts: list[Concept[Held]] = []
        self.named = self.restored = 0

    @property
    def active(self) -> Concept[Held]:
        return self.concepts[-1]

    def match(
        self, rows: Block, errors_of: Callable[[Held], Floats], but: Concept[Held] | None = None
    ) -> tuple[Concept[Held], Floats] | None:
        """Of the concepts that do as well as ever on these rows, the best, with its errors.

        Class tables only rule concepts out: many different concepts have the same table.
        """
        seen = Record.of(self.schema, rows, np.zeros(1))
        matches = []
        for concept in reversed(self.concepts):
            if concept is not but and concept.usual and concept.usual.resembles(seen):
                errors = errors_of(concept.model)
                if seen._replace(error=float(errors.mean())).excess(concept.usual) < SIGNIFICANT:
                    matches.append((concept, errors))
        return min(matches, key=lambda match: match[1].mean(), default=None)

    def begin(self, model: Held, row: int) -> list[Event]:
        """Make a new concept the active one. In a full buffer, the least recently used goes."""
        events = self._leave(row)
        self.named += 1
        self.concepts = [*self.concepts[-self.capacity :], Concept(str(self.named), model)]
        return [*events, Event(row, NEW, self.active.name)]

    def restore(self, concept: Concept[Held], row: int) -> list[Event]:
        """Make a concept the active one, unless it is so already."""
        if concept is self.active:
            return []
        events = self._leave(row)
        self.concepts.remove(concept)
        self.concepts.append(concept)
        concept.returns += 1
        self.restored += 1
        return [*events, Event(row, RESTORED, concept.name)]

    def _leave(self, row: int) -> list[Event]:
        if self.concepts and self.active.usual is None:  # nothing to know it again by
            self.named -= self.concepts.pop().name == str(self.named)
            return []
        return [Event(row, STORED, self.active.name)] if self.concepts else []

    def counters(self) -> dict[str, float]:
        return {"concepts": self.named, "concepts_restored": self.restored}

    def view(self) -> TableView:
        concepts = sorted(self.concepts, key=lambda concept: int(concept.name))
        names = (f"Concept {c.name}{' (active)' if c is self.active else ''}" for c in concepts)
        values = [(1 - c.usual.error if c.usual else math.nan, c.returns) for c in concepts]
        columns = ("Accuracy", "Restored")
        return TableView("Concepts", tuple(names), columns, np.reshape(values, (-1, 2)))


def change_point(errors: Floats, earliest: int = 1) -> int:
    """Where the errors most likely rose: the position of the first row after the change."""
    earliest = max(earliest, 1)
    if len(errors) <= earliest:
        return len(errors) - 1
    sums = np.cumsum(errors)
    before, wrong_before = np.arange(earliest, len(errors)), sums[earliest - 1 : -1]
    after, wrong_after = len(errors) - before, sums[-1] - wrong_before
    fit = _log_likelihood(wrong_before, before) + _log_likelihood(wrong_after, after)
    fit[wrong_after * before <= wrong_before * after] = -np.inf
    return earliest + int(fit.argmax())


def _log_likelihood(wrong: Array, rows: Array) -> Array:
    rate = np.clip(wrong / rows, 1e-9, 1 - 1e-9)
    return wrong * np.log(rate) + (rows - wrong) * np.log(1 - rate)
