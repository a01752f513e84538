"""One experiment through Python, a `workbench run` process, and the window at unlimited pace.

Each way runs it on 1,000 rows and on more. Its speed comes from the difference, and so leaves out
starting. The window is off screen, and is timed from the click on Run to the last result shown.
"""

import json
import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

from benchmarks import peers
from benchmarks.everything.cases import Case
from benchmarks.everything.growth import ladder
from benchmarks.everything.report import Report, short
from benchmarks.everything.shapes import LENGTHS, SHAPES, Unsuited, folder
from workbench import Experiment, load_experiment, save_experiment

Clock = Callable[[], float]
Outcome = tuple[float, list[float | None]]  # the seconds, and figures on which all ways must agree


def cpu_seconds() -> float:
    """Of all threads, and of the processes that have ended."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def figures(result: dict[str, Any]) -> list[float | None]:
    return [result["rows"], next(iter(result["learners"][0]["metrics"].values()), None)]


def in_python(file: Path, clock: Clock) -> Outcome:
    experiment, start = load_experiment(file), clock()
    result = experiment.run()
    return clock() - start, figures(result.to_dict())


def in_a_command(file: Path, clock: Clock) -> Outcome:
    start, command = clock(), [sys.executable, "-m", "workbench", "run", str(file), "--json"]
    output = subprocess.check_output(command, cwd=peers.HERE.parent)
    return clock() - start, figures(json.loads(output))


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
    return clock() - start, figures(live.session.result.to_dict())


WAYS = {"Python": in_python, "Command": in_a_command, "Window": in_the_window}


def saved(experiment: Experiment, name: str) -> Path:
    path = Path(folder().name, f"{name}.toml")
    save_experiment(experiment, path)
    return path


def each_way(file: Path, clock: Clock) -> dict[str, float]:
    outcomes = {way: run(file, clock) for way, run in WAYS.items()}
    if any(outcome[1] != outcomes["Python"][1] for outcome in outcomes.values()):
        raise RuntimeError(f"The ways disagree on\n{file.read_text()}\n{outcomes}")
    return {way: seconds for way, (seconds, _) in outcomes.items()}


def measure(case: Case, title: str, budget: float, clock: Clock, report: Report) -> None:
    if not case.whole:
        return
    make, fewest = partial(case.whole, SHAPES[title]), LENGTHS[0]

    def trial(_: object, rows: int) -> float:
        make(rows).run()
        return 0.0

    if not (climbed := ladder(trial, SHAPES[title], budget)):
        return
    file = saved(make(fewest), "small")
    in_the_window(file, clock)  # loads the kernels, as the ladder has in this process
    small = each_way(file, clock)
    rows = max(climbed[-1].rows, LENGTHS[1])
    try:
        large = each_way(saved(make(rows), "large"), clock)
    except Unsuited:
        large = {}
    # A difference of under a millisecond is noise.
    extra = {way: more for way in large if (more := large[way] - small[way]) > 1e-3}
    report.add(
        "Whole experiments: seconds for 1,000 rows, and rows per second from there on",
        {
            "Component": case.name,
            "Input": title,
            "Longest run": short(rows) if large else "",
            **{f"{way}, s": f"{seconds:.3f}" for way, seconds in small.items()},
            **{way: short((rows - fewest) / extra[way]) if way in extra else "" for way in WAYS},
        },
    )
    for way in ("Command", "Window"):
        waiting = small[way] - small["Python"]
        report.rank(f"{way}: seconds more than Python on 1,000 rows", waiting, case.name, title)
        if {way, "Python"} <= extra.keys():
            loss, on = extra[way] / extra["Python"], f"{title}, {rows:,} rows"
            report.rank(f"{way}: times Python's time per row", loss, case.name, on)
