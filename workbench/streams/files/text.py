"""Text files, compressed or not, in chunks of whole lines."""

import io
import lzma
import zlib
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.core.errors import DataError
from workbench.streams.files.source import Source

MAX_LINE = 32_000_000  # characters
CHUNK = 2**21
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}


class Chunk(NamedTuple):
    data: bytes  # UTF-8; every line ends in \n
    line: int  # the number of the first
    length: int  # in lines

    def numbered(self) -> Iterator[tuple[int, str]]:
        return enumerate(self.data.decode().split("\n")[:-1], self.line)


def plain_name(path: Path) -> Path:
    """The path without its .gz, .bz2 or .xz."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


class TextSource(Source):
    def __init__(self, path: Path, encoding: str) -> None:
        self.path, self.encoding, self.name = path, encoding, path.name
        self.columns = []

    def chunks(self, first_line: int = 1, size: int | None = None) -> Iterator[Chunk]:
        # Every chunk costs a little for each column, so wide files come in larger ones.
        size = size or (CHUNK if self.sparse else min(max(CHUNK, 2000 * len(self.columns)), 2**23))
        return read_chunks(self.path, self.encoding, first_line, size, self)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines, for reading a header."""
        for chunk in self.chunks(size=2**15):
            yield from chunk.numbered()


def read_chunks(
    path: Path, encoding: str, first_line: int, size: int, source: Source | None = None
) -> Iterator[Chunk]:
    """The file from `first_line` on. `source` is told of the progress."""
    total, line, consumed = path.stat().st_size, 1, 0
    packing = COMPRESSIONS.get(path.suffix.lower())
    with path.open("rb") as raw:
        binary = import_module(packing).open(raw) if packing else raw
        # Bytes that are not of this encoding become surrogates, so that their line can be named.
        with io.TextIOWrapper(binary, encoding, errors="surrogateescape") as file:
            while text := _read(file, size, path, line):
                data, cause = _encode(text.removeprefix("\ufeff"), encoding)
                length = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
                consumed += len(data)
                if source:
                    source.progress, source.consumed = raw.tell() / max(total, 1), consumed
                skip = max(0, first_line - line)
                if skip < length:
                    rest = data.split(b"\n", skip)[-1] if skip else data
                    yield Chunk(rest, line + skip, length - skip)
                line += length
                if cause:
                    raise DataError(f"{path.name}, line {line}: {cause}")


def _read(file: io.TextIOWrapper, size: int, path: Path, line: int) -> str:
    try:
        text = file.read(size)
        return text + file.readline(MAX_LINE + 1) if text and text[-1] != "\n" else text
    except UnicodeError:
        raise DataError(f"{path.name}, from line {line} on: {_not_text(file.encoding)}") from None
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        if getattr(error, "errno", None):
            raise
        raise DataError(
            f"{path.name}: the compressed file is cut short or damaged ({error})."
        ) from None


def _encode(text: str, encoding: str) -> tuple[bytes, str]:
    """The whole lines up to the first that cannot be read, and why that one cannot."""
    end, cause = len(text), ""
    if end > MAX_LINE and not text.endswith("\n") and end - text.rfind("\n") > MAX_LINE:
        end, cause = end - 1, f"the line is longer than the limit of {MAX_LINE:,} characters."
    if (zero := text.find("\0")) >= 0:
        end, cause = zero, _not_text(encoding)
    try:
        data = text[:end].encode()
    except UnicodeEncodeError as error:
        data, cause = text[: error.start].encode(), _not_text(encoding)
    if cause:
        return data[: data.rfind(b"\n") + 1], cause
    return data if data.endswith(b"\n") else data + b"\n", ""


def _not_text(encoding: str) -> str:
    return (
        f"this is not {encoding} text. If it is text, give its encoding, "
        'such as encoding="cp1252", "latin-1" or "utf-16".'
    )
