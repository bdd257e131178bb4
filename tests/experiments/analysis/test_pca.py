import numpy as np
import pytest

from experiments.analysis.errors import TooLittleData
from experiments.analysis.pca import curve_pca, pca


def rotation(rng, width):
    return np.linalg.qr(rng.normal(size=(width, width)))[0]


def test_pca_finds_a_circle_among_many_dimensions(rng):
    angle = np.arange(80) * 2 * np.pi / 20
    curve = np.c_[3 * np.cos(angle), 3 * np.sin(angle)] @ rotation(rng, 16)[:2] + 100
    found = pca(curve, 3)
    assert found.shares[:3] == pytest.approx([0.5, 0.5, 0])
    assert (found.top_three, found.stable_rank) == pytest.approx((1, 2))
    assert np.linalg.norm(found.scores, axis=1) == pytest.approx(3)


def test_a_curve_looks_the_same_however_its_space_is_turned(rng):
    curve = rng.normal(size=(40, 8)).cumsum(axis=0)
    found = curve_pca(curve).scores
    assert curve_pca(-curve @ rotation(rng, 8)).scores == pytest.approx(found)
    assert (found[:4].mean(axis=0) < 0).all()


def test_narrow_states_get_empty_components(rng):
    found = pca(rng.normal(size=(10, 2)), 5).scores
    assert found.shape == (10, 5) and not found[:, 2:].any()


@pytest.mark.parametrize(("points", "message"), [(np.ones((1, 4)), "at least 2"), (np.full((9, 4), 0.1), "the same")])
def test_pca_explains_a_sample_without_variance(points, message):
    with pytest.raises(TooLittleData, match=message):
        pca(points, 3)
