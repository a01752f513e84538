"""An analysis as SVG drawings, which need no window and no other file."""

import math
from collections.abc import Callable, Sequence
from html import escape

import numpy as np

from workbench.core.arrays import Floats
from workbench.evaluation.metrics import format_value
from workbench.evaluation.statistics import cliques
from workbench.experiments.grid.analysis import Analysis, Band

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8c7a00", "#555555")
_DASHES = ("none", "6 3", "2 3")
_CHARACTER = 7.4  # a generous mean width at the font size below
_WIDTH, _HEIGHT, _LEFT, _BOTTOM = 640, 280, 76, 42


def colour(learner: int) -> str:
    return COLOURS[learner % len(COLOURS)]


def swatch(learner: int) -> str:
    return _svg(26, 10, [_path([(0, 5), (26, 5)], colour(learner), 3, _dash(learner))])


def dot(learner: int) -> str:
    return _svg(14, 14, [_dot(7, 7, learner)])


def _dot(x: float, y: float, learner: int, name: str = "") -> str:
    """Where the colours repeat, it is a ring with the learner's dashes."""
    paint, dash = colour(learner), _dash(learner)
    return (
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="5" fill="{paint if dash == "none" else "#fff"}" '
        f'stroke="{paint}" stroke-width="2.5" stroke-dasharray="{dash}">'
        f"<title>{escape(name)}</title></circle>"
    )


