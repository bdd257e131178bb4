import numpy as np
import pytest

from experiments.analysis import recovery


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
