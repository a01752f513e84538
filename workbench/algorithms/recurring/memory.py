"""Any learner, with a memory of the concepts that it has learned."""

import math
import sys
from typing import Any

import numpy as np

from workbench.algorithms.drift.hddm import HDDMA
from workbench.algorithms.ensembles.members import Wrapper, mistakes
from workbench.algorithms.linear.sgd import Perceptron
from workbench.algorithms.recurring.buffer import (
    SIGNIFICANT,
    Concept,
    ConceptBuffer,
    Record,
    change_point,
)
from workbench.algorithms.recurring.history import COPIES, STRIDE, History
from workbench.algorithms.scores import favourite
from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.detector import DRIFT, Detector
from workbench.core.kernel import kernel
from workbench.core.learner import Learner, Model
from workbench.core.schema import Schema
from workbench.core.seeds import derive
from workbench.core.tuples import TupleStarts, first_rows

FADING = 0.995  # of the errors by which the leader is chosen
YOUNG = 8  # trials; until that age a new concept may still turn out to be an old one
NEVER = sys.maxsize
GIVEN, OWN = range(2)  # notes on a row: the errors of the output given, and of the learning model


class ConceptMemory(Wrapper):
    """Stores its model when the concept changes, and takes it up again when the concept returns.

    After an alarm comes a trial, in which the stored models and a new one all predict, and the
    one with the fewest errors since the change gives the output. A stored model that does as well
    as it used to is then restored, and goes on learning. Failing that, the new one stays.

    >>> from workbench import Experiment
    >>> stream = "Hyperplane(concepts=2, period=5000)"
    >>> result = Experiment(stream=stream, learners=[ConceptMemory()], rows=15_000).run()
    >>> [(e.kind, e.detail) for e in result.learners[0].events if e.kind != "stored"]
    [('new concept', '1'), ('new concept', '2'), ('restored', '1')]
    """

    base: Learner = param(Perceptron(learning_rate=0.5), "The learner of each concept.")
    capacity: int = param(
        16, "Concepts to store; the least recently used makes way.", ge=1, le=1_000
    )
    detector: Detector = param(HDDMA(), "What finds the changes.", rare=True)
    trial: int = param(
        1_000, "Rows after an alarm on which the stored models are tried.",
        ge=20, le=(COPIES - 1) * STRIDE, rare=True,
    )  # fmt: skip

    def objection(self, schema: Schema) -> str | None:
        if schema.multi_label:
            return (
                "ConceptMemory predicts one class per row. Use it as the base of BinaryRelevance."
            )
        return super().objection(schema)

    def _build(self, schema: Schema, seed: int) -> Model:
        return _Remembering(schema, self, seed)


