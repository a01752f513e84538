"""A timeline being edited. It knows nothing of Qt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from workbench.core.stream import Stream
from workbench.streams.drift.drift_stream import DriftStream, Segment
from workbench.streams.drift.timeline import MAX_ROWS, Timeline
from workbench.streams.generators.base import Generator


@dataclass
class Stretch:
    concept: int  # a place in `Draft.streams`, so that concepts stay apart while equal in passing
    length: int
    width: int


class Draft:
    """Segments, of which one is selected. Those of one concept share its stream."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self.streams = list(dict.fromkeys(segment.stream for segment in segments))
        self.stretches = [
            Stretch(self.streams.index(s.stream), s.length, s.width) for s in segments
        ]
        self.selected = 0

    @property
    def current(self) -> Stretch:
        return self.stretches[self.selected]

    def segments(self) -> tuple[Segment, ...]:
        return tuple(
            Segment(stream=self.streams[s.concept], length=s.length, width=s.width)
            for s in self.stretches
        )

    def timeline(self) -> Timeline:
        return DriftStream(segments=self.segments()).timeline()

    def add(self) -> None:
        """A segment at the end, with a concept of the same family that is not yet in use."""
        last = self.stretches[-1]
        stream, used = self.streams[last.concept], [self.streams[s.concept] for s in self.stretches]
        if isinstance(stream, Generator):
            later = [stream.following(steps) for steps in range(1, len(used) + 1)]
            stream = next((one for one in later if one not in used), later[0])
        if isinstance(stream, Generator) and stream in used and stream != used[-1]:
            concept = self.stretches[used.index(stream)].concept  # the family has run out
        else:
            concept = len(self.streams)
            self.streams.append(stream)
        self._append(replace(last, concept=concept))

    def repeat(self) -> None:
        self._append(replace(self.current))

    def _append(self, stretch: Stretch) -> None:
        self.stretches.append(stretch)
        self.selected = len(self.stretches) - 1

    def remove(self) -> None:
        del self.stretches[self.selected]
        self.selected = min(self.selected, len(self.stretches) - 1)

    def move_to(self, place: int) -> None:
        self.stretches.insert(place, self.stretches.pop(self.selected))
        self.selected = place

    def move_start(self, row: int) -> None:
        """Move the selected segment's start, at the cost of the segment before it."""
        before, current = self.stretches[self.selected - 1 : self.selected + 1]
        both = before.length + current.length
        offset = row - sum(s.length for s in self.stretches[: self.selected - 1])
        before.length = min(max(offset, 1, both - MAX_ROWS), both - 1, MAX_ROWS)
        current.length = both - before.length
        for stretch in (before, current):
            stretch.width = min(stretch.width, stretch.length)

    def set_stream(self, stream: Stream) -> None:
        """Change the selected concept. A change of generator takes its relatives along."""
        concept = self.current.concept
        old, self.streams[concept] = self.streams[concept], stream
        if not (isinstance(stream, Generator) and isinstance(old, Generator)):
            return
        in_use = list(dict.fromkeys(stretch.concept for stretch in self.stretches))
        relatives = [c for c in in_use if c != concept and type(self.streams[c]) is type(old)]
        if type(stream) is not type(old):
            for steps, relative in enumerate(relatives, 1):
                self.streams[relative] = stream.following(steps)
