import subprocess
import sys
from dataclasses import replace

import keras
import numpy as np
import pytest
from keras import ops

from transformer import combiners
from transformer.config import COMBINERS, ModelConfig
from transformer.data import batches
from transformer.data.sentences import Pairs, Sentences
from transformer.errors import HelixError
from transformer.fast.dropout import Dropout
from transformer.fast.loss import score
from transformer.model import weights
from transformer.model.positions import positional_encoding
from transformer.model.transformer import Transformer

TINY = ModelConfig(layers=2, d_model=16, heads=2, key_dim=16, dff=16)
SOURCE = np.array([[2, 5, 6, 7, 8, 3], [2, 9, 3, 0, 0, 0]])
TARGET = np.array([[2, 4, 5, 0], [2, 6, 7, 8]])


def tiny(seed=0, fold=None, **changes):
    return Transformer(replace(TINY, **changes), 20, 20, seed, fold)


def logits(model, source=SOURCE, target=TARGET, **options):
    return ops.convert_to_numpy(model((source, target), **options))


def scrambled(model):
    """Biases start at zero and attention nearly even, which would hide mistakes."""
    generator = np.random.default_rng(0)
    for variable in weights.named_weights(model).values():
        variable.assign(variable.numpy() + generator.normal(0, 0.2, variable.shape))
    return model


@pytest.fixture(scope="module", params=[False, True], ids=["plain", "folded"])
def model(request):
    return scrambled(tiny(fold=request.param))


@pytest.fixture(scope="module")
def paper_model():
    return Transformer(ModelConfig(combiner="add"), 7765, 7010)


def test_the_papers_size(paper_model):
    counts = paper_model.count_params(), paper_model.encoder.count_params(), paper_model.decoder.count_params()
    assert counts == (10_184_162, 3_632_768, 5_647_104)
    assert Transformer(ModelConfig(), 7765, 7010).count_params() == 10_249_954


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("encoder.embedding", 0.05),
        ("encoder.1.self_attention.query.kernel", 0.01857),
        ("decoder.4.cross_attention.key.kernel", 0.01857),
        ("decoder.2.self_attention.value.kernel", 0.01857),
        ("decoder.2.self_attention.output.kernel", 0.05413),
        ("encoder.3.feed_forward.hidden.kernel", (6 / 640) ** 0.5),
        ("output.kernel", (6 / 7138) ** 0.5),
    ],
)
def test_weights_start_as_under_keras_2(paper_model, name, limit):
    values = weights.named_weights(paper_model)[name].numpy()
    assert np.abs(values).max() == pytest.approx(limit, rel=1e-3)
    assert values.std() == pytest.approx(limit / 3**0.5, rel=0.01)


def test_the_ratio_of_meaning_to_position_before_training(paper_model):
    assert paper_model.encoder.semantic_ratio(np.ones(7765)) == pytest.approx(0.75, abs=0.005)


def test_positions_have_the_stated_periods():
    encoding = positional_encoding(80, 128)
    np.testing.assert_allclose(encoding[:, 0], np.sin(np.arange(80)), atol=1e-6)
    np.testing.assert_allclose(encoding[:, 96], np.cos(np.arange(80) / 100), atol=1e-6)


def test_twenty_more_pads_change_nothing(model):
    wider = logits(model, *(np.pad(ids, ((0, 0), (0, 20))) for ids in (SOURCE, TARGET)))[:, :4]
    np.testing.assert_allclose(wider[TARGET > 0], logits(model)[TARGET > 0], atol=1e-5)


def test_a_later_token_changes_no_earlier_logit(model):
    changed = TARGET.copy()
    changed[:, 2] = 11
    before, after = logits(model), logits(model, target=changed)
    np.testing.assert_array_equal(before[:, :2], after[:, :2])
    assert np.abs(before[:, 2] - after[:, 2]).max() > 0.01


@pytest.mark.parametrize("pack", [batches.pack, batches.pack_fixed])
def test_packed_neighbours_do_not_see_each_other(model, pack):
    generator = np.random.default_rng(1)
    pairs = Pairs(*(Sentences.of([generator.integers(2, 20, n) for n in (14, 3, 4, 5, 3, 6)]) for _ in range(2)))
    batch = pack(pairs, range(6), 16)
    assert any(len(set(row) - {0}) > 1 for block in batch.target.segments for row in block)
    states = ops.convert_to_numpy(model.packed_states(batch))
    owners = np.concatenate([block.ravel() for block in batch.target.segments])
    for index in range(6):
        alone = ops.convert_to_numpy(model.last_states(*batches.pad(pairs, [index], 16)[:2]))[0]
        np.testing.assert_allclose(states[owners == index + 1], alone, atol=1e-5)


def test_a_row_of_padding_gives_no_nan(model):
    assert np.isfinite(logits(model, SOURCE * [[1], [0]], TARGET * [[1], [0]])).all()
    nothing = Sentences.of([[0, 0]])
    loss, sums = score(model, batches.pack(Pairs(nothing, nothing), [0], 8))
    assert (float(loss), ops.convert_to_numpy(sums).tolist()) == (0, [0, 0, 0])


def test_folding_holds_when_dropout_moves_the_weights_sum_off_one(monkeypatch):
    def uneven(self, inputs, training=False):  # the same mask in either layout, since it goes by the key alone
        return inputs * ops.cast(ops.arange(inputs.shape[-1]) % 3, "float32") * 0.7

    monkeypatch.setattr(Dropout, "call", uneven)
    plain, folded = (logits(scrambled(tiny(fold=fold, combiner="add")), training=True) for fold in (False, True))
    np.testing.assert_allclose(folded, plain, atol=1e-4)


