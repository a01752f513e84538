"""Keeping some of a multi-label stream's labels."""

from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from workbench.core.block import Block
from workbench.core.component import param
from workbench.core.errors import DataError, ParameterError
from workbench.core.schema import Schema
from workbench.core.stream import Filter, Reader, Transform


class KeepLabels(Filter):
    """Keeps the most frequent labels of a multi-label stream, and the rarest that do occur.

    It counts them in a pass of its own over the first rows. They stay in their order.

    >>> from workbench import Filtered
    >>> Filtered("MultiLabelGenerator", [KeepLabels(frequent=2, rare=1)]).open().schema.labels
    ('label 1', 'label 2', 'label 8')
    """

    stream_only: ClassVar[str] = "changes the labels"

    frequent: int = param(12, "How many of the most frequent labels to keep.", ge=0, le=10**6)
    rare: int = param(4, "How many of the rarest to keep as well.", ge=0, le=10**6)
    rows: int = param(100_000, "The first rows, in which labels are counted.", ge=1, rare=True)

    @model_validator(mode="after")
    def _keeps_one(self) -> Self:
        if self.frequent + self.rare == 0:
            raise ParameterError("frequent must be at least 1 when rare is 0.", "frequent")
        return self

    def objection(self, schema: Schema) -> str | None:
        return None if schema.multi_label else "KeepLabels needs a multi-label stream."

    def prepared(self, open_stream: Callable[[], Reader]) -> Filter:
        with open_stream() as reader:
            if reason := self.objection(reader.schema):
                raise ParameterError(reason)
            counts = np.zeros(reader.schema.n_outputs, np.int64)
            for block in reader.blocks(self.rows):
                counts += (block.y > 0).sum(axis=0)
        ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
        if not ranked:
            raise DataError(f"KeepLabels found no label in the first {self.rows:,} rows.")
        kept = {*ranked[: self.frequent], *ranked[::-1][: self.rare]}
        return _TheseLabels(kept=tuple(sorted(kept)))

    def build(self, schema: Schema, seed: int = 1) -> Transform:
        raise ParameterError("KeepLabels must count the labels first. Use it in Filtered.")


class _TheseLabels(Filter):
    kept: tuple[int, ...] = param(..., "The labels' positions.")

    def build(self, schema: Schema, seed: int = 1) -> Transform:
        return _Labels(schema, self.kept)


class _Labels(Transform):
    def __init__(self, schema: Schema, kept: tuple[int, ...]) -> None:
        self.kept = kept
        self.schema = replace(schema, labels=tuple(schema.labels[j] for j in kept))

    def apply(self, block: Block, learn: bool = True) -> Block:
        return block.with_targets(block.y.take(self.kept, axis=1))
