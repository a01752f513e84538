"""The LED and waveform generators of Breiman, Friedman, Olshen and Stone (1984)."""

import numpy as np

from workbench.core.arrays import Array, Floats, Ints
from workbench.core.component import param
from workbench.core.kernel import kernel
from workbench.core.schema import Feature, Schema
from workbench.core.seeds import generator, row_generator
from workbench.core.stream import Reader
from workbench.streams.generators.base import ConceptReader, Switching, variant_param

# The digits that light each segment: top, upper left and right, middle, lower left and right, base.
_LIT_BY = ("02356789", "045689", "01234789", "2345689", "0268", "013456789", "0235689")
SEGMENTS = np.array([[str(digit) in digits for digits in _LIT_BY] for digit in range(10)], float)
WAVES = np.maximum(6.0 - np.abs(np.arange(21) - np.array([[6], [14], [10]])), 0)
WAVE_PAIRS = ([0, 0, 1], [1, 2, 2])  # the two waves that each class blends
_BITS = 32  # coin flips taken from one random number


class LED(Switching):
    """The digit shown on a faulty seven-segment display, among irrelevant lights.

    With the default noise, no learner can be right more than 74% of the time (Breiman, Friedman,
    Olshen and Stone, 1984). Later concepts shuffle the features.

    >>> LED().open().schema.n_outputs
    10
    """

    noise: float = param(0.1, "The chance that each segment shows the wrong state.", ge=0, le=1)
    irrelevant: int = param(17, "Further features that say nothing.", ge=0, le=10_000)
    variant: int = variant_param("another order of the features")

    def open_concept(self, seed: int, index: int) -> Reader:
        return _Display(self, seed, self.variant + index)


class Waveform(Switching):
    """Noisy blends of two out of three triangular waves, at 21 points.

    The class says which two (Breiman, Friedman, Olshen and Stone, 1984). Later concepts shuffle
    the features.

    >>> Waveform(irrelevant=19).open().schema.n_features
    40
    """

    irrelevant: int = param(0, "Further features of pure noise; 19 is usual.", ge=0, le=10_000)
    variant: int = variant_param("another order of the features")

    def open_concept(self, seed: int, index: int) -> Reader:
        return _Waves(self, seed, self.variant + index)


def _places(features: int, seed: int, concept: int) -> Ints:
    """The column in which each feature stands."""
    if concept == 0:
        return np.arange(features)
    return generator(seed, "order", concept).permutation(features)


class _Display(ConceptReader):
    def __init__(self, spec: LED, seed: int, concept: int) -> None:
        features = tuple(Feature(f"x{j + 1}", ("off", "on")) for j in range(7 + spec.irrelevant))
        super().__init__(Schema(features, tuple("0123456789"), target="digit"))
        self.noise = spec.noise
        self.places = _places(len(features), seed, concept).astype(np.uint64)
        self.draws_per_row = 8 + -(-spec.irrelevant // _BITS)
        self.random = row_generator(seed, "inputs", concept)

    def draw(self, rows: int) -> tuple[Floats, Ints]:
        X, y = np.empty((rows, len(self.places))), np.empty(rows, np.int64)
        _light(self.random.random((rows, self.draws_per_row)), self.noise, self.places, X, y)
        return X, y


@kernel
def _light(draws: Floats, noise: float, places: Array, X: Floats, y: Ints) -> None:
    for i in range(len(X)):
        digit = y[i] = int(10 * draws[i, 0])
        for j in range(7):
            X[i, places[j]] = (SEGMENTS[digit, j] > 0) ^ (draws[i, 1 + j] < noise)
        for first in range(7, len(places), _BITS):
            coins = int(draws[i, 8 + first // _BITS] * 2.0**_BITS)
            for place in places[first : first + _BITS]:
                X[i, place] = coins & 1
                coins >>= 1


class _Waves(ConceptReader):
    def __init__(self, spec: Waveform, seed: int, concept: int) -> None:
        features = WAVES.shape[1] + spec.irrelevant
        super().__init__(Schema.numeric(features, 3))
        waves = np.zeros((3, features))
        waves[:, _places(features, seed, concept)[: WAVES.shape[1]]] = WAVES
        self.first, self.second = (waves[choice] for choice in WAVE_PAIRS)
        self.blends = row_generator(seed, "blends", concept)
        self.random = row_generator(seed, "inputs", concept)

    def draw(self, rows: int) -> tuple[Floats, Ints]:
        X, y = self.random.standard_normal((rows, self.schema.n_features)), np.empty(rows, np.int64)
        _add_waves(self.blends.random(rows), self.first, self.second, X, y)
        return X, y


@kernel
def _add_waves(draws: Floats, first: Floats, second: Floats, X: Floats, y: Ints) -> None:
    for i in range(len(X)):
        c = y[i] = int(3 * draws[i])
        blend = 3 * draws[i] - c
        for j in range(X.shape[1]):
            X[i, j] += blend * first[c, j] + (1 - blend) * second[c, j]
