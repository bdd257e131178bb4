"""Every path through the model gives what the tutorial's own Transformer computes under Keras 2."""

import itertools

import keras
import numpy as np
import pytest
from keras import ops

from tests import DATA
from transformer.config import ModelConfig
from transformer.data.sentences import Pairs, Sentences
from transformer.fast import packing
from transformer.fast.loss import score
from transformer.fast.transformer import FastTransformer
from transformer.model import weights
from transformer.model.transformer import Transformer

REFERENCE = dict(np.load(DATA / "tutorial_tiny.npz"))
SOURCE, TARGET, LABELS = (REFERENCE[name] for name in ("source", "target_in", "labels"))
CONFIG = ModelConfig(layers=2, d_model=16, heads=4, key_dim=16, dff=32, combiner="add")


def reference_model(fold):
    """The plain model for None, and otherwise the fast one."""
    how = {"fold": bool(fold), "aligned": fold == "aligned"}
    model = Transformer(CONFIG, 50, 40) if fold is None else FastTransformer(CONFIG, 50, 40, **how)
    stored = {name.removeprefix("weight/"): value for name, value in REFERENCE.items() if name.startswith("weight/")}
    assert set(weights.named_weights(model)) == set(stored)
    weights.assign(weights.named_weights(model), stored, "the reference")
    return model


def loss_and_gradients(model, loss):
    named = weights.named_weights(model)
    if keras.backend.backend() == "jax":
        import jax

        def stateless(values):
            with keras.StatelessScope(list(zip(named.values(), values, strict=True))):
                return loss()

        value, gradients = jax.jit(jax.value_and_grad(stateless))([weight.value for weight in named.values()])
    else:
        import tensorflow as tf

        with tf.GradientTape() as tape:
            value = loss()
        gradients = tape.gradient(value, [weight.value for weight in named.values()], unconnected_gradients="zero")
        gradients = [tf.convert_to_tensor(gradient) for gradient in gradients]
    return float(value), dict(zip(named, map(np.asarray, gradients), strict=True))


def reference_pairs():
    sources = [row[row > 0] for row in SOURCE]
    targets = [np.append(row[0], labels[labels > 0]) for row, labels in zip(TARGET, LABELS, strict=True)]
    return Pairs(Sentences.of(sources), Sentences.of(targets))


@pytest.mark.parametrize("fold", [None, False, True])
def test_states_and_logits_at_real_and_padded_positions(fold):
    model = reference_model(fold)
    states = model.hidden_states(SOURCE, TARGET)
    np.testing.assert_allclose(states["encoder.2"], REFERENCE["encoder_output"], atol=1e-4)
    np.testing.assert_allclose(ops.convert_to_numpy(model((SOURCE, TARGET))), REFERENCE["logits"], atol=1e-4)


@pytest.mark.parametrize(
    ("fold", "pack"),
    [
        (None, None),
        (True, None),
        ("aligned", packing.pack_fixed),
        *itertools.product([False, True], [packing.pack, packing.pack_fixed]),
    ],
)
def test_loss_and_gradients(fold, pack):
    model = reference_model(fold)

    def loss():
        if pack:
            return score(model, pack(reference_pairs(), range(len(SOURCE)), 24))[0]
        losses = ops.sparse_categorical_crossentropy(LABELS, model((SOURCE, TARGET)), from_logits=True)
        return ops.sum(losses * (LABELS > 0).astype("float32")) / float((LABELS > 0).sum())

    value, gradients = loss_and_gradients(model, loss)
    assert value == pytest.approx(REFERENCE["loss"], abs=1e-4)
    for name, gradient in gradients.items():
        np.testing.assert_allclose(gradient, REFERENCE[f"gradient/{name}"], atol=1e-5, err_msg=name)


@pytest.mark.parametrize("fold", [False, True])
def test_packed_logits(fold):
    model, batch = reference_model(fold), packing.pack(reference_pairs(), range(len(SOURCE)), 24)
    logits = ops.convert_to_numpy(model.output_(model.packed_states(batch)))
    pair = np.concatenate([block.ravel() for block in batch.target.segments])
    expected = REFERENCE["logits"][pair - 1, batch.target.positions]
    np.testing.assert_allclose(logits[pair > 0], expected[pair > 0], atol=1e-4)
