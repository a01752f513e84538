"""Results as files: a ZIP archive of one JSON document and NumPy arrays. Nothing is pickled."""

import io
import json
import os
import platform
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict, TypeAdapter
from pydantic_core import to_json

from workbench.core.arrays import Array
from workbench.core.errors import DataError
from workbench.core.saving import atomic_path
from workbench.experiments.experiment import Experiment
from workbench.experiments.result import Result
from workbench.experiments.saving.absent import parse_or_absent
from workbench.experiments.saving.files import check_format, from_table, to_table

FORMAT = 1
SUFFIX = ".wbrun"
MAX_BYTES = 2 * 10**9  # unpacked
_DOCUMENT = "result.json"
_LIBRARIES = ("stream-workbench", "numpy", "numba", "scipy", "scikit-learn", "pyarrow")

Document = dict[str, Any]


def save_result(result: Result, path: str | os.PathLike[str]) -> None:
    """Save a run, ended or not, with its experiment, curves, events and details."""
    with atomic_path(path) as draft:
        draft.write_bytes(result_bytes(result, Path(path).resolve().parent))


def load_result(path: str | os.PathLike[str]) -> Result:
    """A saved run. It opens even if its data file or a plug-in is gone; it just cannot rerun."""
    with opened(path) as (document, array):
        values = {field.name: document[field.name] for field in fields(Result)}
        values["experiment"] = _experiment(document["experiment"], Path(path).resolve().parent)
        for learner in values["learners"]:
            learner["curve"] = _columns(learner["curve"], array)
            details = learner["details"]
            learner["details"] = details["values"] | {
                key: array(name) for key, name in details["arrays"].items()
            }
            for watch in learner["watches"]:
                watch["trace"] = _columns(watch["trace"], array)
        if values["status"] in ("preparing", "running", "paused"):
            values["status"] = "stopped"
        return _adapter().validate_python([values])[0]


def load_curve(path: str | os.PathLike[str]) -> dict[str, Array]:
    """The first learner's curve alone, which is much quicker than the whole result."""
    with opened(path) as (document, array):
        return _columns(document["learners"][0]["curve"], array)


def result_bytes(result: Result, folder: Path | None, **extra: Any) -> bytes:
    """The file's contents. Data files within `folder` are named relative to it."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def store(name: str, values: Array) -> str:
            with archive.open(f"{name}.npy", "w") as member:
                np.lib.format.write_array(member, values, allow_pickle=False)
            return f"{name}.npy"

        def table(name: str, columns: dict[str, Array]) -> Document | None:
            if not columns:
                return None
            values = np.array(list(columns.values()), np.float64).T
            return {"columns": list(columns), "array": store(name, values)}

        document = {"format": FORMAT, **_plain(result), **extra}
        document["versions"] = result.versions or versions()
        document["experiment"] = to_table(result.experiment, folder, repr)
        document["learners"] = [_plain(learner) for learner in result.learners]
        for i, learner in enumerate(document["learners"]):
            learner["curve"] = table(f"{i}/curve", learner["curve"])
            learner["watches"] = [
                _plain(watch) | {"trace": table(f"{i}/trace-{j}", watch.trace)}
                for j, watch in enumerate(learner["watches"])
            ]
            details: Document = {"values": {}, "arrays": {}}
            for j, (key, value) in enumerate(learner["details"].items()):
                if isinstance(value, np.ndarray):
                    details["arrays"][key] = store(f"{i}/detail-{j}", value)
                else:
                    details["values"][key] = value
            learner["details"] = details
        text = to_json(document, inf_nan_mode="null", fallback=lambda value: value.tolist())
        archive.writestr(zipfile.ZipInfo(_DOCUMENT), text)
    return buffer.getvalue()


@contextmanager
def opened(
    path: str | os.PathLike[str], verify: bool = False
) -> Iterator[tuple[Document, Callable[[str], Array]]]:
    """A file's document and a reader of its arrays. Faults within the block mean a damaged file."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise DataError(f"{path} unpacks to more than {MAX_BYTES // 10**9} GB.")
            document = json.loads(archive.read(_DOCUMENT))
            check_format(path, document["format"], FORMAT)
            if verify and archive.testzip():
                raise zipfile.BadZipFile

            def array(name: str) -> Array:
                return np.lib.format.read_array(io.BytesIO(archive.read(name)), allow_pickle=False)

            yield document, array
    except DataError:
        raise
    except OSError as error:
        raise DataError(f"Cannot open {path}: {error.strerror}.") from None
    except _DAMAGE as error:
        raise DataError(f"{path} is not a saved run, or it is damaged.") from error


_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, MemoryError),
    *(LookupError, TypeError, ValueError, AttributeError),
)


@cache
def versions() -> dict[str, str]:
    """The versions of Python and of the libraries that can affect a figure."""
    found = {"python": platform.python_version()}
    for name in _LIBRARIES:
        try:
            found[name] = metadata.version(name)
        except metadata.PackageNotFoundError:
            found[name] = "unknown"  # run from a source folder
    return found


@cache
def _adapter() -> TypeAdapter[list[Result]]:
    # In a list, because a dataclass by itself takes no configuration.
    return TypeAdapter(list[Result], config=ConfigDict(arbitrary_types_allowed=True))


def _plain(record: Any) -> Document:
    return {field.name: getattr(record, field.name) for field in fields(record)}


def _columns(table: Document | None, array: Callable[[str], Array]) -> dict[str, Array]:
    if table is None:
        return {}
    values = np.ascontiguousarray(array(table["array"]).T, np.float64)
    columns = dict(zip(table["columns"], values, strict=True))
    return columns | {"row": columns["row"].astype(np.int64)}


def _experiment(table: Document, folder: Path) -> Experiment:
    parts = {kind: parse_or_absent(table[kind], kind) for kind in ("stream", "evaluator")}
    for kind in ("learner", "detector"):
        parts[f"{kind}s"] = [parse_or_absent(spec, kind) for spec in table[f"{kind}s"]]
    return from_table(table | parts, folder)
