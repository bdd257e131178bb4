import functools

import keras
import numpy as np
import pytest
from keras import ops

from transformer import combiners
from transformer.config import ModelConfig
from transformer.data.sentences import END, PAD, START, Pairs, Sentences
from transformer.fast import decoding
from transformer.fast.decoding import greedy_decode, stepwise_loss
from transformer.fast.transformer import FastTransformer
from transformer.model.decoding import plain_decode
from transformer.model.transformer import Transformer
from transformer.training.steps import Steps

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


class ProductCombiner(combiners.PositionalCombiner):
    def build(self, semantic_shape):
        self.mix = keras.layers.Dense(semantic_shape[-1])
        self.mix.build(semantic_shape)

    def call(self, semantic, positional, training=False):
        return ops.tanh(self.mix(semantic)) * positional + positional


@pytest.fixture(scope="module")
def untrained():
    """Folded, with a combiner of its own, and weights large enough that every part matters."""
    config = ModelConfig(1, 16, 2, 16, 16, combiner=f"{__name__}:ProductCombiner", max_length=12)
    model, chance = FastTransformer(config, 30, 30), np.random.default_rng(0)
    for weight in model.weights:
        weight.assign(weight + chance.normal(0, 0.3, weight.shape).astype("float32"))
    return model


@pytest.fixture
def output_layer(untrained):
    before = untrained.output_.get_weights()
    yield untrained.output_
    untrained.output_.set_weights(before)


@functools.cache
def plain_twin(model):
    return Transformer(model.config, model.source_vocabulary, model.target_vocabulary)


def tutorial_decode(model, sources, limits=None):
    """The plain loop, on the plain model with these weights."""
    plain_twin(model).set_weights(model.get_weights())
    return plain_decode(plain_twin(model), sources, limits)


def random_sources(lengths):
    chance = np.random.default_rng(1)
    return Sentences.of([[START, *chance.integers(END + 1, 30, length), END] for length in lengths])


def lists(sentences):
    return [sentence.tolist() for sentence in sentences]


def test_a_trained_model_gives_the_plain_loops_tokens_in_any_batches(toy_run, toy_corpus, monkeypatch):
    model, test = toy_run.load_model(), toy_corpus.test
    chosen = [*range(20), int(np.argmax(test.source.lengths))]
    sources = Sentences.of([test.source[index] for index in chosen])
    expected = lists(tutorial_decode(model, sources))
    assert len({len(target) for target in expected}) > 3
    assert all(target[0] == START and target[-1] == END for target in expected[:20])
    assert lists(greedy_decode(model, sources)) == expected
    monkeypatch.setattr(decoding, "_ROWS", 3)
    assert lists(greedy_decode(model, Sentences.of(list(sources)[::-1]))) == expected[::-1]


def test_a_folded_model_with_its_own_combiner_gives_the_plain_loops_tokens(untrained):
    sources = random_sources([3, 0, 9, 40, 1, 6, 10, 2])
    found = lists(greedy_decode(untrained, sources))
    assert found == lists(tutorial_decode(untrained, sources))
    assert len({tuple(target) for target in found}) > 3
    assert found[3] == greedy_decode(untrained, Sentences.of([sources[3][:12]]))[0].tolist()


@pytest.mark.parametrize("decode", [greedy_decode, tutorial_decode])
def test_limits_stop_a_model_that_never_ends_and_padding_is_never_written(untrained, output_layer, decode):
    bias = np.zeros(30, "float32")
    bias[[PAD, 7]] = 200, 100
    output_layer.bias.assign(bias)
    sources = random_sources([2, 5, 3, 4])
    assert lists(decode(untrained, sources, [3, 0, 500, 1])) == [[START] + [7] * count for count in (3, 0, 12, 1)]
    assert lists(decode(untrained, sources)) == [[START] + [7] * 12] * 4
    assert decode(untrained, Sentences.of([])) == []


def test_neighbours_do_not_decide_a_near_tie(untrained, output_layer):
    """Tokens 7 and 8 lead by far, and differ by about the rounding error, which varies with the batch's shape."""
    kernel, bias = output_layer.get_weights()
    kernel[:, 8] = kernel[:, 7] + np.random.default_rng(2).normal(0, 3e-8, 16)
    kernel[:, END + 1 : 7] = kernel[:, 9:] = kernel[:, : END + 1] = 0
    bias[:] = -20
    bias[[7, 8]] = 0
    output_layer.set_weights([kernel, bias])
    sources = random_sources([2, 9, 5, 7])
    alone = [greedy_decode(untrained, Sentences.of([source]), [3])[0].tolist() for source in sources]
    assert lists(greedy_decode(untrained, sources, [3] * 4)) == alone
    assert {token for target in alone for token in target[1:]} <= {7, 8}


def test_a_close_call_overrules_the_batch(untrained, monkeypatch):
    sources = random_sources([4, 2])
    expected, step = lists(greedy_decode(untrained, sources, [2, 2])), decoding._compiled_step(untrained)

    def unsure(*inputs):
        logits, best, lead, cache = step(*inputs)
        return logits, best % 29 + 1, ops.full_like(lead, decoding.CLOSE_CALL / 2), cache

    monkeypatch.setattr(decoding, "_compiled_step", lambda model: unsure)
    assert lists(greedy_decode(untrained, sources, [2, 2])) == expected


def test_the_stepwise_loss_is_the_validation_loss_unless_the_decoder_sees_ahead(untrained, monkeypatch):
    pairs = Pairs(random_sources([3, 0, 9, 40, 1]), random_sources([6, 2, 30, 0, 11]))
    monkeypatch.setattr(decoding, "_ROWS", 3)
    loss = stepwise_loss(untrained, pairs)
    assert Steps(untrained, None).validate(pairs)[0] == pytest.approx(loss, abs=1e-5)
    monkeypatch.setattr("transformer.fast.transformer.causal", lambda length: True)
    assert stepwise_loss(untrained, pairs) == loss
    assert Steps(untrained, None).validate(pairs)[0] != pytest.approx(loss, abs=1e-3)
