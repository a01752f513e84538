"""A pass over a source, and what is remembered of files that had to be scanned in full."""

from collections import deque
from collections.abc import Generator, Hashable
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.core.block import Block
from workbench.core.errors import DataError, StartOver
from workbench.core.stream import Reader
from workbench.streams.files.layout import Layout
from workbench.streams.files.roles import assign
from workbench.streams.files.source import DATE, Misfit, Source, shown
from workbench.streams.files.survey import Findings, survey
from workbench.streams.files.tuples import Tuples

if TYPE_CHECKING:
    from workbench.streams.files.file import File

# Files whose beginning has proved misleading, with their last full scan and its time stamp.
_scans: dict[Hashable, tuple[Hashable, Any, Findings] | None] = {}


def open_source(source: Source, choices: File, key: Hashable, stamp: Hashable) -> SourceReader:
    """`key` stands for the file and the way to read it, and `stamp` for its present contents."""
    whole, scan = key in _scans, _scans.get(key)
    scan = scan if scan and scan[0] == stamp else None
    try:
        shape = scan[1] if scan else source.measure(whole)
        source.shape(shape)
        roles = assign(source, choices)
        findings = scan[2] if scan else survey(source, roles, choices, whole)
        if whole:
            _scans[key] = stamp, shape, findings
        return SourceReader(Layout(source, roles, findings, choices), None if whole else key)
    except Misfit:
        if whole:
            raise
    _scans[key] = None
    return open_source(source, choices, key, stamp)


class SourceReader(Reader):
    def __init__(self, layout: Layout, key: Hashable = None) -> None:
        """With a `key`, the layout was judged from a sample, and may prove wrong."""
        super().__init__(layout.schema)
        self.layout, self._key = layout, key
        self._blocks = self._pass()
        self._waiting: deque[Block] = deque()
        self._error: DataError | None = None
        self._ended = False
        self._parsed = 0  # rows, or tuples
        self._done = 0  # those of the first waiting block that have been handed out
        # Reading ahead gives a small file its exact length, and a large one a fair estimate.
        self._fetch()
        while not self._ended and layout.source.consumed < layout.source.sample_bytes // 2:
            self._fetch()
        if key is not None and isinstance(self._error, Misfit):
            raise self._error
        if not self._waiting:
            raise self._error or layout.source.fault(None, "there are no rows.")

    @property
    def notes(self) -> list[str]:
        """What was decided for the user."""
        layout, source = self.layout, self.layout.source
        remarks = {
            "Dates count as milliseconds since 1970": [
                j for j in layout.features if layout.columns[j].kind == DATE
            ],
            "Free text is left out": layout.free_text,
            "Left out as an index, remarks or no data": set(source.spare)
            - {*layout.features, *layout.roles.labels, layout.roles.target},
        }
        return [
            *source.notes,
            *layout.findings.notes,
            *(
                f"{why}: {', '.join(shown(source.columns[j].name) for j in sorted(columns)[:10])}."
                for why, columns in remarks.items()
                if columns
            ),
        ]

    def _pass(self) -> Generator[Block]:
        parts = self.layout.parts()
        if self.schema.uncertain:
            yield from Tuples(self.layout.source).blocks(parts)
        else:
            yield from (part.block for part in parts)

    def _fetch(self) -> None:
        try:
            block = next(self._blocks)
        except StopIteration:
            self._ended = True
        except DataError as error:
            self._ended, self._error = True, error
        else:
            self._waiting.append(block)
            self._parsed += int(block.ids[-1]) + 1

    def _read(self, rows: int) -> Block | None:
        if not self._waiting and not self._ended:
            self._fetch()
        if not self._waiting:
            if isinstance(self._error, Misfit) and self._key is not None:
                _scans.setdefault(self._key, None)
                raise StartOver(
                    f"{self._error} The first rows did not show this. Open the stream again, and "
                    "the whole file is scanned first."
                )
            if self._error:
                raise self._error
            return None
        block = self._waiting[0]
        start = int(np.searchsorted(block.ids, self._done))
        end = int(np.searchsorted(block.ids, self._done + rows))
        self._done += rows
        if end == len(block):
            self._waiting.popleft()
            self._done = 0
        return block if end - start == len(block) else block[start:end]

    def expected_rows(self) -> int:
        progress = self.layout.source.progress
        if (self._ended and not self._error) or progress <= 0:
            return self._parsed
        return max(self._parsed + 1, round(self._parsed / progress))

    def close(self) -> None:
        self._blocks.close()
