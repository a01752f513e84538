"""What decides a cell's numbers: its settings, its code and the contents of its files."""

import hashlib
import inspect
import pickle
import re
import secrets
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from workbench.core.component import Component
from workbench.core.parameters import parameters
from workbench.experiments.result_files import versions


def fingerprint(value: Any) -> str:
    """A hash that stays the same when files move, and changes when their contents do."""
    return hashlib.sha256(repr(_essence(value)).encode()).hexdigest()


def _essence(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_essence(item) for item in value]
    if isinstance(value, Component):
        described = parameters(type(value))
        settings = {
            name: file_hashes(Path(part).expanduser())
            if described[name].editor == "file" and part
            else _essence(part)
            for name, part in value
        }
        return type(value).__name__, code_hash(type(value)), settings
    if value is None or isinstance(value, str | int | float):
        return value
    return hashlib.sha256(pickle.dumps(value)).hexdigest()  # data in memory; never unpickled


def with_companions(path: Path) -> list[Path]:
    """A data file, and the label files beside it that its reader may consult."""
    stem = re.sub(r"(?i)(\.arff)?(\.gz)?$", "", path.name)
    stems = dict.fromkeys([stem, re.sub(r"(?i)[-_](train|test)$", "", stem)])
    return [path, *filter(Path.is_file, (path.with_name(f"{name}.xml") for name in stems))]


def file_hashes(path: Path) -> dict[str, str]:
    """The SHA-256 of a data file and its companions, by name; empty if it cannot be read."""
    try:
        found = {}
        for file in with_companions(path):
            status = file.stat()
            found[file.name] = _sha256(file, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return found if path.is_file() else {}
    except (OSError, ValueError):
        return {}


@lru_cache(maxsize=4096)
def _sha256(file: Path, *stamp: int) -> str:
    if not file.is_file():  # a pipe or a device has no end
        return ""
    with file.open("rb") as source:
        return hashlib.file_digest(source, "sha256").hexdigest()


def code_hash(cls: type) -> str:
    """A hash of the release and of the file that defines a class, so an edited plug-in reruns."""
    try:
        file = Path(inspect.getfile(cls))
        return _text_hash(file, file.stat().st_mtime_ns)
    except (OSError, TypeError):
        return _unknown_code(cls)


@cache
def _text_hash(file: Path, stamp: int) -> str:
    text = versions()["stream-workbench"].encode() + file.read_bytes().replace(b"\r\n", b"\n")
    return hashlib.sha256(text).hexdigest()


@cache
def _unknown_code(cls: type) -> str:
    """A class typed at a prompt has no file, so only this program can trust its cells."""
    return secrets.token_hex()