@pytest.mark.parametrize("rate", [0.1, 0.3, 0.25])
def test_dropout_is_independent_and_unbiased(rate):
    layer, ones = Dropout(rate, seed=1), np.ones((3, 100_001), np.float32)
    first, second = (ops.convert_to_numpy(layer(ones, training=True)).ravel() for _ in range(2))
    np.testing.assert_allclose(np.unique(first), [0, 1 / (1 - rate)], rtol=1e-6)
    assert (first == 0).mean() == pytest.approx(rate, abs=0.003)
    for other in (second, *(np.roll(first, lag) for lag in (1, 2, 3, 4))):
        assert abs(np.corrcoef(first, other)[0, 1]) < 0.01
    np.testing.assert_array_equal(layer(ones), ones)


def test_hidden_states_have_stable_names(model):
    states = model.hidden_states(SOURCE, TARGET)
    assert list(states) == ["encoder.combiner", "encoder.1", "encoder.2", "decoder.combiner", "decoder.1", "decoder.2"]
    assert (states["encoder.1"].shape, states["decoder.1"].shape) == ((2, 6, 16), (2, 4, 16))
    np.testing.assert_allclose(model.output_(states["decoder.2"]), logits(model), atol=1e-6)


def test_a_hook_reads_attention_and_replaces_states(model):
    seen = {}

    def hook(name, x):
        seen[name] = ops.convert_to_numpy(x)
        return x * 0 if name == "encoder.2" else x

    blind = logits(model, hook=hook)
    attention = seen["decoder.1.cross_attention"]
    assert attention.shape == (2, 2, 4, 6)
    np.testing.assert_allclose(attention[1, :, :, :3].sum(axis=-1), 1, atol=1e-5)
    np.testing.assert_allclose(logits(model, SOURCE[::-1], hook=hook)[TARGET > 0], blind[TARGET > 0], atol=1e-5)


def test_each_combiner_computes_its_formula():
    semantic, positional = np.random.default_rng(0).normal(size=(2, 5, 4)).astype(np.float32)
    np.testing.assert_allclose(combiners.AddCombiner()(semantic, positional), semantic + positional)
    np.testing.assert_allclose(combiners.WeightedCombiner(0.5)(semantic, positional), semantic / 2 + positional)
    for combiner, added in ((combiners.LinearCombiner(), 0), (combiners.LinearAddCombiner(), positional)):
        output = combiner(semantic, positional)
        expected = np.hstack([semantic, positional]) @ combiner.linear.kernel.numpy() + added
        np.testing.assert_allclose(output, expected, atol=1e-5)


def test_a_weight_of_one_is_direct_addition():
    add, weighted = tiny(combiner="add"), tiny(combiner="weighted", w=1)
    np.testing.assert_array_equal(logits(add, training=True), logits(weighted, training=True))


def test_a_seed_gives_every_combiner_the_same_start():
    add, linear_add, other = (
        weights.to_arrays(weights.named_variables(model)) for model in (tiny(combiner="add"), tiny(), tiny(seed=1))
    )
    assert all(name.split(".")[1] == "combiner" for name in linear_add.keys() - add.keys())
    assert all(np.array_equal(add[name], linear_add[name]) for name in add)
    assert not any(np.array_equal(add[name], other[name]) for name in add if name.endswith(("kernel", "state")))
    assert len({add[name].tobytes() for name in add if name.endswith("kernel")}) == 33


def test_every_combiner_reloads_in_a_new_process(tmp_path):
    expected = {}
    for name in COMBINERS:
        model = scrambled(tiny(combiner=name, w=0.25 if name == "weighted" else 1, dropout=0.2, layers=1))
        model.save(tmp_path / f"{name}.keras")
        expected[name] = logits(model)
    script = f"""
import keras, numpy as np, transformer.model.transformer
found = {{}}
for name in {list(expected)}:
    model = keras.saving.load_model(name + ".keras")
    found[name] = model((np.array({SOURCE.tolist()}), np.array({TARGET.tolist()})))
    copy = keras.layers.deserialize(keras.layers.serialize(model.decoder.combiner))
    print(type(copy).__name__, getattr(copy, "w", None), getattr(copy, "rate", None))
np.savez("found.npz", **found)
"""
    printed = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True, text=True)
    assert printed.stdout.splitlines() == [
        "AddCombiner None None",
        "WeightedCombiner 0.25 None",
        "LinearAddCombiner None 0.2",
        "LinearCombiner None 0.2",
    ]
    for name, found in np.load(tmp_path / "found.npz").items():
        np.testing.assert_allclose(found, expected[name], atol=1e-6)


class GatedCombiner(combiners.PositionalCombiner):
    def build(self, semantic_shape):
        self.gates = [self.add_weight(semantic_shape[-1:], "ones") for _ in range(2)]
        self.mix = keras.Sequential([keras.layers.Dense(semantic_shape[-1]) for _ in range(2)])

    def call(self, semantic, positional, training=False):
        return self.gates[0] * semantic + self.gates[1] * self.mix(positional)


def test_an_outside_combiners_weights_get_names_that_do_not_drift():
    first, second = (tiny(combiner=f"{__name__}:GatedCombiner") for _ in range(2))
    assert list(weights.named_weights(first)) == list(weights.named_weights(second))
    assert len(weights.named_weights(first)) == len(first.weights) == len(tiny(combiner="add").weights) + 12


class JoiningCombiner(combiners.PositionalCombiner):
    def call(self, semantic, positional, training=False):
        return ops.concatenate([semantic, positional], axis=-1)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nowhere:Gate", "can't be imported"),
        ("json:loads", "no combiner"),
        (f"{__name__}:JoiningCombiner", "the shape"),
    ],
)
def test_a_wrong_outside_combiner_is_explained(name, message):
    with pytest.raises(HelixError, match=message):
        tiny(combiner=name)
