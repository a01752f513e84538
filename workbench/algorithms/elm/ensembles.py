"""Weighted ensembles of extreme learning machines, without and with a concept buffer."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from workbench.algorithms.elm.chunks import ChunkModel, Partitioned
from workbench.algorithms.elm.network import HiddenLayer, Network, solve
from workbench.algorithms.elm.partitions import Partitions
from workbench.algorithms.ensembles.committee import LEAST_WEIGHT
from workbench.algorithms.recurring.buffer import SIGNIFICANT, ConceptBuffer, Record, change_point
from workbench.algorithms.scores import favourite
from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.learner import Model
from workbench.core.schema import Schema
from workbench.core.seeds import derive
from workbench.core.views import TableView

FIRST_TUPLES = 10
WEIGHING_ROWS = 1_000  # of its own chunk, on which a new member gets its first weight
REMNANT = 100  # rows; a last chunk with fewer would misjudge the members
LASTING_CHUNKS = 4  # that train a member which is to last as long as its concept
STEADY_CHUNKS = 5  # from which a concept's usual error is taken; later ones might hide a slow drift


class WEDELM(Partitioned):
    """WE-DELM: trains an extreme learning machine on each chunk, for a weighted vote.

    A member's weight is how far its squared error on the latest chunk lies below that of guessing.
    Members that do no better than guessing go, as does the weakest of a full ensemble (Han, Zhang
    and Wang).

    >>> from workbench import Experiment
    >>> result = Experiment(stream="Uncertain(Hyperplane)", learners=[WEDELM()], rows=9500).run()
    >>> result.learners[0].metrics["members_trained"]
    9
    """

    size: int = param(5, "The most members that vote.", ge=1, le=1_000)
    chunk_size: int = param(1_000, "Rows or tuples that train a member.", ge=FIRST_TUPLES, le=10**6)

    @classmethod
    def title(cls) -> str:
        return cls.__name__.replace("DELM", "-DELM")

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Weighted(schema, self, seed)


class CBWEDELM(WEDELM):
    """CBWE-DELM: WE-DELM with a buffer of past concepts, which it restores instead of training.

    Once its members have settled, nothing is trained while a concept holds. When the error rises
    or no member beats guessing, the members are stored, and those of a matching concept take
    over (Liu et al.).

    >>> from workbench import Experiment
    >>> stream = "Uncertain(Hyperplane(concepts=2, period=30_000))"
    >>> result = Experiment(stream=stream, learners=[CBWEDELM()], rows=120_000).run()
    >>> [result.learners[0].metrics[key] for key in ("members_trained", "concepts_restored")]
    [20, 2]
    """

    capacity: int = param(
        16, "Concepts to store; the least recently used makes way.", ge=1, le=1_000
    )

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Buffered(schema, self, seed)


@dataclass
class _Team:
    members: list[Network] = field(default_factory=list)
    weights: Floats = field(default_factory=lambda: np.empty(0))
    lasting: int = 0  # members trained to last, by CBWE-DELM

    def test(self, rows: Block, classes: int) -> tuple[Floats, Floats]:
        """The vote on each row; and notes: the vote's error, then each member's squared error."""
        votes = np.empty((len(self.members), len(rows), classes))
        for k, member in enumerate(self.members):
            votes[k] = member.predict(rows.test_inputs)
        out, notes = np.empty((len(rows), classes)), np.empty((len(rows), 1 + len(votes)))
        _vote(votes, self.weights / self.weights.sum(), rows.y, out, notes)
        return out, notes

    def reweigh(self, weights: Floats) -> None:
        """Take new weights, and drop the members that have none."""
        self.members = [self.members[k] for k in np.flatnonzero(weights > 0)]
        self.weights = weights[weights > 0]

    def add(self, member: Network, weight: float, size: int) -> None:
        if len(self.members) == size:
            self.reweigh(self.weights * (np.arange(size) != self.weights.argmin()))
        self.members.append(member)
        self.weights = np.append(self.weights, max(weight, LEAST_WEIGHT))


def _merits(rows: Block, notes: Floats) -> Floats:
    """MSE_r - MSE_j for each member j."""
    weights = rows.w / rows.w.sum()
    shares = np.bincount(rows.y, weights)
    return np.sum(shares * (1 - shares) ** 2) - np.einsum("i,ij->j", weights, notes[:, 1:])


class _Weighted(ChunkModel):
    def __init__(self, schema: Schema, spec: WEDELM, seed: int) -> None:
        super().__init__(schema, FIRST_TUPLES)
        self.spec, self.seed = spec, seed
        self.partitions = Partitions(spec.partitions, spec.scheduler)
        self.team = _Team()
        self.trained = 0
        self.first_rows: list[Block] = []
        self.first_tuples = FIRST_TUPLES

    def _test(self, rows: Block) -> tuple[Floats, Floats]:
        return self.team.test(rows, self.schema.n_outputs)

    def _least_rows(self) -> int:
        return REMNANT if self.trained else 1

    def _learn(self, chunk: Block, notes: Floats) -> int:
        size, seen = self.spec.chunk_size, self.first_tuples
        if self.trained:
            self._renew(chunk, notes)
            return size
        chunk = Block.join([*self.first_rows, chunk])
        if seen < size:  # until the first chunk is full, a machine of its rows so far stands in
            self.team = _Team([self._train(chunk)], np.ones(1))
            self.first_rows, self.first_tuples = [chunk], min(2 * seen, size)
            return self.first_tuples - seen
        self.first_rows = []
        self._begin(chunk)
        return size

    def _begin(self, rows: Block) -> None:
        self.team = _Team()
        self._recruit(rows)

    def _renew(self, chunk: Block, notes: Floats) -> None:
        self.team.reweigh(_merits(chunk, notes))
        self._recruit(chunk)

    def _train(self, rows: Block) -> Network:
        seed = derive(self.seed, "member", self.trained)
        layer = HiddenLayer.draw(self.schema, self.spec.hidden, rows.X, seed)
        total = self.partitions.sums(layer, self.schema.n_outputs, rows)
        return Network(layer, solve(total, self.spec.c))

    def _recruit(self, rows: Block) -> None:
        member = self._train(rows)
        rows = rows[-WEIGHING_ROWS:]
        notes = _Team([member], np.ones(1)).test(rows, self.schema.n_outputs)[1]
        self.team.add(member, _merits(rows, notes)[0], self.spec.size)
        self.trained += 1

    def counters(self) -> dict[str, float]:
        return {"members_trained": self.trained}

    def describe(self) -> list[Any]:
        names = tuple(f"Member {k + 1}" for k in range(len(self.team.members)))
        return [TableView("Members", names, ("Weight",), self.team.weights[:, None].copy())]


class _Buffered(_Weighted):
    def __init__(self, schema: Schema, spec: CBWEDELM, seed: int) -> None:
        super().__init__(schema, spec, seed)
        self.buffer: ConceptBuffer[_Team] = ConceptBuffer(schema, spec.capacity)
        self.last_errors: Floats = np.empty(0)  # of the last chunk in which the concept held
        self.gathered: list[Block] = []  # chunks for the next lasting member
        self.useful = False  # some member has beaten guessing on rows that it did not learn

    def _renew(self, chunk: Block, notes: Floats) -> None:
        errors, merits = notes[:, 0], _merits(chunk, notes)
        concept, record = self.buffer.active, Record.of(self.schema, chunk, errors)
        excess = record.excess(concept.usual) if concept.usual else 0.0
        if excess > SIGNIFICANT or (self.useful and merits.max() <= 0 and record.table.max() < 1):
            self.gathered = []
            before = len(self.last_errors)
            change = change_point(np.concatenate([self.last_errors, errors]), before) - before
            if change < 0.75 * len(chunk):  # else too few rows tell: the next chunk will
                self._switch(chunk[change:])
            return

        self.team.reweigh(merits)
        self.useful |= bool(self.team.members)
        self.last_errors = errors
        if excess < -SIGNIFICANT:  # the members were trained amid a slow change
            self.team.lasting, concept.usual = 0, None
        if self._settle(chunk):
            concept.usual = record  # that of the earlier team is out of date
        elif not concept.usual or concept.usual.rows < STEADY_CHUNKS * self.spec.chunk_size:
            concept.usual = record.pooled(concept.usual)

    def _settle(self, chunk: Block) -> bool:
        """Fill the team quickly, then renew it once from more rows. True if a member joined."""
        if len(self.team.members) == self.spec.size:
            if self.team.lasting >= self.spec.size:
                return False
            self.gathered.append(chunk)
            if len(self.gathered) < LASTING_CHUNKS:
                return False
            chunk, self.gathered = Block.join(self.gathered), []
            self.team.lasting += 1
        self._recruit(chunk)
        return True

    def _switch(self, rows: Block) -> None:
        classes = self.schema.n_outputs
        match = self.buffer.match(rows, lambda team: team.test(rows, classes)[1][:, 0])
        if match is None:
            self._begin(rows)
            return
        concept, self.last_errors = match
        if concept is self.buffer.active:  # a false alarm, or members that fail without more errors
            self.useful = False
        self.events += self.buffer.restore(concept, int(rows.ids[-1]))
        self.team = concept.model

    def _begin(self, rows: Block) -> None:
        super()._begin(rows)
        self.useful, self.last_errors = False, np.empty(0)
        self.events += self.buffer.begin(self.team, int(rows.ids[-1]))

    def counters(self) -> dict[str, float]:
        return super().counters() | self.buffer.counters()

    def describe(self) -> list[Any]:
        return [self.buffer.view(), *super().describe()]


@kernel
def _vote(votes: Floats, weights: Floats, y: Ints, out: Floats, notes: Floats) -> None:
    for i in range(len(y)):
        for c in range(out.shape[1]):
            total = 0.0
            for k in range(len(votes)):
                total += weights[k] * votes[k, i, c]
            out[i, c] = total if len(votes) else 1 / out.shape[1]
        notes[i, 0] = favourite(out[i]) != y[i]
        for k in range(len(votes)):
            notes[i, 1 + k] = (1 - votes[k, i, y[i]]) ** 2
