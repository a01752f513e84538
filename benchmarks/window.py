"""The window: start-up beside MOA's, frame rate, answers to Stop and to the cursor, and memory.

    xvfb-run -a -s "-screen 0 1280x720x24" python -m benchmarks.window

Needs X11 with xdotool. Each probe drives the real window in a process of its own.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

PANELS = ("Drifts", "Features", "Boundary", "Model", "Detector", "Confusion")


class Probe:
    def __init__(self) -> None:
        from PySide6.QtCore import QEvent, QObject

        from workbench.ui.launch import open_window

        self.app, self.window = open_window()
        self.live, self.session = self.window.live, self.window.live.session
        self.frames: list[float] = []
        frames = self.frames

        class Counter(QObject):
            def eventFilter(self, watched: Any, event: Any) -> bool:
                if event.type() == QEvent.Type.Paint:
                    frames.append(time.perf_counter())
                return False

        self.live.charts.metrics[0].plot.viewport().installEventFilter(Counter(self.window))

    def wait(self, done: Callable[[], object]) -> tuple[float, float]:
        """Run the event loop until `done`. Returns the seconds taken, and the longest stall."""
        from PySide6.QtCore import QEventLoop, QTimer

        loop, timer, turns = QEventLoop(), QTimer(interval=2), [time.perf_counter()]

        def turn() -> None:
            turns.append(time.perf_counter())
            if done():
                loop.quit()

        timer.timeout.connect(turn)
        timer.start()
        loop.exec()
        timer.stop()
        return turns[-1] - turns[0], max(b - a for a, b in pairwise(turns))

    def rest(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        self.wait(lambda: time.perf_counter() > end)

    def press_run(self, unlimited: bool = False, **changes: Any) -> tuple[float, float]:
        self.window.show_experiment(self.live.setup.experiment().replace(**changes))
        self.live.transport.pace.setValue(100 if unlimited else 60)
        self.live.transport.run_button.click()
        return self.wait(lambda: self.session.result.rows)

    def frame_rate(self, seconds: float) -> float:
        self.frames.clear()
        self.rest(seconds)
        return len(self.frames) / seconds

    def first_curve(self) -> dict[str, str]:
        seconds, stall = self.press_run()
        return {"first curve": f"{seconds:.2f} s, longest stall {1000 * stall:.0f} ms"}

    def fluency(self) -> dict[str, str]:
        found = {}
        for learners in (self.live.setup.learners.value(), ["AdaptiveRandomForest", "KNN"]):
            name = " and ".join(str(learner).partition("(")[0] for learner in learners)
            self.press_run(True, learners=learners, rows=20_000_000)
            self.rest(0.5)
            rate, run = self.frame_rate(2), self.session.run
            self.session.stop()
            stop = self.wait(lambda run=run: run.join(0) and not self.session.run)[0]
            found[f"Unlimited pace, {name}"] = f"{rate:.0f} frames/s; Stop in {1000 * stop:.0f} ms"
        return found

    def inspector(self) -> dict[str, str]:
        from workbench.ui.background import Background

        inspector, found = self.live.inspector, {}
        for title in PANELS:
            self.press_run()
            self.session.run.skip_to(60_000)
            inspector.choose(title)
            self.rest(1)
            rate = self.frame_rate(2.5)
            self.wait(lambda: not self.session.run)
            answers = []
            for row in (30_000, 55_000, 80_000, 26_000, 90_000):
                self.rest(0.15)
                self.session.set_cursor(row)
                jobs, text = inspector.current.findChildren(Background), f"at row {row:,}"
                answers.append(
                    self.wait(
                        lambda jobs=jobs, text=text: (
                            inspector.when.text() == text and not any(job.busy for job in jobs)
                        )
                    )[0]
                )
            slowest = 1000 * max(answers)
            found[f"Default pace, {title} panel"] = (
                f"{rate:.0f} frames/s; cursor in {slowest:.0f} ms"
            )
        return found

    def memory(self, learner: str = "NaiveBayes") -> dict[str, str]:
        self.press_run(True, learners=[learner], rows=50_000_000)
        sizes = []
        for rows in (5_000_000, 50_000_000):
            self.wait(lambda rows=rows: self.session.result.rows >= rows)
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            kept = sum(snapshot.size for snapshot in self.session.recording.snapshots)
            sizes.append(f"{pages * os.sysconf('SC_PAGESIZE') / 1e6:.0f} MB ({kept / 1e6:.0f} MB)")
        title = f"Memory at 5 and 50 million rows (of it, snapshots), {learner}"
        return {title: " and ".join(sizes)}

    def tree_memory(self) -> dict[str, str]:
        return self.memory("HoeffdingTree")

    def recording(self) -> dict[str, str]:
        from workbench import Run
        from workbench.experiments.recording import Recording

        def seconds(experiment: Any, recorded: bool) -> float:
            start = time.process_time()
            Run(experiment, observers=[Recording()] * recorded, traced=recorded).drive()
            return time.process_time() - start

        costs, example = [], self.live.setup.experiment()
        for learners, rows in ((example.learners, 5_000_000), (["AdaptiveRandomForest"], 500_000)):
            experiment = example.replace(learners=learners, rows=rows)
            times = [[seconds(experiment, on) for on in (False, True)] for _ in range(7)]
            plain, recorded = map(min, zip(*times, strict=True))
            costs.append(f"{recorded / plain - 1:.0%}")
        return {"CPU cost of recording for the inspector: the example, a forest": ", ".join(costs)}


def probe(name: str, **environment: str) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "WORKBENCH_HOME": home, **environment}
        command = [sys.executable, "-m", "benchmarks.window", name]
        return json.loads(subprocess.check_output(command, env=environment))


def seconds_to_appear(command: list[str], title: str) -> float:
    search = ["xdotool", "search", "--onlyvisible", "--name", title]
    with tempfile.TemporaryDirectory() as home:
        start, environment = time.perf_counter(), {**os.environ, "WORKBENCH_HOME": home}
        quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(
            command, cwd=None if "workbench" in command else home, env=environment, **quiet
        ) as process:
            while subprocess.call(search, **quiet):
                if process.poll() is not None:
                    raise SystemExit(f"{command[0]} did not open a window.")
                time.sleep(0.02)
            seconds = time.perf_counter() - start
            process.kill()
        return seconds


def main() -> None:
    if len(sys.argv) > 1:
        print(json.dumps(getattr(Probe(), sys.argv[1])()), flush=True)
        os._exit(0)
    from benchmarks.peers import markdown_table, moa_jar

    starts = [
        statistics.median(seconds_to_appear(command, title) for _ in range(5))
        for command, title in (
            ([sys.executable, "-m", "workbench"], "Stream Workbench"),
            (["java", "-cp", str(moa_jar()), "moa.gui.GUI"], "MOA Graphical"),
        )
    ]
    found = {"Window appears": f"{starts[0]:.2f} s (MOA's: {starts[1]:.2f} s)"}
    with tempfile.TemporaryDirectory() as cache:
        for when in ("very first start", "later start"):
            figures = probe("first_curve", WORKBENCH_CACHE=cache)
            found[f"First curve, Run pressed at once, {when}"] = figures["first curve"]
    for name in ("fluency", "inspector", "recording", "memory", "tree_memory"):
        found |= probe(name)
    print(markdown_table(["What", "Measured"], found.items()))


if __name__ == "__main__":
    main()
