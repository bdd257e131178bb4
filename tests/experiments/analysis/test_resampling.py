import numpy as np
import pytest

from experiments.analysis.errors import TooLittleData
from experiments.analysis.resampling import Estimate, estimate, means, resample, resampled_curves, type_means


def test_intervals_cover_the_truth_when_a_sentences_tokens_go_together(rng):
    sentences = np.repeat(np.arange(100), 8)
    found = [estimate(means(rng.normal(size=100)[sentences], sentences, resample(100, 40, n))) for n in range(300)]
    assert 0.91 < np.mean([abs(e.value) < e.margin for e in found]) < 0.98


def test_too_few_sentences_and_undefined_values_are_explained():
    with pytest.raises(TooLittleData, match="needs 10 sentences"):
        resample(9, 40, 0)
    with pytest.raises(TooLittleData, match="undefined"):
        estimate([1, np.nan, 2])


def test_a_types_mean_counts_a_row_as_often_as_it_is_drawn():
    vectors, counts = type_means(np.array([[1.0], [4], [7]]), np.array([0, 0, 2]), np.array([2, 1, 0]), 3)
    assert vectors[:, 0] == pytest.approx([2, 0, 0]) and counts.tolist() == [3, 0, 0]


def test_a_difference_of_estimates_keeps_the_pairing(rng):
    shared = rng.normal(size=41)
    gap = estimate(shared + 2) - estimate(shared)
    assert (gap.value, gap.margin) == pytest.approx((2, 0)) and estimate(shared).margin > 1


def test_a_resampled_curve_weighs_the_sentences_that_reach_a_position():
    states, positions, sentences = np.c_[[1.0, 10, 4]], np.array([0, 1, 0]), np.array([0, 0, 1])
    curves = resampled_curves(states, positions, sentences, np.array([[1, 1], [2, 1], [0, 2]]))
    assert curves[..., 0].tolist() == [[2.5, 10], [2, 10], [4, 10]]


def test_estimates_stored_without_their_resamples_give_no_interval_of_a_difference():
    with pytest.raises(TooLittleData, match="helix measure"):
        Estimate(0.6, 0.1) - Estimate(0.2, 0.1)
