import numpy as np
import pytest

from experiments.analysis import clustering, scores
from experiments.analysis.errors import TooLittleData


def blobs(rng, centres, sizes):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    return np.array(centres, float)[labels] + 0.2 * rng.normal(size=(len(labels), len(centres[0]))), labels


def test_kmeans_numbers_planted_clusters_by_size_and_the_elbow_counts_them(rng):
    points, planted = blobs(rng, 5 * np.eye(3), [20, 60, 40])
    assert clustering.kmeans(points, 3, seed=0).tolist() == np.array([2, 0, 1])[planted].tolist()
    assert clustering.elbow(points, seed=0).clusters == 3
    assert clustering.elbow(blobs(rng, 5 * np.eye(5), [20] * 5)[0], seed=0).clusters == 5


def test_the_second_step_splits_the_cluster_with_the_most_verbs(rng):
    points, planted = blobs(rng, [[20, 0, 0], [0, 20, 2], [0, 20, -2], [0, 0, 20]], [60, 30, 20, 10])
    steps = clustering.two_steps(points, planted == 2, seed=0)
    assert steps.verboid == 1
    assert steps.second.tolist() == planted.tolist()

    untagged = clustering.two_steps(points, np.zeros(120, bool), seed=0)
    assert untagged.verboid is None
    assert (untagged.second // 2).tolist() == untagged.first.tolist() and untagged.second.max() == 5


def test_few_words_are_clustered_as_far_as_they_go():
    assert clustering.two_steps(np.eye(3), np.ones(3, bool), seed=0).second.tolist() == [0, 1, 2]
    assert clustering.elbow(np.eye(2), seed=0).clusters is None
    with pytest.raises(TooLittleData, match="3 different words"):
        clustering.kmeans(np.eye(2)[[0, 1, 0, 1]], 3, seed=0)
    with pytest.raises(TooLittleData, match="t-SNE needs"):
        clustering.tsne(np.eye(4), 300, seed=0)


def test_tsne_runs_every_iteration_and_keeps_clusters_apart(rng):
    points, planted = blobs(rng, 5 * np.eye(16)[:3], [12] * 3)
    layout = clustering.tsne(points, 700, seed=0)
    assert layout.iterations == 700
    near = scores.neighbour_agreement(layout.points, planted)
    assert (near.same_class, near.by_chance) == pytest.approx((1, 11 / 35))
