"""A data file as a stream."""

import re
from pathlib import Path
from typing import ClassVar
from xml.etree import ElementTree

import numpy as np

from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.schema import Feature, Schema
from workbench.core.stream import Reader, Stream
from workbench.streams.files.memory import MemoryReader


class File(Stream):
    """Rows from a data file: ARFF, CSV or TSV."""

    positional: ClassVar[tuple[str, ...]] = ("path",)

    path: str = param(..., "The data file.", editor="file")

    def open(self, seed: int = 1) -> Reader:
        path = Path(self.path)
        text = path.read_text(encoding="utf-8")
        read = _arff if path.suffix == ".arff" else _delimited
        columns, values, targets, sparse = read(path, text)
        inputs = [j for j in range(len(columns)) if j not in targets]
        features = tuple(columns[j] for j in inputs)
        y = np.nan_to_num(values[:, targets], nan=-1)
        if len(targets) > 1:
            schema = Schema(features, labels=tuple(columns[j].name for j in targets), sparse=sparse)
        else:
            name, classes = columns[targets[0]]
            y = y[:, 0]
            if not classes:
                found, y = np.unique(y, return_inverse=True)
                classes = tuple(f"{value:g}" for value in found)
            schema = Schema(features, classes, target=name, sparse=sparse)
        return MemoryReader(schema, Block.of(schema, values[:, inputs], y))


def _delimited(path: Path, text: str) -> tuple[list[Feature], np.ndarray, list[int], bool]:
    lines = text.splitlines()
    if path.suffix == ".tsv":
        values = np.loadtxt(lines, delimiter="\t")
        names = ["target", *(f"att{j}" for j in range(1, values.shape[1]))]
        return list(map(Feature, names)), values, [0], False
    values = np.loadtxt(lines[1:], delimiter=",")
    return list(map(Feature, lines[0].split(","))), values, [values.shape[1] - 1], False


def _arff(path: Path, text: str) -> tuple[list[Feature], np.ndarray, list[int], bool]:
    head, body = re.split(r"(?im)^@data\s*$", text, maxsplit=1)
    columns = []
    for name, kind in re.findall(r"(?im)^@attribute\s+('.*'|\S+)\s+(.*)", head):
        listed = kind.strip()[1:-1].split(",") if kind[0] == "{" else []
        columns.append(Feature(name.strip("'").replace("\\'", "'"), tuple(map(str.strip, listed))))
    codes = [{value: code for code, value in enumerate(c.values)} for c in columns]
    lines = [line.strip() for line in body.splitlines() if line.strip() and line[0] != "%"]
    values = np.zeros((len(lines), len(columns)))
    for row, line in zip(values, lines, strict=True):
        cells = line.strip("{},").split(",")
        pairs = (cell.split() for cell in cells if cell) if line[0] == "{" else enumerate(cells)
        for at, cell in pairs:
            j = int(at)
            row[j] = np.nan if cell == "?" else codes[j][cell] if codes[j] else float(cell)
    xml = path.with_name(re.sub(r"-(train|test)$", "", path.stem) + ".xml")
    targets = [len(columns) - 1]
    if xml.exists():
        names = {node.get("name") for node in ElementTree.parse(xml).iter()}
        targets = [j for j, column in enumerate(columns) if column.name in names]
    elif meka := re.search(r": -C (-?\d+)", head):
        count = int(meka[1])
        targets = list(range(count) if count > 0 else range(len(columns) + count, len(columns)))
    return columns, values, targets, lines[0][0] == "{"
