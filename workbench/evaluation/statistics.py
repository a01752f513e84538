"""Tests of whether learners differ over several data sets, after Demšar (2006).

Scores have a row per data set and a column per learner. Higher is better.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError

_DIGITS = 12  # scores that agree this far are tied, in whatever order their means were summed


class TooLittleDataError(WorkbenchError):
    """A test could not find a difference, or be trusted, however the scores fell."""


@dataclass(frozen=True)
class Friedman:
    statistic: float
    p_value: float
    mean_ranks: Floats
    critical_difference: float  # Nemenyi's: mean ranks at least this far apart differ


@dataclass(frozen=True)
class Pair:
    first: int
    second: int
    wins: int  # of the first
    ties: int
    losses: int
    p_value: float
    adjusted: float  # by Holm's method


def ranks(scores: Floats) -> Floats:
    """Within each row, 1 for the best. Tied scores share their mean rank.

    >>> ranks(np.array([[0.9, 0.7, 0.9]])).tolist()
    [[1.5, 3.0, 1.5]]
    """
    negated = -np.round(scores, _DIGITS)
    result = np.empty(scores.shape)
    for row, ordered, out in zip(negated, np.sort(negated, axis=1), result, strict=True):
        out[:] = (ordered.searchsorted(row) + ordered.searchsorted(row, "right") + 1) / 2
    return result


def friedman(scores: Floats, alpha: float = 0.05, unit: str = "data sets") -> Friedman:
    """Friedman's chi-squared test, corrected for ties, with Nemenyi's critical difference."""
    n, k = scores.shape
    if k < 3 or n < 3:
        raise TooLittleDataError(
            f"Too little data for Friedman's test: it needs 3 learners on 3 {unit}, and there "
            f"are {k} on {n}."
        )
    from scipy import stats

    ranked = ranks(scores)
    mean_ranks, middle = ranked.mean(axis=0), (k + 1) / 2
    spread = ((ranked - middle) ** 2).sum()  # ties shrink it
    between = n * n * ((mean_ranks - middle) ** 2).sum()
    statistic = float((k - 1) * between / spread) if spread else 0.0
    q = stats.studentized_range.ppf(1 - alpha, k, math.inf) / math.sqrt(2)
    difference = float(q * math.sqrt(k * (k + 1) / (6 * n)))
    return Friedman(statistic, float(stats.chi2.sf(statistic, k - 1)), mean_ranks, difference)


def cliques(mean_ranks: Floats, critical_difference: float) -> list[list[int]]:
    """The largest groups of learners, best first, within which none differs from another."""
    order = np.argsort(mean_ranks, kind="stable")
    ends = mean_ranks[order].searchsorted(mean_ranks[order] + critical_difference)
    return [
        order[start:end].tolist()
        for start, end in enumerate(ends)
        if end - start > 1 and (start == 0 or end > ends[start - 1])
    ]


def rows_needed(learners: int, alpha: float = 0.05) -> int:
    """The fewest data sets on which a learner that always wins passes Wilcoxon-Holm."""
    return math.ceil(1 + math.log2(max(1, math.comb(learners, 2)) / alpha))


def wilcoxon_holm(scores: Floats, distinct: bool = False) -> list[Pair]:
    """Wilcoxon's two-sided signed-rank test for every pair. Ties are left out, as in SciPy.

    With `distinct`, rows in which a pair repeats its two scores count once for that pair.
    """
    pairs = list(itertools.combinations(range(scores.shape[1]), 2))
    paired = (np.unique(scores[:, pair], axis=0) if distinct else scores[:, pair] for pair in pairs)
    differences = [np.round(both[:, 0] - both[:, 1], _DIGITS) for both in paired]
    p_values = np.array([_signed_rank(d) for d in differences])
    return [
        Pair(a, b, int((d > 0).sum()), int((d == 0).sum()), int((d < 0).sum()), float(p), float(h))
        for (a, b), d, p, h in zip(pairs, differences, p_values, holm(p_values), strict=True)
    ]


def _signed_rank(differences: Floats) -> float:
    untied = differences[differences != 0]
    if len(differences) > 13 and len(untied):
        from scipy import stats

        return float(stats.wilcoxon(differences).pvalue)
    # SciPy's exact answer, which it takes up to a second a pair to enumerate where ranks tie.
    doubled = (2 * ranks(-np.abs(untied)[None])[0]).astype(int)
    ways = np.zeros(doubled.sum() + 1)
    ways[0] = 1
    for rank in doubled:
        ways[rank:] += ways[:-rank].copy()
    smaller = min(doubled[untied > 0].sum(), doubled[untied < 0].sum())
    return min(1.0, float(2 * ways[: smaller + 1].sum() / ways.sum()))


def holm(p_values: Floats) -> Floats:
    """Adjusted p-values: the chance of any false finding among them stays below alpha.

    >>> holm(np.array([0.01, 0.04, 0.03])).tolist()
    [0.03, 0.06, 0.06]
    """
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def mean_band(samples: Floats, alpha: float = 0.05) -> tuple[Floats, Floats]:
    """Each column's mean, and half of Student's confidence interval; NaN under two samples."""
    from scipy.special import stdtrit

    known = np.isfinite(samples)
    n = known.sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.where(known, samples, 0).sum(axis=0) / n
        variance = (np.where(known, samples - mean, 0) ** 2).sum(axis=0) / (n - 1)
        return mean, stdtrit(n - 1, 1 - alpha / 2) * np.sqrt(variance / n)
