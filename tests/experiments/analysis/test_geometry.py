import numpy as np
import pytest

from experiments.analysis import geometry


@pytest.mark.parametrize(("turns", "score"), [(0.5, 0.95), (0.66, 0.74), (1, 0)])
def test_the_arch_score_falls_as_a_circle_closes(turns, score):
    angle = np.linspace(0, 2 * np.pi * turns, 80)
    assert geometry.arch_score(np.c_[np.cos(angle), np.sin(angle)]) == pytest.approx(score, abs=0.01)


def test_a_tilted_parabola_is_an_arch_and_a_line_is_none():
    t = np.linspace(-1, 1, 80)
    assert geometry.arch_score(np.c_[t, 2 * t**2] @ [[0.6, 0.8], [-0.8, 0.6]]) == pytest.approx(1, abs=1e-3)
    assert geometry.arch_score(np.c_[t, 2 * t]) < 1e-3


def test_principal_angles_and_their_chance_level(rng):
    axes = np.eye(32)
    tilted = np.c_[axes[0], (axes[1] + 3**0.5 * axes[10]) / 2, axes[11]]
    assert geometry.angles(tilted, axes[:, :4]) == pytest.approx([0, 60, 90], abs=1e-5)
    assert geometry.overlap(tilted, axes[:, :4]) == pytest.approx(1.25 / 3)
    chance = [geometry.overlap(geometry.random_subspace((32, 3), rng), axes[:, :4]) for _ in range(300)]
    assert np.mean(chance) == pytest.approx(4 / 32, abs=0.01)


@pytest.mark.parametrize(("own", "chosen"), [(4, [4, 5, 6]), (8.15, [3, 4, 5, 6, 7])])
def test_directions_of_equal_variance(own, chosen, rng):
    variances = np.array([own] * 3 + [10, 6, 4, 2, 2.5 if own > 4 else 1, 0.5, 0.2])
    points = rng.normal(size=(20_000, 10)) * variances**0.5
    found = geometry.equal_variance(points, np.eye(10)[:, :3])
    assert sorted(np.abs(found).argmax(axis=0)) == chosen


def test_no_direction_without_variance_is_chosen(rng):
    turn = geometry.random_subspace((10, 10), rng)
    points = rng.normal(size=(500, 10)) * [9, 9, 9, 1, 1, 1, 1, 1, 1e-6, 1e-6] @ turn.T
    found = geometry.equal_variance(points, turn[:, :3])
    assert found.shape == (10, 5) and geometry.overlap(found, turn[:, 3:8]) == pytest.approx(1)
