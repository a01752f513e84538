"""Keeps the Live view's runs and set-up on disk, and brings them back after a crash."""

import secrets
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject, QTimer

from workbench.core.errors import WorkbenchError
from workbench.core.folders import user_folder
from workbench.experiments.experiment import Experiment
from workbench.experiments.result import Result
from workbench.experiments.saving.files import load_experiment, save_experiment
from workbench.experiments.saving.result_files import SUFFIX, load_result, save_result
from workbench.ui.actions import action
from workbench.ui.background import Background
from workbench.ui.files.saved_runs import show_result

if TYPE_CHECKING:
    from workbench.ui.window import Window

INTERVAL = 3_000  # milliseconds of work that a crash can cost
_SETUP, _CLOSED = "setup.toml", "closed"


class Recovery(QObject):
    """Each window has a folder, which it locks. One that is unlocked and not closed had a crash."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._session = window, window.live.session
        self._home = user_folder() / "unsaved"
        self.folder = self._home / secrets.token_hex(6)
        self._lock: QLockFile | None = None
        self._kept: dict[str, Result | Experiment] = {}  # what is on disk, by file name
        self._unchanged = self._setup()
        self._recovered: Path | None = None  # deleted once this window's folder has its contents
        self._warned = False
        self.background = Background(self, deliver_stale=True)
        self._timer = QTimer(self, interval=INTERVAL)
        self._timer.timeout.connect(self.keep)
        self._timer.start()
        self._session.ended.connect(self.keep)
        window.closing.connect(self._close)
        self.reopen = action(self, "Reopen &last runs", self._reopen_closed)
        self._offered = self._folders(closed=True)
        self._offer()
        window.file_menu.aboutToShow.connect(self._offer)
        window.file_menu.insertAction(window.files.examples.menuAction(), self.reopen)
        self._recover()

    def _offer(self) -> None:
        self.reopen.setEnabled(bool(self._folders(closed=True)))

    def keep(self) -> None:
        if (work := self._work()) and self._claim():
            self.background.submit(partial(self._write, work), lambda _: None, self._warn)

    def _setup(self) -> Experiment | None:
        try:
            return self._window.live.setup.experiment()
        except WorkbenchError:
            return None

    def _work(self) -> dict[str, Result | Experiment]:
        runs = (*self._session.earlier, self._session.shown)
        work: dict[str, Result | Experiment] = {
            f"{run.number:06}{SUFFIX}": run.result for run in runs if run and run.result.rows
        }
        setup = self._setup() or self._kept.get(_SETUP)
        if setup and (work or setup != self._unchanged or self._kept or self._recovered):
            work[_SETUP] = setup
        return work

    def _claim(self) -> bool:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            self._warn(f"{self.folder}: {error.strerror}.")
            return False
        self._lock = self._lock or _locked(self.folder)
        return True

    def _write(self, work: dict[str, Result | Experiment]) -> None:
        for name, value in work.items():
            if isinstance(value, Result) and self._kept.get(name) is not value:
                save_result(value, self.folder / name)
            elif isinstance(value, Experiment) and self._kept.get(name) != value:
                save_experiment(value, self.folder / name)
            self._kept[name] = value
        for name in self._kept.keys() - work.keys():
            (self.folder / name).unlink(missing_ok=True)
            del self._kept[name]
        if self._recovered:
            shutil.rmtree(self._recovered, ignore_errors=True)
            self._recovered = None

    def _warn(self, reason: str) -> None:
        # It waits for a later attempt, or it would hide why a run has just failed.
        if not (self._warned or self._window.banner.alerting):
            self._warned = True
            self._window.banner.alert(f"Your work would not survive a crash. {reason}")

    def _close(self) -> None:
        """A closed window's runs stay until a window opened later closes with runs of its own."""
        self._timer.stop()
        self.background.finish(10)
        work = self._work()
        if work.keys() - {_SETUP} and self._claim():
            with suppress(WorkbenchError, OSError):
                self._write(work)
                (self.folder / _CLOSED).touch()
                for folder in self._offered:
                    shutil.rmtree(folder, ignore_errors=True)
        else:
            for folder in filter(None, (self.folder, self._recovered)):
                shutil.rmtree(folder, ignore_errors=True)
        if self._lock:
            self._lock.unlock()

    def _folders(self, closed: bool) -> list[Path]:
        """The newest first."""
        try:
            found = [f for f in self._home.iterdir() if (f / _CLOSED).exists() == closed]
            return sorted(found, key=lambda folder: -folder.stat().st_mtime)
        except OSError:
            return []

    def _recover(self) -> None:
        for folder in self._folders(closed=False):
            if lock := _locked(folder):  # its window is gone
                try:
                    found = self._show(folder)
                except WorkbenchError:
                    continue  # perhaps from a newer release, so it stays
                finally:
                    lock.unlock()
                if not found:
                    shutil.rmtree(folder, ignore_errors=True)
                    continue
                self._window.banner.tell("The window did not close properly. Your work is back.")
                self._recovered = folder
                self.keep()
                return

    def _reopen_closed(self) -> None:
        for folder in reversed(self._folders(closed=True)):
            self._window.files.attempt(self._show, folder)

    def _show(self, folder: Path) -> bool:
        results = [load_result(path) for path in sorted(folder.glob(f"[0-9]*{SUFFIX}"))]
        for result in results[:-1]:
            self._session.open(result)
        if results:
            show_result(self._window, results[-1])
        with suppress(WorkbenchError):  # it is missing, or needs a plug-in that is gone
            self._window.show_experiment(load_experiment(folder / _SETUP))
            return True
        return bool(results)


def _locked(folder: Path) -> QLockFile | None:
    lock = QLockFile(str(folder / "lock"))
    lock.setStaleLockTime(0)  # stale only once its process has ended
    return lock if lock.tryLock(0) else None
