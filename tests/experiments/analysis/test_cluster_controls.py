import numpy as np
import pytest

from experiments.analysis import cluster_controls
from experiments.analysis.pca import half_range


def test_shuffling_within_groups_keeps_what_the_groups_explain(rng):
    classes, words = rng.integers(3, size=600), rng.integers(600, size=2000)
    assert cluster_controls.shuffled_nmi(classes[words], words, classes, np.zeros(600), rng) < 0.02
    finer = 2 * classes + np.arange(600) % 2
    assert cluster_controls.shuffled_nmi(classes[words], words, classes, finer, rng) == pytest.approx(1)


def test_a_split_of_few_adjuvants_is_not_credited_with_its_luck(rng):
    verb = np.arange(400) >= 8
    lucky = [(rng.integers(2, size=400), verb, ~verb) for _ in range(100)]
    assert np.mean([cluster_controls.split_accuracy(*each) for each in lucky]) == pytest.approx(0.57, abs=0.015)
    assert np.mean([cluster_controls.split_gain(*each, rng) for each in lucky]) == pytest.approx(0, abs=0.04)
    assert cluster_controls.split_gain(verb.astype(int), verb, ~verb, rng) == 1


def test_two_classes_cannot_both_be_matched_with_one_cluster():
    assert cluster_controls.matched_accuracy(np.array([[0, 9, 0], [50, 0, 0], [0, 0, 2]])) == 1
    assert cluster_controls.matched_accuracy(np.array([[40, 9, 0], [10, 0, 0], [0, 0, 2]])) == pytest.approx(2.2 / 3)


def test_the_clusters_scores():
    halves, verb = np.array([2, 2, 2, 3, 3, 3]), np.arange(6) < 4
    assert cluster_controls.split_accuracy(halves, verb, ~verb) == (3 / 4 + 1) / 2
    assert cluster_controls.split_accuracy(halves, verb, np.zeros(6, bool)) == 0.5
    points = np.array([[-3.0, -1], [-3, 1], [3, -1], [3, 1]])
    assert cluster_controls.separation(points, np.array([0, 0, 1, 1])) == pytest.approx(0.9)
    assert half_range(points) == 3
