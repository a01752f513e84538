"""A stream put together from concepts along a timeline."""

from contextlib import ExitStack
from itertools import zip_longest
from typing import Any, ClassVar, Self

from pydantic import field_validator, model_validator

from workbench.core.component import Component, param
from workbench.core.errors import ParameterError
from workbench.core.schema import Feature, Schema
from workbench.core.seeds import retake
from workbench.core.stream import Reader, Stream
from workbench.streams.drift.timeline import MAX_ROWS, Timeline, TimelineReader, concept_name
from workbench.streams.generators.base import Generator
from workbench.streams.generators.rules import SEA

MAX_SEGMENTS = 200


class Segment(Component):
    """A stretch of a DriftStream's timeline, filled by one concept.

    A generator gives its first concept throughout: the timeline alone decides when things change.
    """

    kind: ClassVar[str] = "segment"
    positional: ClassVar[tuple[str, ...]] = ("stream", "length")

    stream: Stream = param(SEA(), "The concept: a generator, a file or any other stream.")
    length: int = param(25_000, "Its rows, those of the transition included.", ge=1, le=MAX_ROWS)
    width: int = param(0, "Rows over which it takes over; 0 is abrupt.", ge=0, le=MAX_ROWS)

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.width > self.length:
            raise ParameterError(f"width must be at most the length, {self.length:,}.", "width")
        if self.stream.changed().get("concepts", 1) != 1:
            raise ParameterError("it holds one concept. Add a segment for each other.", "stream")
        return self

    def open(self, seed: int) -> Reader:
        if isinstance(self.stream, Generator):
            return self.stream.open_concept(seed, 0)
        return self.stream.open(seed)


class DriftStream(Stream):
    """A timeline of concepts that you choose, with abrupt or gradual changes, which may recur.

    Segments with equal streams are one concept, which goes on where it left off.

    >>> a, b = Segment("SEA", 1000), Segment("SEA(function=3)", 500, width=100)
    >>> DriftStream([a, b, a]).open().drifts(2500)
    [Drift(start=1000, end=1100, concept='B'), Drift(start=1500, end=1500, concept='A')]
    """

    positional: ClassVar[tuple[str, ...]] = ("segments",)

    segments: tuple[Segment, ...] = param(
        (
            Segment(stream=SEA(function=3), length=30_000),
            Segment(stream=SEA(function=4), length=30_000),
            Segment(stream=SEA(function=3), length=40_000, width=8_000),
        ),
        "The stretches of the timeline, in order.",
        editor="timeline",
        min_length=1,
        max_length=MAX_SEGMENTS,
    )
    repeat: int | None = param(
        1, "How many times the timeline is played; None for ever.", ge=1, le=10**6
    )

    @field_validator("segments", mode="before")
    @classmethod
    def _bare_streams(cls, segments: Any) -> Any:
        """A stream stands for a segment of the default length."""
        if not isinstance(segments, tuple):
            return segments
        return tuple(Segment(stream=one) if isinstance(one, Stream) else one for one in segments)

    def timeline(self) -> Timeline:
        streams = list(dict.fromkeys(segment.stream for segment in self.segments))
        return Timeline(
            lengths=tuple(segment.length for segment in self.segments),
            widths=tuple(segment.width for segment in self.segments),
            concepts=tuple(streams.index(segment.stream) for segment in self.segments),
            laps=self.repeat,
        )

    def open(self, seed: int = 1) -> Reader:
        timeline = self.timeline()
        readers: dict[int, Reader] = {}
        with ExitStack() as opened:
            for number, segment in enumerate(self.segments, 1):
                concept = timeline.concepts[number - 1]
                if concept in readers:
                    continue
                # A retake, so that two streams that differ only in noise do not repeat their rows.
                reader = opened.enter_context(segment.open(retake(seed, concept)))
                readers[concept] = reader
                name = f"segment {number} (concept {concept_name(concept)})"
                if difference := _difference(readers[0].schema, reader.schema):
                    raise ParameterError(
                        f"DriftStream: {name} does not fit segment 1: {difference}. "
                        "All segments need the same features and classes.",
                        "segments",
                    )
                if own := reader.drifts(timeline.most_rows(concept)):
                    raise ParameterError(
                        f"DriftStream: {name} drifts by itself, at its row {own[0].start:,}. "
                        "Give it one concept (such as concepts=1), or shorten it.",
                        "segments",
                    )
            opened.pop_all()
        return TimelineReader(readers[0].schema, timeline, readers, seed)


def _difference(first: Schema, other: Schema) -> str | None:
    """The first way in which the other schema differs, in words."""
    for kind in ("multi_label", "sparse", "uncertain"):
        if getattr(first, kind) != getattr(other, kind):
            return f"only one of them is {kind.replace('_', '-')}"
    if first.n_features != other.n_features:
        return f"it has {other.n_features:,} features, not {first.n_features:,}"
    for number, (ours, theirs) in enumerate(zip(first.features, other.features, strict=True), 1):
        if ours != theirs:
            return f"its feature {number} is {_in_words(theirs)}, not {_in_words(ours)}"
    noun = "label" if first.multi_label else "class"
    targets = zip_longest(first.labels or first.classes, other.labels or other.classes)
    for number, (our_name, their_name) in enumerate(targets, 1):
        if None in (our_name, their_name):
            return f"its {noun} count is {other.n_outputs:,}, not {first.n_outputs:,}"
        if our_name != their_name:
            return f"its {noun} {number} is {their_name!r}, not {our_name!r}"
    return None


def _in_words(feature: Feature) -> str:
    values = ", ".join(feature.values[:8]) + (", ..." if len(feature.values) > 8 else "")
    return f"{feature.name!r} ({values or 'numeric'})"
