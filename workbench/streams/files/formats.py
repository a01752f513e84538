"""Tells a file's format from its beginning, and else from its name."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.core.errors import DataError
from workbench.streams.files.source import Source
from workbench.streams.files.text import plain_name, read_chunks

if TYPE_CHECKING:
    from workbench.streams.files.file import File

_LIBSVM_ROW = re.compile(r"\s*([-+.,\w]+\s+)?(qid:\d+\s+)?\d+:[-+.\deE]+(\s+\d+:[-+.\deE]+)?(\s|$)")
_OTHER_TEXT = {
    r'\[?\s*\{\s*("|$)|\[$': "JSON",
    r"<(!doctype|html|\?xml)": "a web page or XML",
    "version https://git-lfs": "a Git LFS pointer to a file that was not downloaded",
}


def source_of(path: Path, choices: File) -> Source:
    if not path.is_file():
        cause = "is a folder, not a file" if path.is_dir() else "does not exist"
        raise DataError(f"{path} {'is not a regular file' if path.is_fifo() else cause}.")
    with path.open("rb") as file:
        magic = file.read(4)
    suffix = plain_name(path).suffix.lower()
    if magic == b"PAR1" or (magic and suffix == ".parquet"):
        from workbench.streams.files.columnar import Parquet

        return Parquet(path)
    if magic in (b"PK\3\4", b"\xd0\xcf\x11\xe0"):
        raise DataError(f"{path.name} is a workbook or an archive. Save it as CSV, or unpack it.")
    line = _first_line(path, choices.encoding)
    if suffix == ".arff" or line.lower().startswith(("@relation", "@attribute")):
        from workbench.streams.files.arff import Arff

        return Arff(path, choices.encoding)
    if suffix == ".ts" or line.lower().startswith("@problemname"):
        from workbench.streams.files.series import Series

        return Series(path, choices.encoding)
    for start, what in _OTHER_TEXT.items():
        if re.match(start, line, re.I):
            raise DataError(f"{path.name} is {what}, not ARFF, CSV, Parquet, LibSVM or .ts data.")
    tabular = suffix in (".csv", ".tsv") or choices.separator
    if suffix in (".libsvm", ".svm", ".svmlight") or (not tabular and _LIBSVM_ROW.match(line)):
        from workbench.streams.files.libsvm import LibSvm

        return LibSvm(path, choices.encoding)
    from workbench.streams.files.delimited import Delimited

    return Delimited(path, choices)


def _first_line(path: Path, encoding: str) -> str:
    """The beginning of the first line that is neither empty nor a comment."""
    comment = ""
    for chunk in read_chunks(path, encoding, 1, 2**13):
        for _, line in chunk.numbered():
            if (line := line.strip()[:200]) and line[0] not in "%#":
                return line
            comment = comment or line
    if not comment:
        raise DataError(f"{path.name} is empty.")
    return comment
