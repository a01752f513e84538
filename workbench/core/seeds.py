"""One seed feeds every random choice, through a separate generator for each purpose."""

import hashlib

import numpy as np


def derive(seed: int, *purpose: str | int) -> int:
    """A seed of its own for one purpose, such as `derive(seed, "member", 3)`."""
    digest = hashlib.blake2b("/".join(map(str, (seed, *purpose))).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 1


def generator(seed: int, *purpose: str | int) -> "np.random.Generator":
    """Draw from it with one call per block, rows first, and block size cannot change the draws."""
    return np.random.default_rng(derive(seed, *purpose))
