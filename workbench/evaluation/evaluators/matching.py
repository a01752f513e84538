"""Reading a test set in the terms of its training set, whatever order it names things in."""

from collections.abc import Generator, Sequence
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from workbench.core.arrays import Ints
from workbench.core.block import Block
from workbench.core.component import parts
from workbench.core.data_paths import data_files
from workbench.core.errors import DataError
from workbench.core.schema import Feature, Schema
from workbench.core.seeds import retake
from workbench.core.stream import Reader, Stream
from workbench.streams.drift.drift_stream import DriftStream
from workbench.streams.filters.imbalance import Imbalance

_TEST_TAKE = 2**32  # beyond the takes of a timeline's concepts


class PairedReader(Reader):
    """Reads a training stream. Its schema has the classes and values of the test stream too."""

    def __init__(self, training: Stream, test: Stream, seed: int) -> None:
        with ExitStack() as opened:
            self.training = opened.enter_context(training.open(seed))
            source = opened.enter_context(test.open(_test_seed(training, test, seed)))
            self.test = _Matched(source, self.training.schema)
            self._opened = opened.pop_all()
        super().__init__(self.test.schema)

    def _read(self, rows: int) -> Block | None:
        return self.training.read(rows)

    def expected_rows(self) -> int | None:
        return self.training.expected_rows()

    def test_rows(self, trained: int) -> Generator[None, None, tuple[Reader, int | None]]:
        """The test reader, and how many rows to take from it; None for all.

        A generator gives the rows that follow those it would have given for training.
        """
        if self.test.source.expected_rows() is not None:
            return self.test, None
        for _ in self.test.source.blocks(trained):
            yield
        return self.test, trained

    def close(self) -> None:
        self._opened.close()


def _test_seed(training: Stream, test: Stream, seed: int) -> int:
    """Where rows are dropped or arranged in segments, skipping cannot pass those that were learned.

    A generated test set then draws other rows of the same concept.
    """
    arranged = any(isinstance(part, DriftStream | Imbalance) for part in parts((training, test)))
    return retake(seed, _TEST_TAKE) if arranged and not data_files(test) else seed


class _Matched(Reader):
    def __init__(self, source: Reader, training: Schema) -> None:
        own = source.schema
        if (own.multi_label, own.uncertain) != (training.multi_label, training.uncertain):
            raise DataError("The test set is another kind of stream than the training set.")
        self.source = source
        self.columns = _places(
            [f.name for f in training.features], [f.name for f in own.features], "feature"
        )
        self.labels = _places(training.labels, own.labels, "label")
        self.codes: dict[int, Ints] = {}  # for the features whose values need new codes
        features = []
        for j, feature in enumerate(training.features):
            theirs = own.features[self.columns[j]].values
            if bool(theirs) != bool(feature.values):
                raise DataError(
                    f"The feature {feature.name} is nominal in only one of the training and test "
                    "sets. Give it the same type in both."
                )
            values, codes = _merged(feature.values, theirs)
            features.append(Feature(feature.name, values))
            if values[: len(theirs)] != theirs:
                self.codes[j] = codes
        if own.classes and not set(own.classes) & set(training.classes):
            raise DataError(
                f"The test set shares no class with the training set: it has {own.classes[0]!r}, "
                f"for one, and the training set {training.classes[0]!r}. Spell them alike."
            )
        classes, codes = _merged(training.classes, own.classes)
        self.classes = np.append(codes, -1)
        super().__init__(replace(training, features=tuple(features), classes=classes))

    def _read(self, rows: int) -> Block | None:
        block = self.source.read(rows)
        if block is None:
            return None
        X = (block.dense() if self.codes else block).X[:, self.columns]
        for j, codes in self.codes.items():
            known = ~np.isnan(X[:, j])
            X[known, j] = codes[X[known, j].astype(np.int64)]
        y = block.y[:, self.labels] if self.schema.multi_label else self.classes[block.y]
        checked = Block.of(self.schema, X, y, block.w)
        return Block(checked.X, checked.y, checked.w, block.ids)


def _merged(known: tuple[str, ...], given: tuple[str, ...]) -> tuple[tuple[str, ...], Ints]:
    """The known names followed by the new ones, and the position of each given name in them."""
    names = tuple(dict.fromkeys((*known, *given)))
    position = {name: code for code, name in enumerate(names)}
    return names, np.array([position[name] for name in given], np.int64)


def _places(wanted: Sequence[str], given: Sequence[str], noun: str) -> Ints:
    """Where each wanted column is: by name, or in order where no name is shared."""
    position = {name: place for place, name in enumerate(given)}
    missing = [name for name in wanted if name not in position]
    if len(wanted) != len(given):
        raise DataError(
            f"The training set has {len(wanted):,} {noun}s and the test set {len(given):,}. "
            "Give both the same columns; pad shorter series with missing values."
        )
    if len(missing) == len(wanted):
        return np.arange(len(wanted))
    if missing:
        raise DataError(f"The test set has no {noun} named {missing[0]}. Name the columns alike.")
    return np.array([position[name] for name in wanted])
