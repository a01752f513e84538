"""The timeline's field: its picture, its buttons, and the form of the selected segment."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from workbench.core.component import Component
from workbench.core.errors import ParameterError
from workbench.core.parameters import Parameter, parameters
from workbench.core.stream import Stream
from workbench.streams.drift.drift_stream import MAX_SEGMENTS, DriftStream, Segment
from workbench.streams.drift.timeline import concept_name
from workbench.streams.generators.base import Generator
from workbench.ui.forms.editors import ComponentEditor
from workbench.ui.forms.fields import Field, Fits
from workbench.ui.forms.form import Form
from workbench.ui.timeline.chart import TimelineChart
from workbench.ui.timeline.draft import Draft
from workbench.ui.widgets import column, label, row, tool_button

_OWN_DRIFT = ("concepts", "period", "width")  # what the timeline decides instead of a generator


class _ConceptEditor(ComponentEditor):
    def parameters_of(self, cls: type[Component]) -> list[str]:
        hidden = _OWN_DRIFT if issubclass(cls, Generator) else ()
        return [name for name in parameters(cls) if name not in hidden]


class TimelineField(Field):
    wide = True

    def __init__(self, parameter: Parameter, fits: Fits) -> None:
        super().__init__(parameter, fits)
        self.draft = Draft(parameter.default)
        self.chart = TimelineChart(self.draft)
        self.add = self._button(Draft.add, "+ Add", "", "Add a segment with a new concept")
        self.repeat = self._button(Draft.repeat, "Recur", "", "Repeat this segment at the end")
        self.earlier = self._button(
            lambda d: d.move_to(d.selected - 1), "", "chevron-left", "Move earlier"
        )
        self.later = self._button(
            lambda d: d.move_to(d.selected + 1), "", "chevron-right", "Move later"
        )
        self.remove = self._button(Draft.remove, "", "close", "Remove this segment")
        self.place, self.sharing = label(role="heading"), label(role="muted", wrap=True)
        self.extent = Form(Segment, only=("length", "width"))
        self.concept = _ConceptEditor(Stream, lambda stream: not isinstance(stream, DriftStream))
        buttons = row(self.add, self.repeat, None, self.earlier, self.later, self.remove, gap=0)
        column(
            self.chart, buttons, self.place, self.extent, self.sharing, self.concept, on=self, gap=4
        )
        self.chart.selected.connect(self._refill)
        self.chart.edited.connect(self._refill)
        self.extent.changed.connect(self._typed)
        self.concept.changed.connect(self._typed)

    def _button(self, edit: Callable[[Draft], None], text: str, picture: str, help: str) -> Any:
        def clicked() -> None:
            edit(self.draft)
            self._refill()

        return tool_button(clicked, text, picture, help, role="link" if text else "")

    def value(self) -> tuple[Segment, ...]:
        self.extent.value()  # these raise, and flag, what could not be taken into the draft
        self.concept.value()
        return self.draft.segments()

    def set_value(self, value: Any) -> None:
        self.draft = Draft(value)
        self._fill()

    def _typed(self) -> None:
        with suppress(ParameterError):
            extent = self.extent.value()
            self.draft.current.length, self.draft.current.width = extent.length, extent.width
        with suppress(ParameterError):
            self.draft.set_stream(self.concept.value())
        self._describe()
        self.changed.emit()

    def _refill(self) -> None:
        self._fill()
        self.changed.emit()  # a mere selection too, as it drops a value that was refused

    def _fill(self) -> None:
        current = self.draft.current
        self.extent.set_values({"length": current.length, "width": current.width})
        self.concept.set_value(self.draft.streams[current.concept])
        self._describe()

    def _describe(self) -> None:
        draft = self.draft
        self.chart.show_draft(draft)
        count, timeline = len(draft.stretches), self.chart.timeline
        self.place.setText(f"Segment {draft.selected + 1} of {count}")
        shared = sum(stretch.concept == draft.current.concept for stretch in draft.stretches)
        name = concept_name(timeline.concept(draft.selected))
        self.sharing.setText(f"Concept {name}" + (f", in {shared} segments" if shared > 1 else ""))
        self.earlier.setEnabled(draft.selected > 0)
        self.later.setEnabled(draft.selected < count - 1)
        self.remove.setEnabled(count > 1)
        for button in (self.add, self.repeat):
            button.setEnabled(count < MAX_SEGMENTS)
