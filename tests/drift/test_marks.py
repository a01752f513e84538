"""One mark per change, and the score of marks against true drifts."""

import numpy as np
import pytest

import workbench as wb
from tests.support import shared
from workbench.core.stream import Drift
from workbench.evaluation.drift_score import DriftScore, first_alarms, score_alarms
from workbench.evaluation.watcher import Watcher


def watched(errors, size=10**6, detector="ADWIN"):
    watcher, ids = Watcher(wb.parse(detector), 100), np.arange(len(errors))
    for start in range(0, len(errors), size):
        watcher.add(ids[start : start + size], errors[start : start + size])
    return watcher


def drawn(seed, *stretches):
    """Errors whose rate goes from one value to another in each stretch of rows."""
    rates = np.concatenate([np.linspace(*stretch) for stretch in stretches])
    return 1.0 * (np.random.default_rng(seed).random(len(rates)) < rates)


def test_the_reference_jump_and_ramp_get_one_mark_each():
    jump, ramp = watched(np.loadtxt(shared("reference/error-sequence.txt"))).alarms
    assert 3000 < jump < 3200 and 9000 < ramp < 12_000


@pytest.mark.parametrize(
    ("changes", "stretches"),
    [
        pytest.param(0, [(0.1, 0.02, 9000)], id="improving"),
        pytest.param(1, [(0.4, 0.4, 6000)], id="jump"),
        pytest.param(1, [(0.1, 0.45, 3000), (0.45, 0.45, 3000)], id="ramp"),
        pytest.param(2, [(0.3, 0.3, 1500), (0.7, 0.7, 1500)], id="two quick jumps"),
        pytest.param(2, [(0.2, 0.2, 5000), (0.3, 0.3, 5000)], id="two slow jumps"),
        pytest.param(3, [(0.5, 0.1, 400), (0.1, 0.1, 600)] * 3, id="full recoveries"),
        pytest.param(3, [(0.6, 0.25, 2000)] * 3, id="partial recoveries"),
    ],
)
def test_each_change_is_marked_once_as_a_rule(changes, stretches):
    counts = [len(watched(drawn(seed, (0.1, 0.1, 3000), *stretches)).alarms) for seed in range(20)]
    assert counts.count(changes) >= 18


@pytest.mark.parametrize("detector", ["ADWIN", "DDM", "EWMA"])
def test_marks_do_not_depend_on_block_size(detector):
    errors = drawn(1, *[(0.1, 0.1, 9000), (0.1, 0.5, 12_000), (0.6, 0.2, 2000)] * 5)
    whole = watched(errors, detector=detector)
    assert len(whole.alarms) >= 5
    for size in (97, 16_384):
        pieces = watched(errors, size, detector)
        assert (pieces.alarms, pieces.warnings) == (whole.alarms, whole.warnings)


def test_alarms_are_scored_by_hand():
    drifts = [Drift(100, 100), Drift(500, 600), Drift(900, 900), Drift(920, 920)]
    alarms = [99, 110, 120, 650, 920, 2000]
    assert first_alarms(alarms, drifts, 50) == [110, 650, None, 920]
    assert first_alarms(alarms, drifts, 49)[1] is None
    assert score_alarms(alarms, drifts, 50) == DriftScore(3, 1, 3, 160 / 3, 0.5, 0.75, 0.6)


def test_with_nothing_to_score_the_ratios_are_undefined():
    assert score_alarms([], []) == DriftScore(0, 0, 0, None, None, None, None)
    assert score_alarms([5], []) == DriftScore(0, 0, 1, None, 0, None, 0)
