"""Rotary positions and ALiBi against their papers' formulas, written out for each pair of tokens."""

import numpy as np
import pytest

from tests.transformer.tiny import scrambled, tiny
from transformer.model.relative import alibi_slopes


def turned(vectors, position):
    """(heads, width): each pair of values is a complex number, which turns by its own angle."""
    width = vectors.shape[1]
    angles = position * 10000 ** (-np.arange(0, width, 2) / width)
    return ((vectors[:, ::2] + 1j * vectors[:, 1::2]) * np.exp(1j * angles)).view(float)


@pytest.mark.parametrize("positions", ["rotary", "alibi"])
def test_self_attention_follows_the_formula_and_cross_attention_is_as_before(positions):
    layer = scrambled(tiny(layers=1, key_dim=6, positions=positions)).decoder.layers[0]
    x = np.random.default_rng(0).normal(size=(1, 5, 16)).astype(np.float32)
    for attention, kind in ((layer.self_attention, positions), (layer.cross_attention, None)):
        query, key = (np.reshape(part(x), (5, 2, 6)).astype(float) for part in (attention.query, attention.key))
        scores = np.zeros((2, 5, 5))
        for m, n in np.ndindex(5, 5):
            q, k = (turned(query[m], m), turned(key[n], n)) if kind == "rotary" else (query[m], key[n])
            scores[:, m, n] = (q * k).sum(axis=1) / 6**0.5 - (kind == "alibi") * np.array([1 / 16, 1 / 256]) * abs(
                m - n
            )
        seen = []
        attention(x, x, np.ones((1, 5, 5), bool), watch=seen.append)
        np.testing.assert_allclose(seen[0][0], np.exp(scores) / np.exp(scores).sum(axis=2, keepdims=True), atol=1e-5)


def test_alibis_slopes():
    np.testing.assert_allclose(1 / alibi_slopes(8), [2, 4, 8, 16, 32, 64, 128, 256])
    np.testing.assert_allclose(1 / alibi_slopes(6), [4, 16, 64, 256, 2, 8])
