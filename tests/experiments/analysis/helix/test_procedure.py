import json

import numpy as np
import pytest

from experiments.analysis.helix import helix_test, null_example
from tests.experiments.analysis.helix.curves import T, embed, helix
from transformer.errors import HelixError

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(("count", "width", "period"), [(80, 128, 20), (12, 3, 7), (1000, 64, 2 * np.pi)])
def test_a_planted_helix_is_found_with_its_measures(count, width, period):
    result = helix_test(embed(helix(np.arange(count), period), width, noise=0.05))
    assert result.verdict == "helix"
    assert (result.period, result.turns) == pytest.approx((period, (count - 1) / period), rel=0.01)
    assert (result.radius, result.pitch, result.roundness) == pytest.approx((2, 3, 1), rel=0.04)
    assert not result.evidence["by_arc_length"]


def test_a_helix_that_slows_sharply_is_found_on_its_own_clock():
    travelled = np.cumsum(np.where(T < 40, 1, 0.15))
    result = helix_test(embed(helix(travelled), noise=0.1))
    assert (result.verdict, result.evidence["by_arc_length"] + result.evidence["by_angle"]) == ("helix", 1)
    assert result.turns == pytest.approx(np.ptp(travelled) / 20, rel=0.02)
    assert np.linalg.norm(result.at(T) - embed(helix(travelled)), axis=1).max() < 0.2
    assert np.linalg.norm(result.at(85) - embed(helix(travelled[-1:] + 6 * 0.15))) < 0.2


def test_the_fitted_curve_can_be_read_at_any_position():
    positions = np.delete(np.arange(1, 80), [5, 6, 7, 40])
    result = helix_test(embed(helix(positions)), positions)
    wanted = np.array([-3, 0, 7, 20.5, 79, 90])
    assert result.period == pytest.approx(20, rel=1e-4)
    assert result.at(wanted) == pytest.approx(embed(helix(wanted)), abs=1e-3)
    assert result.at([[1, 2, 3], [4, 5, 6]]).shape == (2, 3, 128)


def test_the_result_ignores_rotation_width_offset_and_scale():
    curve = embed(helix(period=45), 3, noise=0.3)
    first, second = helix_test(curve), helix_test(1e-4 * embed(curve, 200, seed=1))
    assert first == helix_test(curve)
    assert (second.turns, 1e4 * second.radius) == pytest.approx((first.turns, first.radius), rel=1e-4)
    for name in ("helix_r2", "rise", "gain"):
        assert second.evidence[name] == pytest.approx(first.evidence[name], rel=1e-3)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_values_whose_squares_are_out_of_range_give_the_same_helix(scale):
    result = helix_test(scale * helix())
    assert result.verdict == "helix"
    assert (result.period, result.radius / scale) == pytest.approx((20, 2), rel=1e-4)


@pytest.mark.parametrize(
    ("radius", "taper"), [(1 - 0.7 * T / 79, 0.33), (1 - 0.6 * (T / 39.5 - 1) ** 2, 0.46)], ids=["cone", "spindle"]
)
def test_a_radius_that_narrows_is_measured_and_fails_no_helix(radius, taper):
    curve = helix(period=40, radius=2 * radius)
    result = helix_test(embed(curve, noise=0.05))
    assert (result.verdict, result.period) == ("helix", pytest.approx(40, rel=0.02))
    assert result.evidence["taper"] == pytest.approx(taper, abs=0.05)
    assert np.linalg.norm(result.at(T) - embed(curve), axis=1).max() < 0.2


def test_a_period_that_changes_is_measured_and_fails_no_helix():
    time = T / 79
    angle = 2 * np.pi * 3 * (0.5 * time + 0.5 * time**2)
    result = helix_test(np.c_[np.cos(angle), np.sin(angle), 20 * time])
    assert result.verdict == "helix"
    assert (result.evidence["slowing"], result.evidence["period_change"]) == pytest.approx((0.62, 0.31), abs=0.01)
    assert helix_test(helix()).evidence["period_change"] == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("curve", [helix(), helix(pitch=0)], ids=["helix", "circle"])
def test_two_positions_at_either_end_change_nothing(curve):
    states = embed(curve, noise=0.1)
    marked = states.copy()
    marked[[0, 1, -2, -1]] += 100 * np.random.default_rng(1).normal(size=(4, 128))
    assert helix_test(marked) == helix_test(states)


