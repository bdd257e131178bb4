from dataclasses import replace

import pytest

from experiments.analysis.errors import Unmeasured
from experiments.measure.parts import DENSITY, SEPARATION
from tests.figures.planted import drawn, text_of, with_lead, with_part


def marks(axes):
    return {each.get_label(): each for each in axes.containers}


def test_a_row_has_this_run_its_baseline_and_the_other_runs(planted_study):
    lead, seed, combiner = (DENSITY.of(each.measurements) for each in planted_study.measured)
    gain, adaptation = drawn("density", planted_study).figure.axes
    found = {name: each[0].get_xdata().tolist() for name, each in marks(adaptation).items()}
    assert found == {
        "this run": [lead.trained.value, lead.fixed_pace.value],
        "before training": [lead.untrained.value],
        "another seed": [seed.trained.value, seed.fixed_pace.value],
        "another combiner": [combiner.trained.value, combiner.fixed_pace.value],
    }
    [bar] = marks(gain)["this run"][2][0].get_segments()
    assert bar[:, 0] == pytest.approx([lead.gain.value - lead.gain.margin, lead.gain.value + lead.gain.margin])
    assert marks(gain)["another combiner"][0].get_xdata() == pytest.approx([combiner.gain.value])


@pytest.mark.parametrize(("name", "threshold", "side"), [("density", 0, 1), ("mingling", 0.01, 0)])
def test_the_shade_runs_from_the_threshold_to_the_side_that_the_claim_needs(name, threshold, side, planted_study):
    axes = drawn(name, planted_study).figure.axes[0]
    [shade] = axes.patches
    assert [shade.get_x(), shade.get_x() + shade.get_width()] == pytest.approx([threshold, axes.get_xlim()[side]])


def test_an_unmeasured_panel_says_why_beside_the_others(planted, planted_study):
    found = SEPARATION.of(planted)
    found = replace(found, angles=found.angles | {"encoder.2": Unmeasured("Planted.")})
    plate = drawn("orthogonality", with_lead(planted_study, with_part(planted, SEPARATION, found)))
    assert [len(axes.containers) for axes in plate.figure.axes] == [0, 2]
    assert "Planted." in text_of(plate) and "Planted." in plate.finding
