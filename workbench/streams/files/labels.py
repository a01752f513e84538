"""Which columns are labels, by MULAN's XML file or by MEKA's count, and what their values mean."""

import math
import re
from pathlib import Path
from xml.parsers import expat

from workbench.core.errors import DataError
from workbench.streams.files.cells import NO_NUMBER, BadCell, is_number, number
from workbench.streams.files.source import Source, shown
from workbench.streams.files.text import plain_name

_TRUTH = dict.fromkeys(("false", "no", "n", "f"), 0.0) | dict.fromkeys(("true", "yes", "y", "t"), 1)
NO_LABEL = (
    "cannot be the value of a label. The workbench classifies: a label is present (1) or absent "
    "(0), and is neither continuous nor one of more than two values."
)


def mulan_file(path: Path) -> Path | None:
    """The XML file of labels beside a data file, or beside its -train or -test part."""
    stem = plain_name(path).stem
    for name in (stem, re.sub(r"[-_](train|test|tra|tst)\d*$", "", stem, flags=re.I)):
        xml = path.with_name(name + ".xml")
        if xml.is_file():
            with xml.open("rb") as file:
                if b"labels" in file.read(2**16).replace(b"\0", b""):
                    return xml
    return None


def from_mulan(source: Source, xml: Path) -> list[int]:
    names: list[str] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        if tag.rpartition(":")[2] == "label":
            names.append(attributes.get("name", ""))

    def refuse(*_: object) -> None:
        raise DataError(f"{xml.name}: a file of labels cannot declare entities.")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EntityDeclHandler = start, refuse
    try:
        with xml.open("rb") as file:
            parser.ParseFile(file)
    except DataError:
        raise
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise DataError(f"{xml.name} is not valid XML: {error}.") from None
    if not names:
        raise DataError(f'{xml.name} names no labels. Each needs a <label name="...">.')
    positions = {column.name: j for j, column in enumerate(source.columns)}
    for name in names:
        if name not in positions:
            raise DataError(f"{xml.name} names the label {shown(name)}, which {source.name} lacks.")
    return sorted({positions[name] for name in names})


def meka_count(relation: str) -> int:
    """The n of "name: -C n". The -C of a Weka filter's history is not one."""
    match = re.search(r"(?:^|\s)-[Cc]\s+(-?\d{1,9})(?!\.?\d)", relation.partition(":")[2])
    return int(match[1]) if match else 0


def by_count(source: Source, count: int, line: int | None = None) -> list[int]:
    """The first `count` columns, or the last if it is negative."""
    width = len(source.columns)
    if abs(count) >= width:
        raise source.fault(line, f"{abs(count)} labels leave no features among {width} columns.")
    return list(range(count) if count > 0 else range(width + count, width))


def presence(text: str) -> float:
    """1 or 0 for the usual ways to write them, and NaN for a missing value."""
    word = text.lower()
    if word in _TRUTH or word in NO_NUMBER:
        return _TRUTH.get(word, math.nan)
    if is_number(text) and (value := number(text, ".")) in (-1, 0, 1):
        return max(value, 0)
    raise BadCell(NO_LABEL)


def declared_presence(values: tuple[str, ...]) -> list[float] | None:
    """What each declared value means. Of two unknown words, the second is "present"."""
    if len(values) > 2:
        return None
    try:
        meanings = list(map(presence, values))
    except BadCell:
        meanings = []
    return meanings if sorted(meanings) in ([0], [1], [0, 1]) else [0.0, 1.0][: len(values)]
