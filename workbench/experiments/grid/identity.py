"""What decides a cell's numbers: its settings, its code and the contents of its files."""

import hashlib
import inspect
import secrets
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from workbench.core.component import Component
from workbench.core.parameters import parameters
from workbench.streams.files.labels import mulan_file
from workbench.streams.files.table import Table

_PACKAGE = Path(__file__).parents[2]
_COMPUTING = ("core", "streams", "algorithms", "evaluation", "experiments")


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
        rows = _rows_hash(value) if isinstance(value, Table) else None
        return type(value).__name__, code_hash(type(value)), settings, rows
    return value  # a plain parameter, which its `repr` states in full


def _rows_hash(table: Table) -> str:
    with table.open() as reader:
        digest = hashlib.sha256(repr(reader.schema).encode())
        for block in reader.blocks():
            inputs = (block.X.data, block.X.indices, block.X.indptr) if block.sparse else (block.X,)
            for array in (*inputs, block.y, block.w, block.ids):
                digest.update(array.tobytes())
    return digest.hexdigest()


def with_companions(path: Path) -> list[Path]:
    """A data file, and the file of labels beside it if it has one."""
    return list(dict.fromkeys(filter(None, [path, mulan_file(path)])))


def file_hashes(path: Path) -> dict[str, str]:
    """The SHA-256 of a data file and its companions, by name; empty if it cannot be read."""
    try:
        found = {}
        for file in with_companions(path):
            status = file.stat()
            found[file.name] = _sha256(file, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        return found if path.is_file() else {}
    except OSError, ValueError:
        return {}


@lru_cache(maxsize=4096)
def _sha256(file: Path, *stamp: int) -> str:
    if not file.is_file():  # a pipe or a device has no end
        return ""
    with file.open("rb") as source:
        return hashlib.file_digest(source, "sha256").hexdigest()


def code_hash(cls: type) -> str:
    """A hash of the workbench and of the file that defines a class, so an edited plug-in reruns."""
    if "<locals>" in cls.__qualname__:  # made by a function, from values that no file shows
        return _unknown_code(cls)
    try:
        file = Path(inspect.getfile(cls))
        return _workbench_hash() + _text_hash(file, file.stat().st_mtime_ns)
    except OSError, TypeError:
        return _unknown_code(cls)


@cache
def _workbench_hash() -> str:
    """Most of a learner's code lies outside its own file, and may change within one version."""
    files = (file for name in _COMPUTING for file in (_PACKAGE / name).rglob("*.py"))
    return fingerprint(sorted(_text_hash(file, 0) for file in files))


@cache
def _text_hash(file: Path, stamp: int) -> str:
    return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


@cache
def _unknown_code(cls: type) -> str:
    """For a class with no file, such as one typed at a prompt, only this program trusts a cell."""
    return secrets.token_hex()
