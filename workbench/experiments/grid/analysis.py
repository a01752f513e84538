"""One figure across a grid: means, ranks, tests and curves."""

import math
import os
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import ParameterError, WorkbenchError
from workbench.evaluation import statistics
from workbench.evaluation.curve import MAX_POINTS
from workbench.evaluation.metrics import metric
from workbench.experiments.grid.comparison import Cell, Comparison
from workbench.experiments.saving.result_files import load_curve
from workbench.experiments.saving.tables import frame

MAX_TESTED = 50  # learners; pairs grow with their square


class Band(NamedTuple):
    """A learner's mean curve over seeds, and half the width of its confidence interval."""

    learner: int
    rows: Floats
    mean: Floats
    margin: Floats


class Point(NamedTuple):
    """A learner's mean figure and what it cost."""

    learner: int
    seconds: float
    value: float


@dataclass(frozen=True)
class Tests:
    learners: list[int]  # those tested, to which the positions below refer
    friedman: statistics.Friedman | None
    pairs: list[statistics.Pair]
    verdicts: list[str]  # in words: what was found, what was left out and what is too little


class Analysis:
    """Tables have a row per stream and a column per learner, with NaN where nothing is known."""

    def __init__(self, comparison: Comparison, key: str | None = None, alpha: float = 0.05) -> None:
        known = comparison.metrics()
        if not known:
            raise WorkbenchError("No cell has finished, so there is nothing to analyse.")
        if key is not None and key not in known:
            raise ParameterError(f"No cell has a figure {key!r}. Choose from: {', '.join(known)}.")
        if not 1e-6 <= alpha <= 0.5:
            raise ParameterError(f"alpha must be from 0.000001 to 0.5, not {alpha}.")
        self.comparison, self.key, self.alpha = comparison, key or known[0], alpha
        self.metric = metric(self.key)
        self._sign = 1 if self.metric.higher_is_better else -1
        self._cells: dict[tuple[int, int], dict[int, Cell]] = defaultdict(dict)  # then by seed
        for cell in comparison.cells:
            if cell.figures.get(self.key) is not None:
                self._cells[cell.stream, cell.learner][cell.seed] = cell
        shape = len(comparison.streams), len(comparison.learners)
        self.mean, self.deviation, self.seconds = np.full((3, *shape), math.nan)
        self.count = np.zeros(shape, int)
        for place, cells in self._cells.items():
            values = [self._value(cell) for cell in cells.values()]
            self.count[place], self.mean[place] = len(values), fmean(values)
            self.deviation[place] = np.std(values, ddof=1) if len(values) > 1 else math.nan
            self.seconds[place] = fmean(cell.figures["seconds"] or 0 for cell in cells.values())
        # Ranks and tests need like with like: learners with results, on the seeds they all have.
        self.ranked_learners: list[int] = np.flatnonzero(self.count.any(axis=0)).tolist()
        self._paired = {i: rows for i in range(shape[0]) if len(rows := self._common_seeds(i))}
        self.ranks = np.full(shape, math.nan)
        for i, rows in self._paired.items():
            self.ranks[i, self.ranked_learners] = statistics.ranks(rows.mean(axis=0)[None])[0]

    def _value(self, cell: Cell) -> float:
        return cell.figures[self.key] or 0.0

    def _common_seeds(self, stream: int) -> Floats:
        columns = [self._cells.get((stream, j), {}) for j in self.ranked_learners]
        seeds = [seed for seed in columns[0] if all(seed in column for column in columns)]
        return self._sign * np.array([[self._value(c[seed]) for c in columns] for seed in seeds])

    @property
    def mean_ranks(self) -> Floats:
        """Over the streams on which every learner has a result."""
        return self._over_ranked(self.ranks)

    @property
    def overall(self) -> Floats:
        """The mean figure over the same streams."""
        return self._over_ranked(self.mean)

    def _over_ranked(self, table: Floats) -> Floats:
        rows = table[list(self._paired)]
        return rows.mean(axis=0) if len(rows) else np.full(table.shape[1], math.nan)

    def best(self, stream: int) -> list[int]:
        """The learners with the best mean on a stream, if there is a choice."""
        scores = np.round(self._sign * self.mean[stream], 12)
        if np.isfinite(scores).sum() < 2:
            return []
        return np.flatnonzero(scores == np.nanmax(scores)).tolist()

    def curves(self, stream: int, points: int = MAX_POINTS) -> list[Band]:
        """Empty for a figure that has no curve, such as the count of alarms."""
        bands = []
        for j in self.ranked_learners:
            cells = self._cells.get((stream, j), {}).values()
            curves = [load_curve(self.comparison.path(cell)) for cell in cells]
            curves = [curve for curve in curves if self.key in curve and len(curve["row"])]
            if curves:
                rows = max((curve["row"] for curve in curves), key=lambda rows: rows[-1])
                rows = rows[:: -math.ceil(len(rows) / points)][::-1]
                aligned = [np.interp(rows, c["row"], c[self.key], right=math.nan) for c in curves]
                bands.append(Band(j, rows, *statistics.mean_band(np.array(aligned), self.alpha)))
        return [band for band in bands if np.isfinite(band.mean).any()]

    def against_time(self, stream: int | None = None) -> list[Point]:
        """On one stream, or as means over those that every learner has."""
        seconds = self._over_ranked(self.seconds) if stream is None else self.seconds[stream]
        values = self.overall if stream is None else self.mean[stream]
        return [Point(j, seconds[j], values[j]) for j in range(len(values)) if seconds[j] > 0]

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write a .csv, .md or .tex table, an .html report, or the diagram as .svg."""
        from workbench.experiments.grid.exports import export

        export(self, path)

    def to_frame(self) -> Any:
        """A pandas data frame with a row per stream and learner."""
        from workbench.experiments.grid.exports import records

        return frame(records(self))

    @cached_property
    def tests(self) -> Tests:
        learners, verdicts = self.ranked_learners, self._left_out()
        if not 2 <= len(learners) <= MAX_TESTED:
            verdicts.append(f"Tests compare from 2 to {MAX_TESTED} learners, not {len(learners)}.")
            return Tests(learners, None, [], verdicts)
        unit, scores = "streams", np.array([rows.mean(axis=0) for rows in self._paired.values()])
        over_seeds = len(self.comparison.streams) == 1 and bool(self._paired)
        if over_seeds:
            # A file gives a learner without randomness the same result again: no new evidence.
            unit, scores = "seeds with distinct results", np.unique(self._paired[0], axis=0)
            verdicts.append("With one stream, the tests are over seeds and hold for it alone.")
        scores = scores.reshape(-1, len(learners))
        friedman = None
        try:
            friedman = statistics.friedman(scores, self.alpha, unit)
            verdicts.append(self._friedman_verdict(friedman, len(scores), unit))
        except statistics.TooLittleDataError as error:
            verdicts.append(str(error))
        pairs = statistics.wilcoxon_holm(scores, over_seeds) if len(scores) > 1 else []
        if len(scores) < (needed := statistics.rows_needed(len(learners), self.alpha)):
            verdicts.append(
                f"Too little data for Wilcoxon's test: with Holm's correction, {len(learners)} "
                f"learners need {needed} {unit} before any pair can differ, and there "
                f"{'is' if len(scores) == 1 else 'are'} {len(scores)}."
            )
        return Tests(learners, friedman, pairs, verdicts)

    def _friedman_verdict(self, test: statistics.Friedman, n: int, unit: str) -> str:
        figures = (
            f"Friedman's test on {n} {unit}: chi-squared {test.statistic:.2f}, "
            f"p = {test.p_value:.3g}."
        )
        rough = " With so few, p is only approximate." if n < 10 else ""
        if test.p_value >= self.alpha:
            return f"{figures} No difference is shown at level {self.alpha:g}.{rough}"
        return (
            f"{figures} The learners differ at level {self.alpha:g}; by Nemenyi's test, so do any "
            f"two whose mean ranks are {test.critical_difference:.2f} or more apart.{rough}"
        )

    def _left_out(self) -> list[str]:
        comparison, notes = self.comparison, []
        learners = [
            e.label for j, e in enumerate(comparison.learners) if not self.count[:, j].any()
        ]
        streams = [e.label for i, e in enumerate(comparison.streams) if i not in self._paired]
        for labels, why in ((learners, "no result"), (streams, "results for only some learners")):
            if labels:
                more = f" and {len(labels) - 5} more" if len(labels) > 5 else ""
                notes.append(f"Not ranked or tested, with {why}: {', '.join(labels[:5])}{more}.")
        return notes
