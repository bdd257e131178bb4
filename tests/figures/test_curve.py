import numpy as np
import pytest

from experiments import HelixError
from figures import plot_curve
from tests.planted_run import helix


def test_a_helix_is_a_circle_along_its_axis_and_the_title_stays_text(tmp_path):
    figure = plot_curve(helix(30), "$x^$")
    figure.savefig(tmp_path / "curve.png")
    assert figure.get_suptitle() == "$x^$: helix"
    np.testing.assert_allclose(np.hypot(*figure.axes[2].collections[0].get_offsets().T), 9, rtol=0.01)


def test_a_constant_curve_is_refused():
    with pytest.raises(HelixError):
        plot_curve(np.ones((30, 4)))
