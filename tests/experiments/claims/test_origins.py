"""Each rule about the period finds a planted yes and a planted no."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from experiments.analysis.shape import shape
from experiments.claims import judge
from experiments.measure.parts.averages import AVERAGES, Average
from experiments.measure.parts.shapes import SHAPES, Shapes
from experiments.measurements import Measurements
from experiments.study.study import Study
from figures.catalogue import plate, select
from tests import DATA
from tests.experiments.claims.planted import with_part
from tests.planted_run import recorded_run

YES, NO = "supported", "not supported"
CHANGES = {}, {"without_periods": (25, 100)}, {"max_length": 40}, {"positions": "learned"}


@cache
def measured(period, length, slowing=0):
    """A negative period gives a circle."""
    angle = 2 * np.pi * (np.arange(length) - slowing * np.arange(length) ** 2) / period
    curve = np.c_[np.cos(angle), np.sin(angle), angle.clip(0) / 3]
    found = replace(Measurements.open(DATA / "measurements_v1"), parts={})
    stage, counts = found.stages.encoder_output, np.ones(length)
    found = with_part(found, AVERAGES, {"long": {stage: Average(curve, counts, counts, 1, 1, 0)}})
    return with_part(found, SHAPES, Shapes({"long": {stage: shape(curve[1:])}}, {}))


def study_with(folder, *seeds, slowing=0):
    """Each seed has a period for each of the changes."""
    runs, found = [], {}
    for seed, periods in enumerate(seeds):
        for change, period in zip(CHANGES, periods, strict=False):
            runs.append(recorded_run(folder, seed=seed, settings=change))
            found[runs[-1].name] = measured(period, change.get("max_length", 80), slowing)
    return replace(Study.of(runs), measurements=found)


@pytest.mark.parametrize(
    ("seeds", "verdicts"),
    [
        ([(40, 44, 20, 30)] * 2, [YES] * 3),
        ([(40, 20, 40, -30)] * 2, [NO] * 3),
        ([(40, 44, 20, 30), (40, 20, 40, -30)], ["inconclusive"] * 3),
        ([(-30, 44, 20, 30)], ["not measured"] * 3),
        ([(40, 44)], [YES, "not measured", "not measured"]),
        ([(40,)], ["not measured"] * 3),
    ],
)
def test_the_verdicts_follow_the_planted_periods(tmp_path, seeds, verdicts):
    assert [claim.verdict for claim in judge(study_with(tmp_path, *seeds)) if claim.number == 21] == verdicts


def test_the_figure_has_each_curves_speed_and_the_claims_numbers(tmp_path):
    study = study_with(tmp_path, (40, 44, 20, 30))
    numbers = plate(*select(["period"]), study, {claim.label: claim for claim in judge(study)}).numbers
    assert numbers["sines, seed 0"]["degrees"] == pytest.approx(9, rel=0.01)
    assert numbers["learned, seed 0"]["degrees"] == pytest.approx(12, rel=0.01)
    assert numbers["checks"]["21b"] == pytest.approx([1], abs=0.02)


@pytest.mark.parametrize(
    ("periods", "reason"),
    [((40, -30), "says “helix” on seed 0, “not a helix” on seed 1."), ((40, 40), "It needs measured runs with")],
)
def test_a_control_alone_is_drawn_and_says_whether_variants_would_help(tmp_path, periods, reason):
    study = study_with(tmp_path, *((period,) for period in periods))
    claims = {claim.label: claim for claim in judge(study) if claim.number == 21}
    assert all(claim.verdict == "not measured" and reason in claim.reason for claim in claims.values())
    drawn = plate(*select(["period"]), study, claims)
    assert reason in drawn.finding and len(drawn.runs) == 2
    assert drawn.numbers["small (control), seed 0"]["degrees"] == pytest.approx(9, rel=0.01)


def test_a_cut_curve_is_compared_with_the_control_on_its_own_positions(tmp_path):
    study = study_with(tmp_path, (30, 30, 30), slowing=0.004)
    numbers = plate(*select(["period"]), study, {claim.label: claim for claim in judge(study)}).numbers
    cut = numbers["sines, cut at 40 tokens, seed 0"]
    assert cut["control_degrees"] == pytest.approx(cut["degrees"]) == pytest.approx(12 * (1 - 0.004 * 40), rel=0.02)
    assert numbers["sines, seed 0"]["degrees"] == pytest.approx(12 * (1 - 0.004 * 80), rel=0.02)
    assert numbers["checks"]["21b"] == pytest.approx([0], abs=0.01)
