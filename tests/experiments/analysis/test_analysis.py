"""The analyses find planted answers."""

import numpy as np
import pytest

from experiments.analysis import clustering, decomposition, scores
from experiments.analysis.errors import TooLittleData
from experiments.analysis.pca import curve_pca, pca


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def rotation(rng, width):
    return np.linalg.qr(rng.normal(size=(width, width)))[0]


def text(rng, sentences=400, length=20, types=30):
    """The sentence, position and token of each row."""
    sentence, position = np.divmod(np.arange(sentences * length), length)
    return sentence, position, rng.integers(types, size=len(position))


def blobs(rng, centres, sizes):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    return np.array(centres, float)[labels] + 0.2 * rng.normal(size=(len(labels), len(centres[0]))), labels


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


def test_the_average_sentence_counts_only_the_sentences_that_reach_a_position():
    states = np.array([[1.0], [10], [100], [3], [20], [8]])
    average = decomposition.average_sentence(states, np.array([0, 1, 2, 0, 1, 0]), np.array([0, 0, 0, 1, 1, 2]))
    assert average.curve[:, 0] == pytest.approx([4, 15, 100])
    assert average.counts.tolist() == [3, 2, 1]


def test_the_noise_share_is_the_planted_one_and_ignores_sentence_offsets(rng):
    sentence, position, _ = text(rng, sentences=100, length=60)
    signal, offsets = rng.normal(size=(60, 64)), 30 * rng.normal(size=(100, 64))
    states = signal[position] + offsets[sentence] + 5 * rng.normal(size=(6000, 64))
    noise = 5**2 / 100
    average = decomposition.average_sentence(states, position, sentence)
    assert average.noise_share == pytest.approx(noise / (1 + noise), abs=0.02)


def test_deltas_recover_planted_position_token_and_context(rng):
    _, position, token = text(rng)
    place, meaning, context = 2 * rng.normal(size=(20, 64)), rng.normal(size=(30, 64)), rng.normal(size=(8000, 64))
    states = place[position] + meaning[token] + context
    deltas = decomposition.single_deltas(states, position)
    vectors = decomposition.semantic_vectors(deltas, token, np.arange(30))
    assert np.std(vectors - (meaning - meaning.mean(axis=0))) < 0.1
    assert np.std(decomposition.double_deltas(deltas, token) - context) < 0.12

    shares = decomposition.variance_shares(states, position, token)
    planted = np.array([part.var(axis=0).sum() for part in (place, meaning, context)])
    assert [shares.position, shares.token, shares.context] == pytest.approx(planted / planted.sum(), abs=0.01)
    shuffled = decomposition.variance_shares(states, position, rng.permutation(token))
    assert shuffled.token == pytest.approx(shares.token_by_chance, rel=0.15)


def test_lone_tokens_do_not_pass_for_meaning(rng):
    _, position, token = text(rng, types=5)
    token[::2] = 5 + np.arange(4000)
    shares = decomposition.variance_shares(rng.normal(size=(8000, 8)), position, token)
    assert shares.context > 0.98 and (shares.types, shares.occurrences) == (5, 4000)
    with pytest.raises(TooLittleData, match="repeated tokens"):
        decomposition.variance_shares(rng.normal(size=(8000, 8)), position, np.arange(8000))


def test_digrams_stay_inside_a_sentence():
    starts = decomposition.next_tokens(np.array([1, 2, 3, 4, 5, 7]), np.array([0, 0, 0, 1, 1, 1]))
    assert starts.tolist() == [0, 1, 3]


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


def test_scores_leave_out_untagged_words():
    labels, classes = np.array([0, 0, 0, 1, 1, 1, 2]), np.array([0, 0, 1, 1, 1, -1, -1])
    assert scores.composition(labels, classes, 3).tolist() == [[2, 1, 0], [0, 2, 0], [0, 0, 0]]
    found = scores.agreement(labels, classes)
    assert (found.purity, found.majority, found.tagged) == (0.8, 0.6, 5)
    assert scores.agreement(labels, 2 - labels).nmi == pytest.approx(1)
    assert scores.agreement(np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])).nmi == pytest.approx(0)
    assert scores.agreement(labels, np.full(7, -1)) is None
    assert scores.neighbour_agreement(np.eye(7), classes) is None
