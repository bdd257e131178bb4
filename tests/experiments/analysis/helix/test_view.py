import numpy as np
import pytest
from scipy.spatial.distance import pdist

from experiments.analysis.helix import axis_view, helix_test
from tests.experiments.analysis.helix.curves import T, embed, helix
from transformer.errors import HelixError


@pytest.mark.parametrize("pitch", [3, 0])
def test_the_view_undoes_any_rotation(pitch):
    curve = embed(helix(pitch=pitch), noise=1e-3)
    view = axis_view(curve, helix_test(curve))
    assert view.points == pytest.approx(helix(T - 2, pitch=pitch), abs=0.01)
    assert view.fit == pytest.approx(helix(np.linspace(0, 75, len(view.fit)), pitch=pitch), abs=0.01)
    assert np.flatnonzero(~view.judged).tolist() == [0, 1, 78, 79]


def test_the_view_keeps_lengths_and_looks_along_an_axis_that_leans():
    curve = embed(helix(squash=0.8, lean=0.4))
    points = axis_view(curve, helix_test(curve)).points
    assert pdist(points) == pytest.approx(pdist(curve))
    assert points[20:, :2] == pytest.approx(points[:-20, :2], abs=1e-3)


def test_another_curve_than_the_tested_one_is_refused():
    with pytest.raises(HelixError, match="80 by 3"):
        axis_view(helix()[1:], helix_test(helix()))
