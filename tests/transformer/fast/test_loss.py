import numpy as np
import pytest
import tensorflow as tf
from keras import ops

from tests.transformer.tiny import SOURCE, TARGET, logits, scrambled, tiny, tiny_fast
from transformer import runtime
from transformer.data import batches
from transformer.data.sentences import Pairs, Sentences
from transformer.fast import packing
from transformer.fast.loss import score


@pytest.mark.parametrize("aligned", [False, True])
def test_the_sums_are_those_of_the_plain_models_logits(aligned):
    pairs = Pairs(*(Sentences.of([row[row > 0] for row in ids]) for ids in (SOURCE, TARGET)))
    source, target, labels = batches.pad(pairs, [0, 1], 8)
    plain, fast = scrambled(tiny(layers=1)), scrambled(tiny_fast(aligned=aligned, layers=1))
    for model in (plain, fast):
        model.output_.bias.assign(5 * np.eye(20)[5])  # so that some guesses are right
    found, labels = logits(plain, source, target)[labels > 0], labels[labels > 0]
    total = float(ops.sum(ops.sparse_categorical_crossentropy(labels, found, from_logits=True)))
    right = (found.argmax(axis=1) == labels).sum()
    loss, sums = score(fast, packing.pack(pairs, [0, 1], 8))
    assert 0 < right < 5
    np.testing.assert_allclose([loss, *sums], [total / 5, total, right, 5], rtol=1e-5)


@pytest.mark.parametrize("aligned", [False, True])
def test_only_one_of_the_tokens_that_tie_in_16_bits_is_a_right_guess(aligned):
    with runtime.precision("mixed_bfloat16"):
        model = tiny_fast(aligned=aligned, layers=1)
    model.output_.kernel.assign(np.zeros((16, 20)))
    model.output_.bias.assign(np.eye(20)[[5, 6]].sum(axis=0))
    one = Sentences.of([[2, 5, 6, 6, 3]])
    assert ops.convert_to_numpy(score(model, packing.pack(Pairs(one, one), [0], 8))[1])[1:].tolist() == [1, 4]


def test_an_aligned_models_products_are_all_multiples_of_8():
    model, one = tiny_fast(aligned=True, layers=1, heads=8), Sentences.of([[2, 5, 3]])
    batch = packing.pack_fixed(Pairs(one, one), [0], 8)
    step = tf.function(
        lambda: tf.gradients(score(model, batch, True)[0], model.encoder.embedding.value), autograph=False
    )
    products = [op for op in step.get_concrete_function().graph.get_operations() if "MatMul" in op.type]
    assert len(products) > 40
    assert {side % 8 for op in products for each in op.inputs for side in each.shape[-2:]} == {0}


def test_a_batch_of_padding_gives_no_nan():
    nothing = Sentences.of([[0, 0]])
    loss, sums = score(tiny_fast(layers=1), packing.pack(Pairs(nothing, nothing), [0], 8))
    assert (float(loss), ops.convert_to_numpy(sums).tolist()) == (0, [0, 0, 0])
