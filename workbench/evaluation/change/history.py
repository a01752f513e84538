"""How much each feature changed at each point of a run."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Floats, Ints
from workbench.core.block import Block
from workbench.core.schema import Schema
from workbench.evaluation.change import binning
from workbench.evaluation.change.binning import Bins, Sample
from workbench.evaluation.change.contrast import relation_contrast, spread_contrast

_BINS, _CLASSES = 6, 6
_REACH = 3  # samples on each side of a point
_CHANCE = 0.0003  # differences that chance gives more often than this are shown as none


class Changes(NamedTuple):
    """Features by points, from 0 to 1."""

    names: list[str]
    moved: Floats
    relation: Floats


class ChangeHistory:
    """Keeps each sample's counts, so that a growing run is counted only once."""

    def __init__(self, schema: Schema, first: Block) -> None:
        self._columns = binning.columns_of(first)
        features = binning.features_of(schema, self._columns)
        self._names = [feature.name for feature in features]
        sample = Sample.of(first, self._columns)
        X = sample.X if len(sample.X) else np.zeros((1, len(features)))
        self._bins = Bins(X, _BINS, np.array([bool(feature.values) for feature in features]))
        steps = np.diff(X, axis=0)  # a time stamp or a row number always moves: that is no news
        self._news = ((steps < 0).any(axis=0) | ((steps > 0).sum(axis=0) < 10))[:, None]
        self._label = int((sample.y > 0).sum(axis=0).argmax()) if schema.multi_label else None
        known = np.arange(2 if schema.multi_label else schema.n_outputs)
        self._classes = binning.commonest(np.append(self._targets(sample), known), _CLASSES)
        self._counts: dict[int, Floats] = {}

    def _targets(self, sample: Sample) -> Ints:
        return sample.y if self._label is None else (sample.y[:, self._label] > 0).astype(np.int64)

    def _count(self, block: Block) -> Floats:
        sample = Sample.of(block, self._columns)
        y = self._classes[self._targets(sample)]
        classes = int(self._classes[:-1].max()) + 1
        return binning.counts(self._bins.codes(sample.X), self._bins.size, y, classes)

    def changes(self, samples: Sequence[tuple[int, Block]]) -> Changes:
        """The change at the end of each sample but the last, given each one's row and rows."""
        counted, previous = {}, 0
        for row, block in samples:
            fresh = block[block.ids >= previous]  # samples that overlap would look too alike
            counted[row] = self._counts[row] if row in self._counts else self._count(fresh)
            previous = row
        self._counts, tables = counted, list(counted.values())
        moved, relation = np.zeros((2, len(self._names), len(tables) - 1))
        for at in range(1, len(tables)):
            before = np.sum(tables[max(0, at - _REACH) : at], axis=0)
            after = np.sum(tables[at : at + _REACH], axis=0)
            for heat, test in ((moved, spread_contrast), (relation, relation_contrast)):
                p, size = test(before, after)
                heat[:, at - 1] = size * (p < _CHANCE)
        return Changes(self._names, moved * self._news, relation * self._news)
