"""Other positions and combiners give the plain model's loss, packed and through the decoder's cache."""

import functools

import numpy as np
import pytest
from keras import ops

from tests.transformer.tiny import logits, scrambled, tiny, tiny_fast
from transformer.combiners import PositionalCombiner
from transformer.data import batches
from transformer.data.sentences import Pairs, Sentences
from transformer.fast import decoding, packing
from transformer.fast.loss import score


class ClockCombiner(PositionalCombiner):
    def call(self, semantic, positional, index, training=False):
        return semantic * ops.log(ops.cast(ops.expand_dims(index, -1), "float32") + 2)


@pytest.mark.parametrize(
    ("how", "changes"),
    [
        ({"fold": True}, {"positions": "rotary"}),
        ({"aligned": True}, {"positions": "alibi"}),
        ({"fold": False}, {"positions": "alibi"}),
        ({}, {"positions": "learned", "combiner": "concat"}),
        ({}, {"positions": "shuffled", "without_periods": (6, 30)}),
        ({}, {"positions": "none", "combiner": f"{__name__}:ClockCombiner"}),
    ],
)
def test_packed_and_cached_losses_are_the_plain_models(how, changes, monkeypatch):
    monkeypatch.setattr(decoding, "_compiled_step", lambda model: functools.partial(decoding._step, model))
    chance, size = np.random.default_rng(1), {"layers": 1, "max_length": 8, **changes}
    sides = ([chance.integers(2, 20, n) for n in lengths] for lengths in ((9, 2, 5, 3), (6, 3, 2, 4)))
    pairs = Pairs(*map(Sentences.of, sides))
    plain, fast = scrambled(tiny(**size)), scrambled(tiny_fast(**how, **size))
    source, target, labels = batches.pad(pairs, range(4), 8)
    losses = ops.sparse_categorical_crossentropy(labels, logits(plain, source, target), from_logits=True)
    expected, batch = np.asarray(losses)[labels > 0].mean(), packing.pack(pairs, range(4), 8)
    assert any(len(set(row) - {0}) > 1 for block in batch.target.segments for row in block)
    assert float(score(fast, batch)[0]) == pytest.approx(expected, abs=1e-5)
    assert decoding.stepwise_loss(fast, pairs) == pytest.approx(expected, abs=1e-5)


def test_a_combiner_that_asks_for_the_index_gets_it():
    stack = tiny(layers=1, positions="none", combiner=f"{__name__}:ClockCombiner").encoder
    ids, positions = np.array([[5, 6, 7]]), np.array([[0, 3, 9]])
    expected = np.asarray(stack.semantic(ids)) * np.log([[2], [5], [11]])
    np.testing.assert_allclose(stack.embed(ids, positions), expected, rtol=1e-5)
    assert not stack.ignores_position()
