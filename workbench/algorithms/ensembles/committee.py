"""Members that each run a whole block, and then vote."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np

from workbench.algorithms.ensembles.members import Builder, Member, Wrapper, masked
from workbench.core.arrays import Floats
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.learner import Event, Model, overcrowding
from workbench.core.schema import Schema
from workbench.core.seeds import derive
from workbench.core.threads import share_out
from workbench.core.views import TableView

MAX_MEMBERS = 1_000
MAX_NESTED_MEMBERS = 10_000
LEAST_WEIGHT = 1e-9  # when no member deserves a vote, they all vote alike
_VOTE_CELLS = 1 << 22  # members' outputs held at once


class Ensemble(Wrapper):
    size: int = param(10, "How many members vote.", ge=1, le=MAX_MEMBERS)

    def objection(self, schema: Schema) -> str | None:
        members, learner = 1, cast(Any, self)
        while isinstance(learner, Wrapper):
            members *= getattr(learner, "size", 1) + getattr(learner, "reserve", 0)
            learner = learner.base
        if members > MAX_NESTED_MEMBERS:
            return (
                f"These nested ensembles would have {members:,} members in all, and the limit is "
                f"{MAX_NESTED_MEMBERS:,}. Lower their sizes."
            )
        return super().objection(schema) or overcrowding(members, schema)


def recruit(build: Builder, size: int, seed: int) -> list[Member]:
    return [Member(build, derive(seed, "member", m)) for m in range(size)]


class Committee(Model):
    """Outputs the weighted mean of its members' outputs. A member of weight 0 is not asked."""

    def __init__(self, schema: Schema, members: Sequence[Member]) -> None:
        super().__init__(schema)
        self.members = list(members)
        self.weights = np.ones(len(members))

    @abstractmethod
    def _step(self, block: Block) -> Floats:
        """Test, then train, on the first rows of a `masked` block: at least one of them."""

    def test_then_train(self, block: Block) -> Floats:
        return self._in_steps(self._step, masked(block))

    def predict(self, block: Block) -> Floats:
        return self._in_steps(self._poll, block)

    def _in_steps(self, step: Callable[[Block], Floats], block: Block) -> Floats:
        out = np.empty((len(block), self.schema.n_outputs))
        most = max(1, _VOTE_CELLS // (len(self.weights) * self.schema.n_outputs))
        start = 0
        while start < len(block):
            outputs = step(block[start : start + most])
            out[start : start + len(outputs)] = outputs
            start += len(outputs)
        return out

    def _poll(self, block: Block) -> Floats:
        voters = np.flatnonzero(self.weights).tolist()
        return self._count(self._ask(lambda m: self.members[m].model.predict(block), block, voters))

    def _count(self, votes: Floats) -> Floats:
        return blend(votes, self.weights[:, None].copy())

    def _ask(
        self, outputs: Callable[[int], Floats], block: Block, places: Sequence[int] | None = None
    ) -> Floats:
        """`outputs(m)` for the members in `places`, or all, as members by rows by outputs."""
        votes = np.empty((len(self.weights), len(block), self.schema.n_outputs))

        def ask(m: int) -> None:
            votes[m] = outputs(m)

        share_out(ask, range(len(self.members)) if places is None else places, len(block))
        return votes

    def _stride(self) -> int:
        return sum(member.stride() for member in self.members) // len(self.members)

    def _note_reset(self, row: int, m: int) -> None:
        self.events.append(Event(int(row), "reset", f"member {m + 1}"))

    def counters(self) -> dict[str, float]:
        return {"resets": sum(member.resets for member in self.members)}

    def describe(self) -> list[Any]:
        members = self.members
        weights = self.weights[: len(members)] / self.weights.sum()
        table = TableView(
            "Members",
            tuple(f"Member {m + 1}" for m in range(len(members))),
            ("Weight", "Age (rows)", "Resets"),
            np.column_stack([weights, [(member.age, member.resets) for member in members]]),
        )
        best = max(range(len(members)), key=lambda m: (weights[m], members[m].age))
        return [table, *members[best].model.describe()]


def blend(votes: Floats, weights: Floats) -> Floats:
    """The weighted mean of `votes`. `weights` has a row per member: one weight, or one per row."""
    out = np.zeros(votes.shape[1:])
    _blend(votes, weights, np.zeros(len(out)), out)
    return out


@kernel
def _blend(votes: Floats, weights: Floats, totals: Floats, out: Floats) -> None:
    rows, outputs = out.shape
    step = int(weights.shape[1] > 1)
    for m in range(len(votes)):
        for i in range(rows):
            weight = weights[m, i * step]
            if weight > 0:
                totals[i] += weight
                for c in range(outputs):
                    out[i, c] += weight * votes[m, i, c]
    for i in range(rows):
        for c in range(outputs):
            out[i, c] /= totals[i]
