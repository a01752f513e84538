"""Label sets as classes. A set is a Python integer, whose bit j is label j."""

import heapq
from collections.abc import Sequence

import numpy as np

from workbench.core.arrays import Array, Bools

MAX_COUNTED = 20_000  # distinct sets; the rarer half is then forgotten
Lesson = list[tuple[int, float]]  # classes, each with its share of a row's weight


def as_sets(present: Bools) -> list[int]:
    packed = np.packbits(present, axis=1, bitorder="little")
    words = np.zeros((len(packed), -(-packed.shape[1] // 8) * 8), np.uint8)
    words[:, : packed.shape[1]] = packed
    if words.shape[1] == 8:
        return words.view("<u8").ravel().tolist()
    return [
        int.from_bytes(row, "little") for row in words.view(f"V{words.shape[1]}").ravel().tolist()
    ]


def as_matrix(sets: Sequence[int], labels: int) -> Array:
    width = -(-labels // 8)
    packed = np.frombuffer(b"".join(one.to_bytes(width, "little") for one in sets), np.uint8)
    return np.unpackbits(packed.reshape(-1, width), axis=1, count=labels, bitorder="little")


def set_name(one: int, labels: Sequence[str]) -> str:
    return ", ".join(name for j, name in enumerate(labels) if one >> j & 1) or "(no label)"


class SetCounts:
    """The weight of each label set so far, in bounded memory."""

    __slots__ = ("commonest", "weights")  # so that `Model.size` does not walk through every set

    def __init__(self) -> None:
        self.weights: dict[int, float] = {}
        self.commonest = 0

    def add(self, one: int, weight: float) -> float:
        """Count a row, and return its set's weight."""
        if len(self.weights) >= MAX_COUNTED:
            self.weights = {kept: self.weights[kept] for kept in self.top(MAX_COUNTED // 2)}
        total = self.weights[one] = self.weights.get(one, 0.0) + weight
        if total > self.weights.get(self.commonest, 0.0):
            self.commonest = one
        return total

    def top(self, most: int) -> list[int]:
        return heapq.nlargest(most, self.weights, key=self.weights.__getitem__)


class SetClasses:
    """The sets that have become classes, and which of them a row with any set teaches."""

    __slots__ = ("_subsets", "b", "capacity", "codes", "counts", "matrix", "strategy")

    def __init__(self, labels: int, capacity: int, strategy: str, b: int) -> None:
        self.capacity, self.strategy, self.b = capacity, strategy, b
        self.counts = SetCounts()
        self.codes: dict[int, int] = {}
        self.matrix = np.zeros((capacity, labels), np.uint8)  # by code
        self._subsets: dict[int, list[int]] = {}  # of the rare sets met since the last new class

    def admit(self, one: int) -> None:
        if len(self.codes) < self.capacity:
            self.matrix[len(self.codes)] = as_matrix([one], self.matrix.shape[1])
            self.codes[one] = len(self.codes)
            self._subsets.clear()

    def lesson(self, one: int, unknown: int) -> Lesson:
        """`unknown` holds the missing labels. Such a row is shared among the sets that fit it."""
        if unknown:
            fitting = self._commonest([known for known in self.codes if known & ~unknown == one])[
                :3
            ]
            if total := sum(map(self._weight, fitting)):
                return [(self.codes[known], self._weight(known) / total) for known in fitting]
        if one in self.codes:
            return [(self.codes[one], 1.0)]
        subsets = self._frequent_subsets(one)
        if self.strategy == "A":
            subsets = sorted(subsets, key=lambda part: (-part.bit_count(), -self._weight(part)))
            return [(self.codes[part], 1.0) for part in subsets[: self.b]]
        return [(self.codes[part], 1.0) for part in subsets if part.bit_count() > self.b]

    def _frequent_subsets(self, one: int) -> list[int]:
        if one not in self._subsets:
            if len(self._subsets) >= MAX_COUNTED:
                self._subsets.clear()
            self._subsets[one] = [part for part in self.codes if part and not part & ~one]
        return self._subsets[one]

    def _weight(self, one: int) -> float:
        return self.counts.weights.get(one, 0.0)

    def _commonest(self, sets: list[int]) -> list[int]:
        return sorted(sets, key=self._weight, reverse=True)
