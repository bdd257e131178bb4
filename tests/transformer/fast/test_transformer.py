"""The fast model against the plain one."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import ops

from tests.transformer.tiny import SOURCE, TARGET, logits, scrambled, tiny, tiny_fast
from transformer.data import batches
from transformer.data.sentences import Pairs, Sentences
from transformer.fast import packing
from transformer.fast.dropout import DigitDropout
from transformer.model import weights


@pytest.fixture(scope="module")
def plain():
    return scrambled(tiny())


@pytest.fixture(scope="module", params=[False, True], ids=["unfolded", "folded"])
def fast(request):
    return scrambled(tiny_fast(fold=request.param))


def test_a_seed_gives_the_plain_models_first_weights_and_dropout_states():
    ours, plain = (weights.to_arrays(weights.named_variables(make(seed=3))) for make in (tiny_fast, tiny))
    assert list(ours) == list(plain)
    assert all(np.array_equal(ours[name], plain[name]) for name in plain)


def test_a_hook_is_shown_and_changes_the_same_tensors(fast, plain):
    def seen_in(model):
        seen = {}

        def hook(name, x):
            seen[name] = ops.convert_to_numpy(x)
            return x * 2 if name in ("encoder.1", "decoder.positional") else x

        seen["logits"] = logits(model, hook=hook)
        return seen

    ours, expected = seen_in(fast), seen_in(plain)
    assert list(ours) == list(expected) and len(expected) == 17
    for name in expected:
        np.testing.assert_allclose(ours[name], expected[name], atol=1e-4, err_msg=name)


@pytest.mark.parametrize("pack", [packing.pack, packing.pack_fixed])
def test_packed_neighbours_do_not_see_each_other(fast, plain, pack):
    generator = np.random.default_rng(1)
    pairs = Pairs(*(Sentences.of([generator.integers(2, 20, n) for n in (14, 3, 4, 5, 3, 6)]) for _ in range(2)))
    batch = pack(pairs, range(6), 16)
    assert any(len(set(row) - {0}) > 1 for block in batch.target.segments for row in block)
    states = ops.convert_to_numpy(fast.packed_states(batch))
    owners = np.concatenate([block.ravel() for block in batch.target.segments])
    for index in range(6):
        alone = ops.convert_to_numpy(plain.last_states(*batches.pad(pairs, [index], 16)[:2]))[0]
        np.testing.assert_allclose(states[owners == index + 1], alone, atol=5e-5)


@pytest.mark.parametrize(("fold", "aligned"), [(False, False), (True, False), (True, True)])
def test_attention_holds_when_dropout_moves_the_weights_sum_off_one(fold, aligned, monkeypatch):
    def uneven(self, inputs, training=False):  # the same mask in any layout, since it goes by the last axis alone
        return inputs * ops.cast(ops.arange(inputs.shape[-1]) % 3, "float32") * 0.7

    for dropout in (DigitDropout, keras.layers.Dropout):
        monkeypatch.setattr(dropout, "call", uneven)

    def logits_and_gradient(model):
        with tf.GradientTape() as tape:
            found = model((SOURCE, TARGET), training=True)
            loss = ops.mean(ops.sin(found) * (TARGET > 0)[..., None])
        return found, tf.convert_to_tensor(tape.gradient(loss, model.encoder.embedding))

    both = (logits_and_gradient(scrambled(model)) for model in (tiny_fast(0, fold, aligned), tiny()))
    for ours, expected in zip(*both, strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-4 * np.abs(expected).max())
