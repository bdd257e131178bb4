import numpy as np
import pytest

from tests.transformer.tiny import SOURCE, logits, scrambled, tiny
from transformer.model import weights
from transformer.model.positions import positional_encoding


def test_positions_have_the_stated_periods():
    encoding = positional_encoding(80, 128)
    np.testing.assert_allclose(encoding[:, 0], np.sin(np.arange(80)), atol=1e-6)
    np.testing.assert_allclose(encoding[:, 96], np.cos(np.arange(80) / 100), atol=1e-6)


def test_a_band_of_periods_is_left_out_and_the_rest_is_kept():
    whole, without = positional_encoding(2000, 128), positional_encoding(2000, 128, (25, 100))
    crossings = np.count_nonzero(np.diff(np.signbit(whole), axis=0), axis=0)  # two in each period
    band = (crossings >= 40) & (crossings <= 160)
    assert band.sum() == 20 and not without[:, band].any()
    np.testing.assert_array_equal(without[:, ~band], whole[:, ~band])
    assert not tiny(layers=1, without_periods=(6, 7)).decoder.encoding[:, [0, 8]].any()


def test_shuffled_positions_are_the_sines_in_an_order_that_the_seed_decides():
    first, other = (tiny(seed, layers=1, positions="shuffled", max_length=30) for seed in (0, 1))
    sines, ours = positional_encoding(30, 16), first.encoder.encoding
    assert sorted(ours.tolist()) == sorted(sines.tolist())
    assert np.array_equal(ours, first.decoder.encoding)
    assert not np.array_equal(ours, sines) and not np.array_equal(ours, other.encoder.encoding)
    assert not weights.named_weights(first)["encoder.positions"].trainable


def test_learned_positions_train_and_leave_the_other_first_weights_alone():
    sines, learned = (weights.named_weights(tiny(layers=1, positions=kind)) for kind in ("sines", "learned"))
    assert learned.keys() - sines.keys() == {"encoder.positions", "decoder.positions"}
    assert learned["encoder.positions"].trainable
    assert all(np.array_equal(sines[name], learned[name]) for name in sines)


@pytest.mark.parametrize("positions", ["none", "learned", "rotary"])
def test_only_a_model_without_positions_is_blind_to_the_sources_order(positions):
    model = scrambled(tiny(layers=1, positions=positions))
    forwards, backwards = (logits(model, source[None], np.array([[2, 4]])) for source in (SOURCE[0], SOURCE[0, ::-1]))
    assert np.allclose(forwards, backwards, atol=1e-4) == (positions == "none")
