"""A wide, sparse multi-label stream, shaped like tagged articles."""

from functools import lru_cache

import numpy as np

from workbench.core.arrays import Array, Matrix
from workbench.core.component import param
from workbench.core.schema import Feature, Schema
from workbench.core.seeds import generator, row_generator
from workbench.core.stream import Reader
from workbench.streams.generators.base import ConceptReader
from workbench.streams.generators.label_sets import MAX_LABELS, LabelGenerator, LabelSets

TOPIC_WORDS = 50
STOP_WORDS = 50  # the commonest words are taken to have been removed


class MultiLabelText(LabelGenerator):
    """Sparse word counts of invented documents, in which each label has words of its own.

    The other words follow Zipf's law. A drift in concept gives labels new words.

    >>> MultiLabelText(features=300_000, labels=200).open().take(10).X.shape
    (10, 300000)
    """

    features: int = param(5_000, "The size of the vocabulary.", ge=10, le=2_000_000)
    labels: int = param(20, "The number of labels.", ge=2, le=MAX_LABELS)
    words: int = param(60, "Words in a document.", ge=1, le=1_000)
    topical: float = param(0.3, "The share of the words that come from the labels.", ge=0, le=1)

    def open_concept(self, seed: int, index: int) -> Reader:
        return _Documents(self, seed, self.variant + index)


@lru_cache(maxsize=1)
def _vocabulary(size: int) -> tuple[Feature, ...]:
    return tuple(Feature(f"word {j + 1}") for j in range(size))


def _zipf(draws: Array, size: int, skipped: int) -> Array:
    """Ranks below `size`, whose chances fall as 1 / (rank + skipped)."""
    ranks = skipped * (1 + size / skipped) ** draws - skipped
    return np.minimum(ranks.astype(np.int32), size - 1)


class _Documents(ConceptReader):
    def __init__(self, spec: MultiLabelText, seed: int, concept: int) -> None:
        super().__init__(Schema(_vocabulary(spec.features), labels=spec.label_names(), sparse=True))
        self.spec, self.sets = spec, LabelSets(spec, seed, concept)
        self.random = row_generator(seed, "words", concept)
        first, later = (
            generator(seed, "topics", index).integers(
                spec.features, size=(spec.labels, TOPIC_WORDS)
            )
            for index in (0, concept)
        )
        touched = spec.touched(seed) & (spec.drift == "concept")
        self.topics = np.where(touched[:, None], later, first)

    def draw(self, rows: int) -> tuple[Matrix, Array]:
        from scipy import sparse

        spec, y = self.spec, self.sets.draw(rows)
        kinds, ranks = self.random.random((rows, 2, spec.words)).swapaxes(0, 1)
        words = _zipf(ranks, spec.features, STOP_WORDS)
        sizes = y.sum(axis=1)
        row, place = np.nonzero((kinds < spec.topical) & (sizes > 0)[:, None])
        which = (kinds[row, place] / spec.topical * sizes[row]).astype(np.int64)
        label = np.nonzero(y)[1][(np.cumsum(sizes) - sizes)[row] + which]
        words[row, place] = self.topics[label, _zipf(ranks[row, place], TOPIC_WORDS, 2)]
        starts = np.arange(0, words.size + 1, spec.words, dtype=np.int32)
        X = sparse.csr_array((np.ones(words.size), words.ravel(), starts), (rows, spec.features))
        X.sum_duplicates()
        return X, y
