import json

import numpy as np
import pytest

from experiments.analysis.helix import helix_test
from transformer.errors import HelixError

pytestmark = pytest.mark.filterwarnings("error")
T = np.arange(80.0)


def helix(t=T, period=20, radius=2, pitch=3, squash=1, lean=0):
    angle, height = 2 * np.pi * t / period, pitch * t / period
    return np.stack([radius * np.cos(angle) + lean * height, squash * radius * np.sin(angle), height], axis=-1)


def embed(curve, width=128, noise=0.0, seed=0):
    """Rotate and move a curve; `noise` is the root mean square length of what is added to a point."""
    rng = np.random.default_rng(seed)
    states = curve @ np.linalg.qr(rng.normal(size=(width, curve.shape[1]))).Q.T + 5 * rng.normal(size=width)
    return states + noise / np.sqrt(width) * rng.normal(size=states.shape)


@pytest.mark.parametrize(("count", "width", "period"), [(80, 128, 20), (12, 3, 7), (1000, 64, 2 * np.pi)])
def test_a_planted_helix_is_found_with_its_measures(count, width, period):
    result = helix_test(embed(helix(np.arange(count), period), width, noise=0.05))
    assert result.verdict == "helix"
    assert (result.period, result.turns) == pytest.approx((period, (count - 1) / period), rel=0.01)
    assert (result.radius, result.pitch, result.roundness) == pytest.approx((2, 3, 1), rel=0.04)
    assert not result.evidence["by_arc_length"]


def test_a_helix_that_slows_sharply_is_found_by_arc_length():
    travelled = np.cumsum(np.where(T < 40, 1, 0.15))
    result = helix_test(embed(helix(travelled), noise=0.1))
    assert (result.verdict, result.evidence["by_arc_length"]) == ("helix", 1)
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


def raw_positional_encoding():
    angle = np.outer(T, 10000 ** -np.linspace(0, 1, 64, endpoint=False))
    return np.hstack([np.sin(angle), np.cos(angle)])


@pytest.mark.parametrize(
    ("curve", "verdict", "reason"),
    [
        (helix(period=100), "inconclusive", "0.79 turns, and less than a full turn can't prove a helix"),
        (helix(T[:11], period=5), "inconclusive", "needs 12 positions"),
        (embed(np.zeros((80, 3)), noise=1), "inconclusive", "is noise"),
        (np.cos(np.pi * np.outer(T / 79, [1, 2, 3])) / [1, 1.3, 1.6], "inconclusive", "smooth random curves"),
        (np.zeros((80, 3)), "not a helix", "same at every position"),
        (np.full((80, 3), 0.1), "not a helix", "same at every position"),
        (np.outer(T**2, [1, 2, 3]), "not a helix", "straight line"),
        (helix(pitch=0), "not a helix", "circles"),
        (helix(squash=0), "not a helix", "flattened"),
        (helix(squash=0.5), "not a helix", "flattened"),
        (helix(lean=1), "not a helix", "leans 4"),
        (raw_positional_encoding(), "not a helix", "best coil explains only"),
        (np.random.default_rng(0).normal(size=(80, 128)).cumsum(axis=0), "not a helix", "best coil"),
    ],
)
def test_each_other_curve_gets_its_own_reason_and_a_plain_json_form(curve, verdict, reason):
    result = helix_test(curve)
    assert result.verdict == verdict
    assert reason in result.reason
    stored = json.loads(json.dumps(result.to_json(), allow_nan=False))
    assert list(stored) == ["verdict", "reason", "period", "turns", "radius", "pitch", "roundness", "evidence"]
    assert list(stored["evidence"]) == list(helix_test(np.zeros((1, 3))).evidence)


def test_a_coil_that_tightens_does_not_keep_its_period():
    time = T / 79
    angle = 2 * np.pi * 1.6 * (0.6 * time + 0.4 * time**2)
    result = helix_test(np.c_[np.cos(angle), np.sin(angle), 20 * time])
    assert result.verdict == "not a helix"
    assert "period changes" in result.reason


def test_constant_states_have_no_fitted_curve():
    result = helix_test(np.ones((20, 4)))
    assert (result.period, result.turns, result.radius, result.pitch, result.roundness) == (None,) * 5
    with pytest.raises(HelixError, match="No curve was fitted"):
        result.at([1])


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
