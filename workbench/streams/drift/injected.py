"""Plants a known drift in any stream, so that detectors can be scored on real data."""

from abc import abstractmethod
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from workbench.core.arrays import Bools, Floats, Ints
from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.errors import DataError, ParameterError
from workbench.core.moments import MOMENTS, add_moments, deviations
from workbench.core.schema import Schema
from workbench.core.seeds import generator
from workbench.core.stream import Drift, Reader, Relay, Stream
from workbench.streams.choosing import HOW, Choice, chosen
from workbench.streams.drift.timeline import MAX_ROWS, Timeline, share_of_new
from workbench.streams.generators.base import check_width
from workbench.streams.generators.rules import SEA


class InjectedDrift(Stream):
    """A file or any other stream with a planted drift: swapped labels, or moved features.

    Its true drifts are known, so alarms can be scored on real data.

    >>> InjectedDrift("SEA", start=500, width=100).open().drifts(10_000)
    [Drift(start=500, end=600, concept='B')]
    """

    positional: ClassVar[tuple[str, ...]] = ("stream",)

    stream: Stream = param(SEA(), "Where the rows come from.")
    change: Literal["swap labels", "permute features", "shift features"] = param(
        "swap labels", "What happens to the rows."
    )
    start: int = param(10_000, "The row at which the change begins.", ge=1, le=MAX_ROWS)
    width: int = param(0, "Rows that the change takes; 0 is abrupt.", ge=0, le=MAX_ROWS)
    period: int | None = param(
        None, "Undo and redo the change every so many rows. By default it stays.", ge=1, le=MAX_ROWS
    )
    among: Choice | None = param(
        None, f"The classes or features to change: {HOW}. By default all.", editor="text"
    )
    shift: float = param(1.0, "How far features shift, in standard deviations.", ge=-1e6, le=1e6)

    @model_validator(mode="after")
    def _change_fits(self) -> Self:
        check_width(self.width, self.period or MAX_ROWS)
        return self

    def open(self, seed: int = 1) -> Reader:
        source = self.stream.open(seed)
        try:
            if self.change == "swap labels":
                return _Swapped(self, source, seed)
            return (_Shifted if self.change == "shift features" else _Permuted)(self, source, seed)
        except BaseException:
            source.close()
            raise


def _refusal(reason: str) -> ParameterError:
    return ParameterError(f"InjectedDrift: {reason}", "among")


class _Injecting(Relay):
    def __init__(self, spec: InjectedDrift, source: Reader, seed: int) -> None:
        super().__init__(source)
        self.spec = spec
        self.random = generator(seed, "injected", spec.change, spec.start)
        # One period of the unchanged rows comes first on this timeline, and ends at `start`.
        self.period = spec.period or 2**61
        self.timeline = Timeline.cycle(2, self.period, spec.width)
        self.prepare(source.schema)

    @abstractmethod
    def prepare(self, schema: Schema) -> None: ...

    @abstractmethod
    def alter(self, block: Block, changed: Bools) -> Block: ...

    def _among(self, names: tuple[str, ...], default: Bools, noun: str = "features") -> Ints:
        if self.spec.among is None:
            return np.flatnonzero(default)
        return np.array(chosen(self.spec.among, names, "InjectedDrift", "among", noun), np.int64)

    def _read(self, rows: int) -> Block | None:
        block = self.source.read(rows)
        if block is None:
            if self.position <= self.spec.start:
                raise DataError(
                    f"InjectedDrift: the stream ended after {self.position:,} rows, before the "
                    f"change at row {self.spec.start:,}. Lower start."
                )
            return None
        since = np.arange(self.position, self.source.position) - self.spec.start
        turn, offset = np.divmod(since, self.period)
        arrived = offset >= self.spec.width
        if self.spec.width:
            progress = np.minimum(offset / self.spec.width, 1)
            arrived = self.random.random(len(since)) < share_of_new(progress)
        changed = (since >= 0) & (arrived == (turn & 1 == 0))
        return self.alter(block, changed[block.ids - self.position])

    def drifts(self, rows: int) -> list[Drift]:
        by = self.spec.start - self.period
        own = [Drift(d.start + by, d.end + by, d.concept) for d in self.timeline.drifts(rows - by)]
        if inner := self.source.drifts(rows):
            planted = {d.start: Drift(d.start, d.end, "planted") for d in own}
            return sorted((planted | {d.start: d for d in inner}).values(), key=lambda d: d.start)
        return own

    def truth(self, X: Floats) -> None:
        """The source's concept does not hold for the changed rows."""


class _Swapped(_Injecting):
    """Each chosen class becomes the next, and the last the first. So do a row's labels."""

    def prepare(self, schema: Schema) -> None:
        names, noun = (schema.labels, "labels") if schema.labels else (schema.classes, "classes")
        among = self._among(names, np.ones(len(names), np.bool_), noun)
        if len(among) < 2:
            raise _refusal("it takes two classes or labels to swap them.")
        self.next = np.append(np.arange(schema.n_outputs), -1)  # unlabelled stays so
        self.next[among] = np.roll(among, -1)

    def alter(self, block: Block, changed: Bools) -> Block:
        if block.y.ndim == 1:
            return block.with_targets(np.where(changed, self.next[block.y], block.y))
        moved = block.y.take(np.argsort(self.next[:-1]), axis=1)
        return block.with_targets(np.where(changed[:, None], moved, block.y))


class _Permuted(_Injecting):
    """Each chosen feature moves to the place of another that has as many values."""

    def prepare(self, schema: Schema) -> None:
        names, sizes = tuple(feature.name for feature in schema.features), schema.cardinalities
        among = self._among(names, sizes >= 0)
        self.origin = np.arange(schema.n_features)
        for size in np.unique(sizes[among]):
            ring = self.random.permutation(among[sizes[among] == size])
            self.origin[ring] = np.roll(ring, 1)
        stuck = among[self.origin[among] == among]
        if len(stuck) == len(among) or (len(stuck) and self.spec.among is not None):
            raise _refusal(
                "a feature can change places only with another of its kind: "
                "choose two numeric features, or two with as many values."
            )

    def alter(self, block: Block, changed: Bools) -> Block:
        if block.sparse:
            X = block.X.copy()
            cells = np.repeat(changed, np.diff(X.indptr))
            X.indices[cells] = np.argsort(self.origin)[X.indices[cells]]
            X.has_sorted_indices = False
            X.sort_indices()
            return block.with_inputs(X)
        return block.with_inputs(np.where(changed[:, None], block.X.take(self.origin, 1), block.X))


class _Shifted(_Injecting):
    """Adds a multiple of each chosen feature's deviation over the rows before the change."""

    def prepare(self, schema: Schema) -> None:
        if schema.sparse:
            raise _refusal("shifting would fill sparse rows. Permute the features instead.")
        numeric = schema.cardinalities == 0
        among = self._among(tuple(feature.name for feature in schema.features), numeric)
        if not len(among) or not numeric[among].all():
            raise _refusal("only numeric features can shift. Choose some, or permute features.")
        self.steps = np.zeros(schema.n_features)
        self.steps[among] = self.spec.shift
        self.moments = np.zeros((MOMENTS, schema.n_features))

    def alter(self, block: Block, changed: Bools) -> Block:
        if early := int(block.ids.searchsorted(self.spec.start)):
            add_moments(self.moments, block.X[:early])
        deviation = deviations(self.moments)
        steps = self.steps * np.where(deviation > 0, deviation, 1)
        return block.with_inputs(block.X + changed[:, None] * steps)
