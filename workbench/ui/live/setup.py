"""The Setup column: the experiment as forms."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame, QWidget

from workbench.core.component import Component
from workbench.core.detector import Detector
from workbench.core.errors import ParameterError
from workbench.core.learner import Learner
from workbench.core.schema import Schema
from workbench.core.spec import parse
from workbench.core.stream import ENDLESS_ROWS, Stream
from workbench.evaluation.evaluator import Evaluator
from workbench.experiments.experiment import Experiment
from workbench.ui.background import Background
from workbench.ui.forms.editors import ComponentEditor, ListEditor
from workbench.ui.forms.fields import TextField
from workbench.ui.forms.form import Form
from workbench.ui.numbers import rounded
from workbench.ui.widgets import column, label, say, scrolled

# What takes over when the stream changes kind and no chosen learner fits; by "multi-label".
_FIRST_LEARNER = {False: "HoeffdingTree", True: "ClassifierChain"}


class Setup(QFrame):
    changed = Signal()
    probed = Signal()  # the stream has been opened anew: `schema` is up to date, or None

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.schema: Schema | None = None
        self.stream = ComponentEditor(Stream)
        self.facts = label(role="muted", wrap=True)
        self.learners = ListEditor(Learner, self._fits, coloured=True)
        self.detectors = ListEditor(Detector)
        self.evaluator = ComponentEditor(Evaluator, self._fits, folded=True)
        self.numbers = Form(Experiment, only=("rows", "seed", "tolerance"))
        self._probed: Stream | None = None
        self._set_aside: dict[bool, tuple[Learner, ...]] = {}
        self._was_multi_label = False
        self._background = Background(self)
        self._settle = QTimer(self, singleShot=True, interval=150)
        self._settle.timeout.connect(self._probe)
        content = QWidget()
        sections = column(on=content, margin=10, gap=4)
        for title, *parts in (
            ("Stream", self.stream, self.facts),
            ("Learners", self.learners),
            ("Drift detectors", self.detectors),
            ("Evaluator", self.evaluator, self.numbers),
        ):
            sections.addLayout(column(label(str(title), "heading"), *parts, gap=5))
            sections.addSpacing(6)
        for editor in (self.stream, self.learners, self.detectors, self.evaluator, self.numbers):
            editor.changed.connect(self._edited)
        sections.addStretch(1)
        self.area = scrolled(content)
        column(self.area, on=self, margin=1)

    @property
    def colours(self) -> list[int]:
        return [item.colour or 0 for item in self.learners.items]

    @property
    def probing(self) -> bool:
        return self._settle.isActive() or self._background.busy

    def experiment(self) -> Experiment:
        """The experiment as set up. Raises the first fault, having flagged them all."""
        faults: list[ParameterError] = []

        def read(value: Callable[[], Any]) -> Any:
            try:
                return value()
            except ParameterError as fault:
                faults.append(fault)

        stream, learners = read(self.stream.value), read(self.learners.value)
        detectors, evaluator = read(self.detectors.value), read(self.evaluator.value)
        if learners == ():
            faults.append(ParameterError("Add a learner."))
        if faults:
            raise faults[0]
        detector = detectors[0] if len(detectors) == 1 else detectors or None
        values = {"stream": stream, "learners": learners, "evaluator": evaluator}
        return self.numbers.value(**values, detector=detector)

    def set_experiment(self, experiment: Experiment) -> None:
        self.learners.set_value(experiment.learners)
        self.detectors.set_value(experiment.detectors)
        self.evaluator.set_value(experiment.evaluator)
        self.numbers.set_values(experiment.changed())
        self.set_stream(experiment.stream)

    def set_stream(self, stream: Stream) -> None:
        self.stream.set_value(stream)
        self._probed = None  # the file may have changed since it was last opened
        self._probe()
        self._edited()

    def _fits(self, component: Component) -> bool:
        return self.schema is None or component.objection(self.schema) is None

    def _edited(self) -> None:
        self._settle.start()
        self._check()
        self.changed.emit()

    def _check(self) -> None:
        with suppress(ParameterError):
            self.experiment()
        for editor in (*self.learners.items, self.evaluator):
            with suppress(ParameterError):
                editor.object_to(editor.value().objection(self.schema) if self.schema else None)
        with suppress(ParameterError):
            evaluator: Any = self.evaluator.value()
            if leak := evaluator.leak(self.stream.value()):
                self.evaluator.object_to(leak)

    def _probe(self) -> None:
        try:
            stream = self.stream.value()
        except ParameterError:
            stream = None
        if stream != self._probed or stream is None:
            self._probed, self.schema = stream, None
            self.stream.object_to(None)
            say(self.facts, "Opening…" if stream else "")
            if stream:
                self._background.submit(lambda: _look_at(stream), self._learn_of, self._refuse)
            else:
                self._background.cancel()

    def _learn_of(self, found: tuple[Schema, int | None]) -> None:
        self.schema, rows = found
        say(self.facts, _facts(*found))
        field = self.numbers.fields["rows"]
        if isinstance(field, TextField):
            field.entry.setPlaceholderText(f"{ENDLESS_ROWS:,}" if rows is None else "all")
        self._swap_learners(self.schema.multi_label)
        self._check()
        self.probed.emit()

    def _refuse(self, message: str) -> None:
        say(self.facts, "")
        self.stream.object_to(message)
        self.probed.emit()

    def _swap_learners(self, multi_label: bool) -> None:
        """Put learners aside while the stream is of the other kind, and bring them back after."""
        with suppress(ParameterError):
            learners = self.learners.value()
            if learners and not any(map(self._fits, learners)):
                others = self._set_aside.get(multi_label) or (parse(_FIRST_LEARNER[multi_label]),)
                if any(map(self._fits, others)) and multi_label != self._was_multi_label:
                    self._set_aside[not multi_label] = learners
                    self.learners.set_value(others)
                    self.changed.emit()
        self._was_multi_label = multi_label


def _look_at(stream: Stream) -> tuple[Schema, int | None]:
    with stream.open() as reader:
        return reader.schema, reader.expected_rows()


def _facts(schema: Schema, rows: int | None) -> str:
    outputs = f"{schema.n_outputs:,} {'labels' if schema.multi_label else 'classes'}"
    words = [f"{schema.n_features:,} features", outputs]
    words += [] if rows is None else ["about " * (rows > 100) + f"{rounded(rows)} rows"]
    return ", ".join(words + ["sparse"] * schema.sparse + ["uncertain"] * schema.uncertain)
