"""Writing files so that a crash or a full disk never leaves half of one."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workbench.core.errors import WorkbenchError


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A temporary path to write to, which replaces `path` once the block ends well."""
    target = Path(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(4)}-{target.name}")
    try:
        if target.exists() and not target.is_file():
            raise WorkbenchError(f"Cannot write {path}: it is a folder or a device. Name a file.")
        target.parent.mkdir(parents=True, exist_ok=True)
        if replacing := target.exists():  # a private file stays private
            draft.touch(0o600)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if replacing and target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise WorkbenchError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        if draft.exists():
            draft.unlink()


def write_text(path: str | os.PathLike[str], text: str) -> None:
    with atomic_path(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def inert(cell: object) -> object:
    """A report's CSV cell, marked as text if a spreadsheet would run it as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
