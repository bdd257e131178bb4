from dataclasses import replace

import numpy as np
import pytest

from experiments.measure.parts import POSITIONS
from tests.figures.planted import drawn, with_lead, with_part


def test_each_row_has_its_own_vectors_and_a_constant_combiner_leaves_the_others(planted, planted_study):
    found, x = POSITIONS.of(planted), np.linspace(-1, 1, 24)
    found = replace(found, encoder=np.ones_like(found.raw), raw=np.c_[x, x**2, 0 * x])
    plate = drawn("6", with_lead(planted_study, with_part(planted, POSITIONS, found)))
    assert list(plate.numbers) == ["raw", "untrained"]
    assert plate.numbers["raw"]["arch"] == pytest.approx(1) and plate.numbers["untrained"]["arch"] < 0.5
    plane = plate.figure.subfigs[1].axes[1].collections[0].get_offsets()
    assert np.asarray(plane[:, 0]) == pytest.approx(x)
