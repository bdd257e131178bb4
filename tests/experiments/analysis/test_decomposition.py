import numpy as np
import pytest

from experiments.analysis import decomposition
from experiments.analysis.errors import TooLittleData


def text(rng, sentences=400, length=20, types=30):
    """The sentence, position and token of each row."""
    sentence, position = np.divmod(np.arange(sentences * length), length)
    return sentence, position, rng.integers(types, size=len(position))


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
