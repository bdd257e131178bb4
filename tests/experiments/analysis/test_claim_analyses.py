"""Each analysis behind the claims finds a planted answer."""

import numpy as np
import pytest

from experiments.analysis import alignment, cluster_controls, geometry, recovery
from experiments.analysis.errors import TooLittleData
from experiments.analysis.pca import half_range
from experiments.analysis.resampling import estimate, means, resample, type_means


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_intervals_cover_the_truth_when_a_sentences_tokens_go_together(rng):
    sentences = np.repeat(np.arange(100), 8)
    found = [estimate(means(rng.normal(size=100)[sentences], sentences, resample(100, 40, n))) for n in range(300)]
    assert 0.91 < np.mean([abs(e["value"]) < e["margin"] for e in found]) < 0.98


def test_too_few_sentences_and_undefined_values_are_explained():
    with pytest.raises(TooLittleData, match="needs 10 sentences"):
        resample(9, 40, 0)
    with pytest.raises(TooLittleData, match="undefined"):
        estimate([1, np.nan, 2])


def test_a_types_mean_counts_a_row_as_often_as_it_is_drawn():
    vectors, counts = type_means(np.array([[1.0], [4], [7]]), np.array([0, 0, 2]), np.array([2, 1, 0]), 3)
    assert vectors[:, 0] == pytest.approx([2, 0, 0]) and counts.tolist() == [3, 0, 0]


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


def test_sums_are_recovered_in_many_dimensions_and_mingle_in_one(rng):
    semantic, positional = rng.normal(size=(50, 64)), rng.normal(size=(20, 64))
    tokens, positions = rng.integers(50, size=200), rng.integers(20, size=200)
    noisy = semantic[tokens] + positional[positions] + 0.3 * rng.normal(size=(200, 64))
    assert np.array_equal(recovery.nearest_sum(noisy, semantic, positional), [tokens, positions])
    # Section 4.4's example: token 1 at position 1 is 5 + 4, and is taken for token 0 at position 0, which is 6 + 3.
    assert np.array_equal(recovery.nearest_sum(np.array([[9.0]]), np.c_[[6.0, 5]], np.c_[[3.0, 4]]), [[0], [0]])


@pytest.mark.parametrize(("strength", "accuracy"), [(6, 1), (0, 0.7)])
def test_the_probe_gains_only_if_the_double_delta_holds_the_label(strength, accuracy, rng):
    tokens, training = rng.integers(20, size=3000), np.arange(3000) % 3 > 0
    labels = (tokens + (rng.random(3000) < 0.3)) % 2
    deltas = 5 * rng.normal(size=(20, 8))[tokens] + rng.normal(size=(3000, 8)) + strength * np.eye(8)[labels]
    alone, both = (np.mean((g == labels)[~training]) for g in recovery.probe(deltas, tokens, labels, training))
    assert alone == pytest.approx(0.7, abs=0.03) and both == pytest.approx(accuracy, abs=0.03)
    assert recovery.ambiguous(np.array([3, 3, 5, 5]), np.array([0, 0, 0, 1])).tolist() == [5]


def test_attention_that_steps_two_keys_on():
    before, after = np.eye(4, 6)[None], np.eye(4, 6, 2)[None]
    assert alignment.moved_weight(before, (before + after) / 2) == pytest.approx([0.5] * 4)
    assert alignment.moved_centre(before, after) == pytest.approx([2] * 4)


def test_slopes_follow_the_ratio_in_spite_of_a_reordered_word(rng):
    ratios, draws = rng.uniform(0.6, 1.6, 50), resample(50, 5, 0)
    slopes = np.array([alignment.alignment_slope(np.r_[25, np.arange(1, 20) * ratio].round()) for ratio in ratios])
    assert alignment.adaptation(slopes, ratios, draws) == pytest.approx([1] * 6, abs=0.05)
    assert alignment.adaptation(np.ones(50), ratios, draws) == pytest.approx([0] * 6, abs=1e-9)
    with pytest.raises(TooLittleData, match="don't vary"):
        alignment.adaptation(slopes, np.ones(50), draws)


def test_shuffling_within_groups_keeps_what_the_groups_explain(rng):
    classes = rng.integers(3, size=600)
    assert cluster_controls.shuffled_nmi(classes, classes, np.zeros(600), rng) < 0.02
    assert cluster_controls.shuffled_nmi(classes, classes, 2 * classes + np.arange(600) % 2, rng) == pytest.approx(1)


def test_a_word_is_guessed_from_the_others_of_its_group():
    groups, classes = np.array([0, 0, 0, 1, 1, 1, 2, 2]), np.array([0, 0, 0, 1, 1, 1, 2, -1])
    assert cluster_controls.guessed_from(groups, classes) == pytest.approx(6 / 7)


def test_the_clusters_scores():
    halves, verb = np.array([2, 2, 2, 3, 3, 3]), np.arange(6) < 4
    assert cluster_controls.split_accuracy(halves, verb, ~verb) == (3 / 4 + 1) / 2
    assert cluster_controls.split_accuracy(halves, verb, np.zeros(6, bool)) == 0.5
    points = np.array([[-3.0, -1], [-3, 1], [3, -1], [3, 1]])
    assert cluster_controls.separation(points, np.array([0, 0, 1, 1])) == pytest.approx(0.9)
    assert half_range(points) == 3
