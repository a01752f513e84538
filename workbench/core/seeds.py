"""One seed feeds every random choice, through a separate generator for each purpose."""

import hashlib

import numpy as np

SEEDS = 2**63  # seeds lie below this; what lies above counts retakes


def derive(seed: int, *purpose: str | int) -> int:
    """A seed of its own for one purpose, such as `derive(seed, "member", 3)`."""
    text = "/".join(map(str, (seed % SEEDS, *purpose)))
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1


def generator(seed: int, *purpose: str | int) -> np.random.Generator:
    """Draw from it with one call per block, rows first, and block size cannot change the draws."""
    return np.random.default_rng(derive(seed, *purpose))


def retake(seed: int, take: int) -> int:
    """A seed that makes the same choices, such as a generator's concept, but draws other rows."""
    return seed + take * SEEDS


def row_generator(seed: int, *purpose: str | int) -> np.random.Generator:
    """A faster `generator`, for rows in bulk. Each retake of the seed gives other draws."""
    return np.random.Generator(np.random.SFC64(derive(seed, *purpose, seed // SEEDS)))
