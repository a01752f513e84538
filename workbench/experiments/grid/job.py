"""One cell's work, as it is done on a local worker, on a cluster or in this program."""

import pickle
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from workbench.core import registry
from workbench.core.data_paths import with_paths
from workbench.core.errors import WorkbenchError, explain
from workbench.core.folders import cache_folder
from workbench.core.saving import atomic_path
from workbench.experiments.experiment import Experiment
from workbench.experiments.grid.identity import code_hash, file_hashes, fingerprint
from workbench.experiments.result import Result
from workbench.experiments.run import Run
from workbench.experiments.saving.result_files import result_bytes

Files = dict[str, dict[str, bytes]]  # by a data file's path: it and its companions, by name


@dataclass(frozen=True)
class Job:
    # Pickled where it travels, and only ever between the user's own running programs.
    experiment: Experiment | bytes
    seed: int
    code: dict[str, str]  # the hash of each component's code, by name
    inputs: dict[str, dict[str, str]]  # by a data file's path: hashes of it and its companions

    def packed(self) -> Job | None:
        """The job for another process; None if only this one has its classes."""
        try:
            return replace(self, experiment=pickle.dumps(self.experiment))
        except pickle.PicklingError, AttributeError, TypeError:
            return None


@dataclass(frozen=True)
class Outcome:
    content: bytes = b""  # a saved run
    seconds: float = 0.0  # by the wall clock
    error: str | None = None
    crashed: bool = False  # the worker died; without an error, before it began this cell
    needs_files: bool = False


def compute(
    job: Job, files: Files | None = None, report: Callable[[Run, Result], object] | None = None
) -> Outcome:
    """Run a cell. `files` are copies of its data, for a worker that cannot see the originals."""
    began = time.monotonic()
    try:
        experiment = _unpacked(job).model_copy(update={"seed": job.seed})
        places = {path: _find(path, hashes, files or {}) for path, hashes in job.inputs.items()}
        if lacking := [path for path, place in places.items() if place is None]:
            return Outcome(error=_changed(lacking[0]), needs_files=True)
        moved = with_paths(experiment, lambda file: str(places.get(str(file)) or file))
        run = Run(moved)
        result = run.drive(report and (lambda result: report(run, result)))
        if result.status != "finished":
            return Outcome(error=result.error or "Stopped.")
        for path, place in places.items():
            if place and file_hashes(place) != job.inputs[path]:
                return Outcome(error=_changed(path))
        content = result_bytes(replace(result, experiment=experiment), None, inputs=job.inputs)
        return Outcome(content, time.monotonic() - began)
    except Exception as error:
        return Outcome(error=explain(error))


def _changed(path: str) -> str:
    return f"{path} changed while the grid ran. Run the grid again."


def _unpacked(job: Job) -> Experiment:
    if isinstance(job.experiment, Experiment):
        return job.experiment
    return _checked(job.experiment, tuple(job.code.items()))


@lru_cache(maxsize=1)  # the seeds of one stream and learner follow one another
def _checked(packed: bytes, code: tuple[tuple[str, str], ...]) -> Experiment:
    for name, expected in code:
        cls = registry.find(name)  # loads plug-ins, too
        if cls and code_hash(cls) != expected:
            raise WorkbenchError(
                f"The worker has other code for {name}. Install the same release and plug-ins "
                "everywhere, and run the grid again."
            )
    try:
        return pickle.loads(packed)
    except (ImportError, AttributeError) as error:
        raise WorkbenchError(f"The worker lacks a plug-in or a library: {error}.") from None


def _find(path: str, hashes: dict[str, str], files: Files) -> Path | None:
    """Where this very data is: at its own path, or in this machine's cache."""
    if not hashes:
        return Path(path)  # it is missing everywhere, which its reader will explain
    copy = cache_folder() / "inputs" / fingerprint(list(hashes.items()))[:32] / next(iter(hashes))
    for place in (Path(path), copy):
        if file_hashes(place) == hashes:
            return place
    for name, content in files.get(path, {}).items():
        with atomic_path(copy.with_name(name)) as draft:
            draft.write_bytes(content)
    return copy if file_hashes(copy) == hashes else None
