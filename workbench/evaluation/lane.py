"""One learner under evaluation: its model, metrics, detectors and costs."""

from collections import deque
from collections.abc import Callable, Sequence

from workbench.core import clock
from workbench.core.arrays import Array
from workbench.core.block import Block
from workbench.core.errors import explain
from workbench.core.learner import MAX_EVENTS, Event, Learner, Model
from workbench.evaluation.scorer import Scorer
from workbench.evaluation.watcher import Watcher


class Lane:
    model: Model  # set by `restart`

    def __init__(
        self, learner: Learner, scorer: Scorer, watchers: Sequence[Watcher], seed: int
    ) -> None:
        self.learner, self.scorer, self.watchers, self.seed = learner, scorer, watchers, seed
        self.events: deque[Event] = deque(maxlen=MAX_EVENTS)
        self.counters: dict[str, float | None] = {}  # an evaluator's; they override the model's
        self.scored_to = 0  # the row after the last that was scored
        self.seconds = 0.0
        self.error: str | None = None
        self.listener: Callable[[Block, Array], object] | None = None  # sees what is recorded

    def restart(self) -> None:
        """Go on with a model that has learned nothing."""
        self.model = self.learner.build(self.scorer.schema, self.seed)

    def predict(self, block: Block) -> Array:
        return self.scorer.predict(self.model, block)

    def test_then_train(self, block: Block) -> Array:
        return self.scorer.test_then_train(self.model, block)

    def record(self, block: Block, outputs: Array) -> None:
        """Score outputs from `predict` or `test_then_train`. Ids must rise from call to call."""
        ids, errors = self.scorer.add(block, outputs)
        self.scored_to = int(block.ids[-1]) + 1
        with clock.uncounted():  # the experiment's detectors are no part of the learner's cost
            for watcher in self.watchers:
                watcher.add(ids, errors)
            if self.listener:
                self.listener(block, outputs)

    def attempt(self, work: Callable[[Lane], object]) -> None:
        """Do timed work on this lane. If it raises, this lane ends and keeps what it has."""
        start = clock.cpu_seconds()
        try:
            work(self)
            self.events += self.model.take_events()
        except Exception as error:
            self.error = f"{self.learner} failed after row {self.scored_to:,}: {explain(error)}"
        self.seconds += clock.cpu_seconds() - start