def _dash(learner: int) -> str:
    return _DASHES[learner // len(COLOURS) % len(_DASHES)]


def critical_difference(
    analysis: Analysis, ink: str = "#222222", colour: Callable[[int], str] = colour
) -> str | None:
    """Demšar's diagram: learners along their mean ranks, with a bar over those not told apart."""
    test, learners = analysis.tests.friedman, analysis.tests.learners
    if test is None:
        return None
    labels = [analysis.comparison.learners[j].label for j in learners]
    k, order = len(labels), np.argsort(test.mean_ranks, kind="stable").tolist()
    half = (k + 1) // 2
    sides = order[:half], order[half:][::-1]
    left, right = (_CHARACTER * (max(len(labels[j]) for j in side) + 6) + 30 for side in sides)
    axis, length = 62, max(340, 22 * k)

    def x(rank: float) -> float:
        return left + length * (rank - 1) / (k - 1)

    # Nemenyi's test follows only a Friedman test that has found a difference.
    found = test.p_value < analysis.alpha
    groups = cliques(test.mean_ranks, test.critical_difference) if found else [order]
    end = x(1 + test.critical_difference)
    shapes = [
        _path([(left, 19), (left, 27), (left, 23), (end, 23), (end, 19), (end, 27)], ink),
        _text((left + end) / 2, 14, f"Critical difference {test.critical_difference:.2f}", ink),
        _path([(x(1), axis), (x(k), axis)], ink),
    ]
    for rank in range(1, k + 1):
        shapes += [_path([(x(rank), axis - 5), (x(rank), axis)], ink)]
        shapes += [_text(x(rank), axis - 10, str(rank), ink)]
    top = axis + 26 + 9 * len(groups)
    for side, edge, anchor in zip(sides, (x(1) - 12, x(k) + 12), ("end", "start"), strict=True):
        for line, j in enumerate(side):
            rank, y = test.mean_ranks[j], top + 24 * line
            shapes += [_path([(x(rank), axis), (x(rank), y), (edge, y)], colour(learners[j]), 2)]
            words = f"{labels[j]}  {rank:.2f}" if anchor == "end" else f"{rank:.2f}  {labels[j]}"
            shapes += [_text(edge + (-6 if anchor == "end" else 6), y + 4, words, ink, anchor)]
    for line, group in enumerate(groups):
        first, last, y = x(test.mean_ranks[group[0]]), x(test.mean_ranks[group[-1]]), 9 * line + 14
        shapes += [_path([(first - 4, axis + y), (last + 4, axis + y)], ink, 4)]
    return _svg(max(left + length + right, end + 10), top + 24 * half - 6, shapes)


def settled_values(bands: Sequence[Band]) -> Floats:
    """What should set a plot's scale. The first points rest on few rows, and swing wildly."""
    known = (band.mean[np.isfinite(band.mean)] for band in bands)
    return np.concatenate([values[len(values) // 50 :] for values in known])


def curves(analysis: Analysis, stream: int) -> str | None:
    bands = analysis.curves(stream, points=250)
    if not bands:
        return None
    last = max(band.rows[-1] for band in bands)
    plot = _Plot(analysis.key, (0, last), settled_values(bands))
    plot.axis("Rows", {tick: f"{tick:,.0f}" for tick in _ticks(0, last)})
    for band in bands:
        kept = np.isfinite(band.mean)
        rows, mean, margin = band.rows[kept], band.mean[kept], np.nan_to_num(band.margin[kept])
        paint, dash = colour(band.learner), _dash(band.learner)
        if margin.any():
            edge = plot.at(rows, mean + margin) + plot.at(rows, mean - margin)[::-1]
            plot.shapes.append(f'<polygon points="{_points(edge)}" fill="{paint}" opacity=".18"/>')
        plot.shapes.append(_path(plot.at(rows, mean), paint, 1.5, dash))
    return _svg(_WIDTH, _HEIGHT, plot.shapes)


def against_time(analysis: Analysis) -> str | None:
    points = analysis.against_time()
    if not points:
        return None
    logs, values = np.log10([p.seconds for p in points]), np.array([p.value for p in points])
    low, high = logs.min() - 0.25, logs.max() + 0.25
    plot = _Plot(analysis.key, (low, high), values)
    plot.axis("CPU time", {x: format_value("seconds", 10**x) for x in log_ticks(low, high)})
    for point, (x, y) in zip(points, plot.at(logs, values), strict=True):
        label = analysis.comparison.learners[point.learner].label
        plot.shapes.append(_dot(x, y, point.learner, label))
    return _svg(_WIDTH, _HEIGHT, plot.shapes)


def log_ticks(low: float, high: float) -> list[float]:
    """The logarithms of round numbers, between two logarithms."""
    steps = np.log10((1, 2, 5) if high - low < 3 else (1,)).tolist()
    ticks = (power + step for power in range(math.floor(low), math.ceil(high)) for step in steps)
    return [tick for tick in ticks if low <= tick <= high]


class _Plot:
    """A frame with a figure's axis on the left."""

    def __init__(self, key: str, across: tuple[float, float], values: Floats) -> None:
        pad = 0.08 * (np.ptp(values) or abs(values[0]) or 1)
        self._across, self._up = across, (values.min() - pad, values.max() + pad)
        self.shapes: list[str] = []
        for tick in _ticks(*self._up):
            [(_, y)] = self.at([0], [tick])
            self.shapes += [
                _path([(_LEFT, y), (_WIDTH - 36, y)], "#e4e4e4"),
                _text(
                    _LEFT - 6, y + 4, format_value(key, tick).replace(".00%", "%"), "#666", "end"
                ),
            ]

    def axis(self, title: str, ticks: dict[float, str]) -> None:
        for tick, label in ticks.items():
            [(x, _)] = self.at([tick], [0])
            self.shapes.append(_text(x, _HEIGHT - _BOTTOM + 17, label, "#666"))
        self.shapes.append(_text((_LEFT + _WIDTH - 36) / 2, _HEIGHT - 6, title, "#666"))

    def at(self, across: Sequence[float] | Floats, up: Sequence[float] | Floats) -> list[_Point]:
        xs = np.interp(across, self._across, (_LEFT, _WIDTH - 36))
        return list(zip(xs, np.interp(up, self._up, (_HEIGHT - _BOTTOM, 10)), strict=True))


_Point = tuple[float, float]


def _ticks(low: float, high: float) -> list[float]:
    scale = 10 ** math.floor(math.log10((high - low) / 6))
    step = next(scale * m for m in (1, 2, 5, 10) if (high - low) / (scale * m) <= 6.001)
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _points(points: Sequence[_Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _path(points: Sequence[_Point], paint: str, width: float = 1, dash: str = "none") -> str:
    return (
        f'<polyline points="{_points(points)}" fill="none" stroke="{paint}" '
        f'stroke-width="{width}" stroke-dasharray="{dash}" stroke-linejoin="round"/>'
    )


def _text(x: float, y: float, words: str, paint: str, anchor: str = "middle") -> str:
    shown = escape("".join(c if c.isprintable() else " " for c in words), quote=False)
    return f'<text x="{x:.1f}" y="{y:.1f}" fill="{paint}" text-anchor="{anchor}">{shown}</text>'


def _svg(width: float, height: float, shapes: list[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" font-family="sans-serif" font-size="13" '
        f'xml:space="preserve">{"".join(shapes)}</svg>'
    )
