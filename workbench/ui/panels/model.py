"""What a model says about itself, drawn from its plain views."""

from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from workbench.core.schema import Schema
from workbench.core.views import DensityView, TableView, TreeView, WeightsView
from workbench.ui.background import Background
from workbench.ui.live.session import Session
from workbench.ui.numbers import ends
from workbench.ui.panels.base import NOT_KEPT, Moment, Panel
from workbench.ui.plots.bars import Bars
from workbench.ui.plots.distributions import Distributions, class_entries, shown_classes
from workbench.ui.plots.heat import HeatMap
from workbench.ui.plots.legend import Legend
from workbench.ui.plots.tree import TreeFigure
from workbench.ui.theme import theme
from workbench.ui.widgets import chooser, column, label, offer, say, scrolled

_WEIGHTS, _MEMBERS, _VALUES = 22, 100, 10


class ModelPanel(Panel):
    title, order = "Model", 40

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.views: list[Any] = []
        self._asked: tuple[object, ...] = ()
        self._background = Background(self, deliver_stale=True)
        self.part, self.feature = chooser("Part of the model"), chooser("Feature")
        for box in (self.part, self.feature):
            box.activated.connect(self._draw)
        self.note, self.legend = label(role="muted", wrap=True), Legend()
        self.tree, self.bars = TreeFigure(), Bars()
        self.heat, self.curves = HeatMap(), Distributions()
        self._figures = (self.feature, self.legend, self.tree, self.bars, self.heat, self.curves)
        content = QWidget()
        column(*self._figures, None, on=content)
        column(self.part, self.note, scrolled(content), on=self).setStretch(2, 1)

    def display(self, moment: Moment) -> None:
        model, self._schema = moment.model, moment.schema
        if model is None:
            self._asked = ()
            self._background.cancel()
            self._refuse(
                "This model cannot be copied to look into." if moment.snapshot else NOT_KEPT
            )
        elif (model, theme()) != self._asked:
            self._asked, schema = (model, theme()), moment.schema
            self._background.submit(model.describe, lambda x: self._take(schema, x), self._refuse)

    def _refuse(self, reason: str) -> None:
        self.views = []
        self._show_only()
        self.part.hide()
        say(self.note, reason)

    def _take(self, schema: Schema, views: list[Any]) -> None:
        self._schema, self.views = schema, views
        if self.part.count() < 2:  # the only part was no choice, and should not be kept as one
            self.part.clear()
        offer(self.part, [view.title for view in views])
        self.part.setHidden(len(views) < 2)
        self._draw()

    def _show_only(self, *figures: QWidget) -> None:
        for figure in self._figures:
            figure.setVisible(figure in figures)

    def _draw(self) -> None:
        match self.views[self.part.currentIndex()] if self.views else None:
            case TreeView() as tree:
                self._draw_tree(tree, tree.schema or self._schema)
            case DensityView() as densities:
                self._draw_densities(densities, densities.schema or self._schema)
            case WeightsView() as weights:
                self._draw_weights(weights)
            case TableView() as table:
                self.bars.display(table.rows[:_MEMBERS], table.columns, table.values[:_MEMBERS])
                self._show_only(self.bars)
                say(self.note, self._some(table.title, _MEMBERS, len(table.rows), "first"))
            case _:
                self._refuse("This model has nothing to show yet.")

    def _draw_tree(self, tree: TreeView, schema: Schema) -> None:
        self.tree.display(tree, schema)
        classes = shown_classes(tree.counts.sum(axis=0))
        self.legend.set_entries(class_entries(schema.labels or schema.classes, classes))
        self._show_only(self.legend, self.tree)
        nodes, leaves = len(tree.parent), int((tree.feature < 0).sum())
        size = f"{nodes:,} nodes, {leaves:,} of them leaves." if nodes > 1 else "One leaf so far."
        say(self.note, size + " Click a line to look under it." * (nodes > len(self.tree.listed)))

    def _draw_densities(self, view: DensityView, schema: Schema) -> None:
        offer(self.feature, [feature.name for feature in schema.features[: view.mean.shape[1]]])
        j, classes = self.feature.currentIndex(), shown_classes(view.prior)
        prior = view.prior[:, None] / (view.prior.sum() or 1)
        if j in view.frequencies:
            counts = view.frequencies[j]
            shares = counts / counts.sum(axis=1, keepdims=True).clip(1e-12)
            heights, ticks = shares[:, :_VALUES], list(schema.features[j].values[:_VALUES])
        else:
            mean, deviation = (np.nan_to_num(x[:, j : j + 1]) for x in (view.mean, view.deviation))
            low, high = (mean - 3 * deviation)[classes], (mean + 3 * deviation)[classes]
            x = np.linspace(low.min(), high.max(), 120) if classes else np.linspace(0, 1, 120)
            deviation = np.maximum(deviation, x[1] - x[0] or 1)
            heights = np.exp(-0.5 * ((x - mean) / deviation) ** 2) / deviation
            ticks = ends(x[0], x[-1])
        self.curves.display({"": heights * prior}, classes, ticks, j in view.frequencies)
        self.curves.setMinimumHeight(12 * self.curves.line)
        names = [f"{name}: {p:.0%}" for name, p in zip(schema.classes, prior[:, 0], strict=True)]
        self.legend.set_entries(class_entries(names, classes))
        self._show_only(self.feature, self.legend, self.curves)
        say(self.note, "Each class's distribution, scaled by its share of the rows.")

    def _draw_weights(self, view: WeightsView) -> None:
        largest = np.abs(np.nan_to_num(view.values)).max(axis=0, initial=0)
        shown = np.sort(np.argsort(-largest, kind="stable")[:_WEIGHTS])
        names, values = [view.columns[j] for j in shown], view.values[:, shown].T
        if len(view.rows) <= 3:
            self.bars.display(names, view.rows, values)
        else:
            self.heat.describe = lambda r, c: f"{names[r]}, {view.rows[c]}: {values[r, c]:.3g}"
            self.heat.display(values / (largest.max(initial=0) or 1), names, view.rows)
            self.heat.setMinimumHeight((len(names) + 3) * self.heat.line)
        self._show_only(self.bars if len(view.rows) <= 3 else self.heat)
        say(self.note, self._some(view.title, _WEIGHTS, len(view.columns), "largest"))

    def _some(self, title: str, shown: int, total: int, which: str) -> str:
        """The view's title, unless the list above already gives it, and what is left out."""
        words = [title] * self.part.isHidden() + [f"The {which} {shown} are shown."] * (
            total > shown
        )
        return ". ".join(words)
