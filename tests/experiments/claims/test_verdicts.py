import numpy as np
import pytest

from experiments.analysis.resampling import Estimate
from experiments.claims.verdicts import Finding, Reading, above, below, by_resample

YES, NO, UNDECIDED = (above("x", Estimate(value, 1), 1) for value in (3, -1, 1.5))


@pytest.mark.parametrize(
    ("value", "margin", "verdict"),
    [(3, 1, "supported"), (1.5, 1, "inconclusive"), (-1, 1, "not supported"), (1, 0, "not supported")],
)
def test_the_whole_interval_decides_and_a_readings_worst_check_counts(value, margin, verdict):
    assert below("x", Estimate(-value, margin), -1).verdict == verdict
    assert Reading("", [YES, above("y", Estimate(value, margin), 1)]).verdict == verdict


@pytest.mark.parametrize(
    ("checks", "verdict"),
    [
        ([YES, YES], "supported"),
        ([NO, NO], "not supported"),
        ([YES, NO], "inconclusive"),
        ([NO, UNDECIDED], "inconclusive"),
    ],
)
def test_the_readings_that_decide_must_agree(checks, verdict):
    shown = [Reading("", [check], decides=False) for check in (YES, NO)]
    assert Finding([*(Reading("", [check]) for check in checks), *shown]).verdict == verdict


def test_a_resample_holds_only_if_it_meets_every_check():
    checks = [above("x", Estimate(2, 1, np.array([2, 0, 2])), 1), below("y", Estimate(0, 1, np.array([0, 0, 2])), 1)]
    cells = by_resample([Reading("", checks), Reading("", checks, decides=False)])
    assert cells == {"resamples": ["supported", "not supported", "not supported"]}