class _Remembering(Model):
    def __init__(self, schema: Schema, spec: ConceptMemory, seed: int) -> None:
        super().__init__(schema)
        self.spec, self.seed = spec, seed
        self.buffer: ConceptBuffer[Model] = ConceptBuffer(schema, spec.capacity)
        self.model = spec.base.build(schema, seed)  # the one that learns
        self.rivals: list[Model] = []  # stored ones, which only predict
        self.losses = np.zeros(1)  # the faded errors of the model, then of its rivals
        self.history = History(self.model)
        self.monitor = spec.detector.build()
        self.starts = TupleStarts(schema.uncertain)
        self.alarms = self.alarm_row = 0
        self.age = 0  # rows learned since the last alarm
        self.review_age = NEVER
        self.on_trial = False

    def predict(self, block: Block) -> Floats:
        return [self.model, *self.rivals][self.losses.argmin()].predict(block)

    def test_then_train(self, block: Block) -> Floats:
        out = np.empty((len(block), self.schema.n_outputs))
        taught = np.flatnonzero(block.learnable)
        if len(taught) and not self.buffer.concepts:
            self.events += self.buffer.begin(self.model, int(block.ids[taught[0]]))
        start = 0
        while start < len(block):
            room = min(self.history.room, self.review_age - self.age)
            end = taught[room - 1] + 1 if room <= len(taught) else len(block)
            done, learned = self._advance(block[start:end], taught[:room] - start, out[start:end])
            start, taught = start + done, taught[learned:]
        return out

    def _advance(self, piece: Block, taught: Ints, out: Floats) -> tuple[int, int]:
        """Run a piece up to its first alarm. Returns the rows done, and those of them learned.

        The model runs past the alarm, which does no harm: it is then taken from the history.
        """
        rows = piece if len(taught) == len(piece) else piece[taught]
        notes = self._race(piece, out)
        watched = self.starts.among(rows.ids)
        alarms = np.flatnonzero(self.monitor.watch(notes[watched, GIVEN]) == DRIFT)
        learned = int(watched[alarms[0]]) + 1 if len(alarms) else len(rows)
        self.history.add(rows[:learned], notes[:learned])
        self.age += learned
        if len(alarms):
            self.starts.previous = int(rows.ids[learned - 1])
            self._begin_trial()
        elif self.age == self.review_age:
            self._review()
        if self.history.room <= 0:
            self.history.mark(self.model)
        return int(taught[learned - 1]) + 1 if len(alarms) else len(piece), learned

    def _race(self, piece: Block, out: Floats) -> Floats:
        """Learn the rows, with the leader's outputs in `out`. Returns notes on those that teach."""
        outputs = np.empty((1 + len(self.rivals), *out.shape))
        outputs[0] = self.model.test_then_train(piece)
        self.model.events.clear()
        for k, rival in enumerate(self.rivals, 1):
            outputs[k] = rival.predict(piece)
        notes = np.empty((len(piece), 2))
        return notes[: _follow_leader(outputs, piece.y, piece.w, self.losses, out, notes)]

    def _begin_trial(self) -> None:
        rows, notes = self.history.read()
        change = change_point(notes[:, GIVEN], len(rows) - self.age)
        self.model = self.history.rewind(change)
        held = self.age - (len(rows) - change)  # rows between the last alarm and this change
        if not self.on_trial:
            self._note(rows[:change], notes[:change, OWN])
        elif held >= self.spec.trial // 4:
            self._end_trial(rows[:change], notes[:change, OWN], held)

        self.alarms += 1
        self.alarm_row, self.age, self.review_age = int(rows.ids[-1]), 0, self.spec.trial
        self.on_trial = True
        self.monitor = self.spec.detector.build()
        self.model = self.spec.base.build(self.schema, derive(self.seed, "concept", self.alarms))
        self.history = History(self.model)
        self.rivals = [concept.model for concept in reversed(self.buffer.concepts)]
        self.losses = np.zeros(1 + len(self.rivals))
        since = rows[change:]
        self.history.add(since, self._race(since, np.empty((len(since), self.schema.n_outputs))))

    def _note(self, rows: Block, errors: Floats) -> None:
        """Bring the active concept up to date with the model and its latest errors."""
        concept = self.buffer.active
        concept.model = self.model
        if latest := min(len(rows) // 2, 2 * self.spec.trial):
            record = Record.of(self.schema, rows[-latest:], errors[-latest:])
            concept.usual = record.pooled(concept.usual, self.spec.trial)

    def _review(self) -> None:
        """End the trial or, at twice the age each time, look again at a new concept."""
        rows, notes = self.history.read()
        errors, trial = notes[:, OWN], self.spec.trial
        self.review_age *= 2
        if self.on_trial:
            self._end_trial(rows, errors, trial)
        elif self.age <= YOUNG * trial:
            # A slow change looks like no stored concept until it is over.
            rows, errors = rows[-trial:], errors[-trial:]
            if concept := self._match(rows, errors, -1.0, but=self.buffer.active):
                self.buffer.active.usual = None  # so that it is not stored
                self._restore(concept, rows, int(rows.ids[-1]))
        # The leader stands in until the new model has caught up with it.
        leader = int(self.losses.argmin())
        self.rivals = self.rivals[leader - 1 : leader] if leader else []
        self.losses = self.losses[[0, leader] if leader else [0]]

    def _end_trial(self, rows: Block, errors: Floats, tried: int) -> None:
        """Judge by the rows after the alarm: those before it were chosen for their errors."""
        self.on_trial = False
        if concept := self._match(rows[-tried:], errors[-tried:], SIGNIFICANT):
            self._restore(concept, rows, self.alarm_row)
        else:
            self.events += self.buffer.begin(self.model, self.alarm_row)
            self._note(rows, errors)

    def _match(
        self, rows: Block, own: Floats, allowance: float, but: Concept[Model] | None = None
    ) -> Concept[Model] | None:
        """The stored concept that fits, unless the model beats it by so many standard errors."""
        found = self.buffer.match(rows, lambda model: mistakes(model.predict(rows), rows.y)[1], but)
        if found is None:
            return None
        concept, errors = found
        # Row by row, over the second half, by when the model has learned something.
        gaps = (errors - own)[len(rows) // 2 :]
        gaps = gaps[first_rows(rows.ids[-len(gaps) :])] if self.schema.uncertain else gaps
        if concept is self.buffer.active:  # it raised the alarm, and may well be going stale
            allowance = 0.0
        return concept if gaps.sum() <= allowance * math.sqrt(np.abs(gaps).sum()) else None

    def _restore(self, concept: Concept[Model], rows: Block, row: int) -> None:
        self.events += self.buffer.restore(concept, row)
        self.model = concept.model
        self.model.learn(rows)
        self.history = History(self.model)
        self.rivals, self.losses, self.review_age = [], np.zeros(1), NEVER

    def counters(self) -> dict[str, float]:
        return self.buffer.counters()

    def describe(self) -> list[Any]:
        return [self.buffer.view(), *self.model.describe()]


@kernel
def _follow_leader(
    outputs: Floats, y: Ints, w: Floats, losses: Floats, out: Floats, notes: Floats
) -> int:
    """Give each row the output of the model with the least loss before it."""
    leader = taught = 0
    for i in range(len(y)):
        for k in range(len(losses)):
            leader = k if k == 0 or losses[k] < losses[leader] else leader
        for c in range(out.shape[1]):
            out[i, c] = outputs[leader, i, c]
        if y[i] >= 0 and w[i] > 0:
            for k in range(len(losses)):
                wrong = favourite(outputs[k, i]) != y[i]
                losses[k] = FADING * losses[k] + wrong
                if k == 0:
                    notes[taught, OWN] = wrong
                if k == leader:
                    notes[taught, GIVEN] = wrong
            taught += 1
    return taught
