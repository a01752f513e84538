"""The tuples of an uncertain stream: runs of rows that share an id."""

import numpy as np

from workbench.core.arrays import Bools, Ints


def first_rows(ids: Ints, previous: int = -1) -> Bools:
    """Which rows begin a tuple, given the id of the row before them."""
    first = np.empty(len(ids), np.bool_)
    first[:1] = ids[:1] != previous
    np.not_equal(ids[1:], ids[:-1], out=first[1:])
    return first


class TupleStarts:
    """Finds the rows that begin a tuple, from block to block. In a certain stream, all do."""

    def __init__(self, uncertain: bool) -> None:
        self.uncertain = uncertain
        self.previous = -1

    def among(self, ids: Ints) -> Ints:
        """Their positions in `ids`, which follow the ids of the last call."""
        if not (self.uncertain and len(ids)):
            return np.arange(len(ids))
        previous, self.previous = self.previous, int(ids[-1])
        return np.flatnonzero(first_rows(ids, previous))
