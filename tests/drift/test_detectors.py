"""Detectors against MOA's alarms, and on errors that are fractions or never change."""

import csv
import json

import numpy as np
import pytest
from scipy import stats

import workbench as wb
from tests.support import shared
from workbench.core import registry
from workbench.core.detector import DRIFT, WARNING

every_detector = pytest.mark.parametrize(
    "cls", registry.components("detector"), ids=lambda cls: cls.__name__
)


def alarms(detector, errors):
    return np.flatnonzero(detector.build().watch(errors) == DRIFT).tolist()


def reference(name):
    """The error sequence, and the alarms that MOA's detector raises on it."""
    with shared("reference/moa-alarms.tsv").open() as file:
        rows = dict(csv.reader(file, delimiter="\t"))
    return np.loadtxt(shared("reference/error-sequence.txt")), json.loads(rows[name])


@pytest.mark.parametrize(
    ("ours", "moas"),
    {
        "DDM": "DDM",
        "EDDM": "EDDM",
        "PageHinkley": "PageHinkleyDM",
        "CUSUM": "CusumDM",
        "HDDMA": "HDDM_A_Test",
        "HDDMW": "HDDM_W_Test",
        "RDDM": "RDDM",
        "EWMA": "EWMAChartDM",
    }.items(),
)
def test_alarms_come_on_the_same_rows_as_moas(ours, moas):
    errors, expected = reference(moas)
    assert alarms(wb.parse(ours), errors) == expected


def test_adwin_first_finds_each_change_when_moas_does():
    errors, moas = reference("ADWINChangeDetector")
    ours = alarms(wb.ADWIN(), errors)
    assert ours[:2] == [moas[0], next(row for row in moas if row > 9000)]


def test_stepd_gives_moas_alarms_except_where_the_error_fell():
    errors, moas = reference("STEPD")
    rises = [
        row for row in moas if errors[row - 29 : row + 1].mean() > errors[row - 300 : row].mean()
    ]
    assert alarms(wb.STEPD(), errors) == rises != moas


def test_kswin_finds_the_jump():
    errors, _ = reference("STEPD")
    assert any(3000 < row < 3150 for row in alarms(wb.KSWIN(), errors))


def test_kswin_measures_the_kolmogorov_smirnov_distance():
    errors, trace = np.random.default_rng(0).integers(8, size=400) / 7, np.empty((400, 2))
    wb.KSWIN(alpha=1e-9, window=50, recent=20).build().watch(errors, trace)
    for row in (49, 50, 123, 399):
        old, new = errors[row - 49 : row - 19], errors[row - 19 : row + 1]
        assert trace[row, 0] == pytest.approx(stats.ks_2samp(old, new, "greater").statistic)


@every_detector
def test_a_rise_in_fractional_errors_is_found(cls):
    errors = np.random.default_rng(0).binomial(10, np.repeat([0.1, 0.7], 2000)) / 10
    assert any(2000 <= row < 2500 for row in alarms(cls(), errors))


@every_detector
@pytest.mark.parametrize("error", [0, 0.25, 1])
def test_a_constant_error_is_no_drift(cls, error):
    assert not cls().build().watch(np.full(50_000, error)).any()


def test_rddm_stays_quick_after_a_long_concept_where_ddm_has_gone_numb():
    errors = np.concatenate([np.arange(400_000) % 5 == 0, np.arange(30_000) % 10 < 3])
    assert 400_000 < alarms(wb.RDDM(), errors)[0] < alarms(wb.DDM(), errors)[0] - 1000


def test_rddm_takes_a_long_warning_for_a_drift():
    errors = np.concatenate([np.arange(2000) % 5 == 0, np.ones(500)])
    signals = wb.RDDM(drift_level=100, warning_limit=50).build().watch(errors).tolist()
    assert signals.index(DRIFT) == signals.index(WARNING) + 50


@pytest.mark.parametrize(
    "spec",
    [
        "DDM",
        "DDM(warning_level=4)",
        "RDDM(min_rows=5, kept_rows=101, max_rows=503, warning_limit=21)",
        "RDDM(kept_rows=1, max_rows=2)",
        "EDDM",
    ],
)
@pytest.mark.parametrize("labels", [1, 7])
def test_taking_rows_eight_at_a_time_changes_no_signal(spec, labels):
    random = np.random.default_rng(0)
    errors = random.binomial(labels, random.uniform(0, 0.6, 20).repeat(1000)) / labels
    singly = wb.parse(spec).build()
    expected = np.concatenate([singly.watch(error) for error in errors[:, None]])
    np.testing.assert_array_equal(wb.parse(spec).build().watch(errors), expected)
