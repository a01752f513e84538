"""One experiment through Python, a `workbench run` process, and the window at unlimited pace.

Each way runs it on 1,000 rows and on more. Its speed comes from the difference, and so leaves out
starting. The window is off screen, and is timed from the click on Run to the last result shown.
"""

import json
import math
import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import peers
from benchmarks.everything.cases import Case, timed
from benchmarks.everything.growth import ladder
from benchmarks.everything.report import Report, short
from benchmarks.everything.shapes import LENGTHS, SHAPES, Unsuited, folder
from workbench import Experiment, load_experiment, save_experiment

NOISE = 0.02  # seconds: a smaller difference between two runs gives no speed
Clock = Callable[[], float]


class Outcome(NamedTuple):
    seconds: float
    rows: int  # fewer than were asked for, if the stream ended
    metrics: dict[str, float | None]

    @classmethod
    def of(cls, seconds: float, result: dict[str, Any]) -> Outcome:
        return cls(seconds, result["rows"], result["learners"][0]["metrics"])


def cpu_seconds() -> float:
    """Of all threads, and of the processes that have ended."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def in_python(file: Path, clock: Clock) -> Outcome:
    experiment, start = load_experiment(file), clock()
    result = experiment.run()
    return Outcome.of(clock() - start, result.to_dict())


def in_a_command(file: Path, clock: Clock) -> Outcome:
    start, command = clock(), [sys.executable, "-m", "workbench", "run", str(file), "--json"]
    output = subprocess.check_output(command, cwd=peers.HERE.parent)
    return Outcome.of(clock() - start, json.loads(output))


def in_the_window(file: Path, clock: Clock) -> Outcome:
    return _window_process().submit(_press_run, file, clock).result()


@cache
def _window_process() -> ProcessPoolExecutor:
    """The window changes how its process collects garbage and switches threads."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


@cache
def _window() -> Any:
    from workbench.ui.launch import open_window

    # That platform would warn, at every run, that it cannot pass on a window's size hints.
    os.environ.update(QT_QPA_PLATFORM="offscreen", QT_LOGGING_RULES="default.warning=false")
    window = open_window()[1]
    window.resize(1280, 720)
    window.live.transport.pace.setValue(window.live.transport.pace.maximum())
    return window


def _press_run(file: Path, clock: Clock) -> Outcome:
    from PySide6.QtCore import QEventLoop
    from PySide6.QtTest import QTest

    from workbench.ui.background import Background

    window, loop = _window(), QEventLoop()
    live = window.live
    window.show_experiment(load_experiment(file))
    while live.setup.probing or any(job.busy for job in window.findChildren(Background)):
        QTest.qWait(5)
    live.session.ended.connect(loop.quit)
    start = clock()
    live.transport.run_button.click()
    if not live.session.run:
        raise RuntimeError(f"The window did not run:\n{file.read_text()}")
    loop.exec()
    return Outcome.of(clock() - start, live.session.result.to_dict())


WAYS = {"Python": in_python, "Command": in_a_command, "Window": in_the_window}


def saved(experiment: Experiment, name: str) -> Path:
    path = Path(folder().name, f"{name}.toml")
    save_experiment(experiment, path)
    return path


def each_way(file: Path, clock: Clock) -> dict[str, Outcome]:
    outcomes = {way: run(file, clock) for way, run in WAYS.items()}
    first, *others = outcomes.values()
    for other in others:
        if other.rows != first.rows or not all(
            math.isclose(value or 0, other.metrics[key] or 0, abs_tol=1e-9)
            for key, value in first.metrics.items()
        ):
            raise RuntimeError(f"The ways disagree on\n{file.read_text()}\n{outcomes}")
    return outcomes


def measure(case: Case, title: str, budget: float, clock: Clock, report: Report) -> None:
    if not case.whole:
        return
    make = partial(case.whole, SHAPES[title])
    if not (trials := ladder(lambda _, rows: timed(make(rows).run), SHAPES[title], budget)):
        return
    file = saved(make(LENGTHS[0]), "small")
    in_the_window(file, clock)  # loads the kernels, as the trials have in this process
    small = large = each_way(file, clock)
    with suppress(Unsuited):
        large = each_way(saved(make(max(trials[-1].rows, LENGTHS[1])), "large"), clock)
    rows, more_rows = large["Python"].rows, large["Python"].rows - small["Python"].rows
    more = {way: large[way].seconds - small[way].seconds for way in WAYS}
    clear = min(more.values()) > NOISE
    report.add(
        "Whole experiments: seconds for 1,000 rows, and rows per second from there on",
        {
            "Component": case.name,
            "Input": title,
            "Longest run": short(rows),
            **{f"{way}, s": f"{outcome.seconds:.3f}" for way, outcome in small.items()},
            **{way: short(more_rows / more[way]) if clear else "" for way in WAYS},
        },
    )
    for way in ("Command", "Window"):
        waiting = small[way].seconds - small["Python"].seconds
        report.rank(f"{way}: seconds more than Python on 1,000 rows", waiting, case.name, title)
        if clear:
            loss, on = more[way] / more["Python"], f"{title}, {rows:,} rows"
            report.rank(f"{way}: times Python's time per row", loss, case.name, on)
