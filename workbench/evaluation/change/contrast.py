"""The chi-squared test that all findings of change rest on."""

from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Floats

_LEAST_EXPECTED = 2.5  # rarer cells are left out, as the test would not hold for them


class Contrast(NamedTuple):
    p: Floats
    size: Floats  # 0 for no more difference than chance gives, up to 1 for nothing in common


def contrast(before: Floats, after: Floats) -> Contrast:
    """Whether outcomes differ between two periods, within groups.

    The arrays hold counts by test, group and outcome. There is one result per test.
    """
    from scipy.special import chdtrc

    early, late = before.sum(axis=2, keepdims=True), after.sum(axis=2, keepdims=True)
    share = early / np.maximum(early + late, 1e-12)
    both = before + after
    usable = both * np.minimum(share, 1 - share) >= _LEAST_EXPECTED
    variance = np.where(usable, both * share * (1 - share), np.inf)
    statistic = ((before - both * share) ** 2 / variance).sum(axis=(1, 2))
    # A group's outcomes cost one degree of freedom, less the part of it that was left out.
    covered = (both * usable).sum(axis=2) / np.maximum(both.sum(axis=2), 1e-12)
    freedom = (usable.sum(axis=2) - covered).sum(axis=1)
    rows = np.maximum(both.sum(axis=(1, 2)), 1)
    size = np.sqrt(np.maximum(statistic - freedom, 0) / rows)
    return Contrast(chdtrc(np.maximum(freedom, 1), statistic), np.minimum(size, 1))


def spread_contrast(before: Floats, after: Floats) -> Contrast:
    """Per feature, from counts by feature, bin and class: did its distribution move?"""
    return contrast(before.sum(axis=2)[:, None], after.sum(axis=2)[:, None])


def relation_contrast(before: Floats, after: Floats) -> Contrast:
    """Per feature, from counts by feature, bin and class: did its relation to the class change?

    The classes are first brought to the same balance, or a new balance would show in every feature.
    """
    totals = [table.sum(axis=1, keepdims=True) for table in (before, after)]
    early, late = (t / np.maximum(t.sum(axis=2, keepdims=True), 1e-12) for t in totals)
    common = np.minimum(early, late)
    return contrast(before * common / early.clip(1e-12), after * common / late.clip(1e-12))
