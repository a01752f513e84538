import numpy as np
import pytest
from scipy import stats

from workbench.evaluation import statistics


def test_a_worked_example():
    # Rank sums 5, 8 and 11: chi-squared = 12 / (4·3·4) · (25 + 64 + 121) − 3·4·4 = 4.5.
    scores = np.array([[9, 8, 7], [9, 8, 6], [9, 5, 6], [8, 9, 4]], float)
    test = statistics.friedman(scores)
    assert test.mean_ranks.tolist() == [1.25, 2, 2.75]
    assert (test.statistic, test.p_value) == pytest.approx((4.5, np.exp(-4.5 / 2)))
    # Tables of the studentized range give 3.314 for three groups.
    assert test.critical_difference == pytest.approx(3.314 / 2**0.5 * (12 / 24) ** 0.5, abs=1e-3)
    # The first beats the third four times: 2 of the 16 patterns of signs are as extreme.
    pair = statistics.wilcoxon_holm(scores)[1]
    assert (pair.wins, pair.p_value, pair.adjusted) == (4, 2 / 16, 3 * 2 / 16)


@pytest.mark.parametrize("rows", [4, 8, 20, 60])
@pytest.mark.parametrize("levels", [5, 10**6])
def test_agrees_with_scipy_with_and_without_ties(rows, levels):
    scores = np.random.default_rng(rows).integers(levels, size=(rows, 4)).astype(float)
    test, expected = statistics.friedman(scores), stats.friedmanchisquare(*scores.T)
    assert (test.statistic, test.p_value) == pytest.approx(tuple(expected))
    np.testing.assert_equal(statistics.ranks(scores), stats.rankdata(-scores, axis=1))
    for pair in statistics.wilcoxon_holm(scores):
        expected = stats.wilcoxon(scores[:, pair.first], scores[:, pair.second])
        assert pair.p_value == pytest.approx(expected.pvalue)


def test_equal_learners_do_not_differ():
    assert statistics.friedman(np.ones((20, 3))).p_value == 1
    assert {pair.adjusted for pair in statistics.wilcoxon_holm(np.ones((20, 3)))} == {1}


def test_too_little_data():
    with pytest.raises(statistics.TooLittleDataError):
        statistics.friedman(np.eye(3)[:2])
    needed = statistics.rows_needed(3)
    always = [np.arange(1.0, n + 1)[:, None] * [3, 2, 1] for n in (needed - 1, needed)]
    assert [statistics.wilcoxon_holm(s)[0].adjusted < 0.05 for s in always] == [False, True]


def test_cliques_are_maximal():
    assert statistics.cliques(np.array([2.0, 1.0, 2.6, 5.0, 1.5]), 1.2) == [[1, 4, 0], [4, 0, 2]]


def test_bands_are_students_intervals():
    samples = np.array([[1.0, 5], [2, np.nan], [4, np.nan]])
    mean, margin = statistics.mean_band(samples)
    interval = stats.ttest_1samp(samples[:, 0], 0).confidence_interval()
    assert (mean[0] - margin[0], mean[0] + margin[0]) == pytest.approx(tuple(interval))
    assert mean[1] == 5 and np.isnan(margin[1])