def test_the_larger_of_two_coils_is_the_helix():
    result = helix_test(embed(np.c_[helix(period=30), helix(period=11, radius=1.5)[:, :2]]))
    assert (result.verdict, result.period) == ("helix", pytest.approx(30, rel=0.02))
    assert result.evidence["coil"] == pytest.approx(4 / (4 + 1.5**2), abs=0.05)


def test_the_null_example_is_the_curve_that_sets_the_bar():
    curve = embed(helix(period=40), noise=0.2)
    example = null_example(curve)
    result = helix_test(example)
    assert example.shape == (80, 6)
    assert result.evidence["gain"] == pytest.approx(helix_test(curve).evidence["null_gain"], rel=0.01)
    assert result.verdict != "helix"
    assert example[2:-2].var(axis=0).sum() == pytest.approx(curve[2:-2].var(axis=0).sum(), rel=0.05)


def raw_positional_encoding():
    angle = np.outer(T, 10000 ** -np.linspace(0, 1, 64, endpoint=False))
    return np.hstack([np.sin(angle), np.cos(angle)])


@pytest.mark.parametrize(
    ("curve", "verdict", "measure", "low", "high"),
    [
        (helix(period=100), "inconclusive", "turns", 0.78, 0.8),
        (embed(np.zeros((80, 3)), noise=1), "inconclusive", "noise", 0.9, 1),
        (np.cos(np.pi * np.outer(T / 79, [1, 2, 3])) / [1, 1.3, 1.6], "inconclusive", "null_p", 0.05, 1),
        (helix(squash=0.6), "inconclusive", "roundness", 0.59, 0.61),
        (helix(squash=0.4), "not a helix", "roundness", 0.39, 0.41),
        (helix(squash=0), "not a helix", "roundness", 0, 0.01),
        (helix(pitch=0), "not a helix", "rise", 0, 0.01),
        (helix(pitch=0, radius=1 + T / 40), "not a helix", "rise", 0, 0.01),
        (helix(lean=2), "not a helix", "lean", 63, 64),
        (np.c_[helix()[:, :2], np.sin(np.pi * T / 79)], "not a helix", "advance", 0, 0.1),
        (np.c_[helix()[:, :2], 3 * (T > 60)], "not a helix", "steadiness", 0.4, 0.6),
        (np.c_[helix(T[:12], period=8)[:, :2], T[:12] > 5], "not a helix", "jump", 0.9, 1),
        (raw_positional_encoding(), "not a helix", "coil", 0.2, 0.35),
    ],
)
def test_each_other_curve_fails_on_its_own_measure(curve, verdict, measure, low, high):
    stored = json.loads(json.dumps(helix_test(curve).to_json(), allow_nan=False))
    assert stored["verdict"] == verdict
    assert low <= (stored | stored["evidence"])[measure] <= high
    assert list(stored) == ["verdict", "reason", "period", "turns", "radius", "pitch", "roundness", "evidence"]
    assert list(stored["evidence"]) == list(helix_test(np.zeros((1, 3))).evidence)


@pytest.mark.parametrize(
    ("curve", "verdict"),
    [
        (helix(T[:11], period=5), "inconclusive"),
        (np.zeros((80, 3)), "not a helix"),
        (np.full((80, 3), 0.1), "not a helix"),
        (np.outer(T**2, [1, 2, 3]), "not a helix"),
    ],
)
def test_some_curves_have_nothing_to_fit(curve, verdict):
    result = helix_test(curve)
    assert result.verdict == verdict
    assert (result.period, result.turns, result.radius, result.pitch, result.roundness) == (None,) * 5
    with pytest.raises(HelixError, match="No curve was fitted"):
        result.at([1])
    with pytest.raises(HelixError, match="no null curves"):
        null_example(curve)


@pytest.mark.parametrize(
    ("curve", "positions", "message"),
    [
        (T, None, "width 3 or more"),
        (helix()[:, :2], None, "width 3 or more"),
        (np.zeros((2049, 3)), None, "up to 2048"),
        (helix() * [1, 1, np.nan], None, "NaN"),
        (helix(), T[1:], "Give 80 positions"),
        (helix(), T[::-1], "rising order"),
    ],
)
def test_bad_input_is_refused_with_its_cause(curve, positions, message):
    with pytest.raises(HelixError, match=message):
        helix_test(curve, positions)
