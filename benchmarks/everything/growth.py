"""A component alone, on ever more rows of each shape, and how its time per row grows."""

import gc
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from benchmarks.everything.cases import Case, Job
from benchmarks.everything.report import Report, short
from benchmarks.everything.shapes import LENGTHS, PLAIN, SHAPES, Shape, Unsuited
from workbench.core import clock

STRIDE = 10  # the most by which one run is longer than the last
# A shape, the one to compare it with, and how many times the work a row may fairly take.
FAIR = {
    "1,000 features": (PLAIN, 200),
    "26 classes": (PLAIN, 13),
    "nominal": (PLAIN, 10),
    "missing": (PLAIN, 1),
    "sparse": ("1,000 features", 1),
}


class Timing(NamedTuple):
    rows: int
    seconds: float

    @property
    def per_row(self) -> float:
        return self.seconds / self.rows


def ladder(job: Job, shape: Shape, budget: float) -> list[Timing]:
    """Timings on ever more rows, until the next would pass the budget. Empty, if it is refused."""
    timings: list[Timing] = []
    rows = LENGTHS[0]
    with suppress(Unsuited):
        job(shape, rows)  # fills caches
        while not timings or rows > timings[-1].rows:
            gc.freeze()  # or a search through all that is loaded would fall on some run by chance
            start = clock.cpu_seconds()
            timings.append(Timing(rows, job(shape, rows)))
            most = rows * min(STRIDE, budget / (clock.cpu_seconds() - start))
            rows = max((length for length in LENGTHS if length <= most), default=0)
    return timings


def growth(found: dict[str, list[Timing]]) -> Iterator[tuple[float, str]]:
    """How many times its fair time a row takes, as the input grows in each way."""
    for title, timings in found.items():
        last, best = timings[-1], min(timings, key=lambda timing: timing.per_row)
        if last is not best:
            yield last.per_row / best.per_row, f"{title}: from {best.rows:,} to {last.rows:,} rows"
        usual, fair = FAIR.get(title, ("", 0))
        if usual in found:
            # The nearest length, as a model may be slower or quicker while it is young.
            other = min(found[usual], key=lambda t: max(t.rows / last.rows, last.rows / t.rows))
            yield last.per_row / other.per_row / fair, f"{title}, against {fair} × {usual}"


def measure(case: Case, budgets: dict[str, float], report: Report) -> None:
    found = {
        title: timings
        for title, budget in budgets.items()
        if (timings := ladder(case.alone, SHAPES[title], budget))
    }
    if not found:
        return
    plain = found.get(PLAIN)
    report.add(
        "Alone, in rows per CPU second",
        {
            "Component": case.name,
            "1,000 rows (ms)": f"{1e3 * plain[0].seconds:.2f}" if plain else "",
            "Longest run": short(plain[-1].rows) if plain else "",
            **{t: short(1 / found[t][-1].per_row) if t in found else "" for t in budgets},
        },
    )
    for times, way in growth(found):
        report.rank("Growth in the time per row", times, case.name, way)
