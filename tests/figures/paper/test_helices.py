import numpy as np
import pytest

from experiments.analysis.errors import Unmeasured
from experiments.measure.parts import AVERAGES
from tests.figures.planted import drawn, text_of, with_lead, with_part
from tests.planted_run import PERIOD


@pytest.mark.parametrize("name", ["7", "fig08_second_helix"])
def test_a_planted_helix_is_a_circle_along_the_axis_and_rises_from_the_side(name, planted_study):
    plate = drawn(name, planted_study)
    side, _, along, *_ = plate.figure.subfigs[2].axes  # the long sentences
    circle, heights = np.asarray(along.collections[0].get_offsets()), side.collections[0].get_offsets()[:, 1]
    assert np.linalg.norm(circle, axis=1) == pytest.approx(9, abs=0.5)
    assert np.diff(np.unwrap(np.arctan2(*circle.T[::-1]))) == pytest.approx(2 * np.pi / PERIOD, abs=0.1)
    assert np.polyfit(range(len(heights)), heights, 1)[0] == pytest.approx(1, abs=0.1)
    assert np.linalg.norm(along.lines[1].get_xydata(), axis=1) == pytest.approx(9, abs=0.5)  # the fit
    assert np.ptp(along.get_xlim()) == pytest.approx(np.ptp(along.get_ylim()))
    assert [plate.numbers[row]["shape"].verdict == "helix" for row in ("long", "null")] == [True, False]
    assert text_of(plate).count("and 12%") == 2  # the untrained model's share, for the paper's two ways


def test_a_row_without_its_curve_leaves_the_others(planted, planted_study):
    averages = AVERAGES.of(planted)
    averages["sample"]["encoder.2"] = Unmeasured("Planted.")
    plate = drawn("7", with_lead(planted_study, with_part(planted, AVERAGES, averages)))
    assert list(plate.numbers) == ["padded", "long"] and text_of(plate).count("Planted.") == 2


def test_every_decoder_layer_has_its_views(planted_study):
    numbers = drawn("fig08_decoder_layers", planted_study).numbers
    assert list(numbers) == ["decoder.1", "decoder.2"]
    assert np.linalg.norm(numbers["decoder.2"]["points"][:, :2], axis=1) == pytest.approx(9, abs=0.5)
