import numpy as np
import pytest
from keras import ops

from tests.transformer.tiny import SOURCE, TARGET, logits, scrambled, tiny
from transformer.config import ModelConfig
from transformer.model import weights
from transformer.model.transformer import Transformer


@pytest.fixture(scope="module")
def model():
    return scrambled(tiny())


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


def test_twenty_more_pads_change_nothing(model):
    wider = logits(model, *(np.pad(ids, ((0, 0), (0, 20))) for ids in (SOURCE, TARGET)))[:, :4]
    np.testing.assert_allclose(wider[TARGET > 0], logits(model)[TARGET > 0], atol=1e-5)


def test_a_later_token_changes_no_earlier_logit(model):
    changed = TARGET.copy()
    changed[:, 2] = 11
    before, after = logits(model), logits(model, target=changed)
    np.testing.assert_array_equal(before[:, :2], after[:, :2])
    assert np.abs(before[:, 2] - after[:, 2]).max() > 0.01


def test_a_row_of_padding_gives_no_nan(model):
    assert np.isfinite(logits(model, SOURCE * [[1], [0]], TARGET * [[1], [0]])).all()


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


def test_a_seed_gives_every_combiner_the_same_start():
    add, linear_add, other = (
        weights.to_arrays(weights.named_variables(model)) for model in (tiny(combiner="add"), tiny(), tiny(seed=1))
    )
    assert all(name.split(".")[1] == "combiner" for name in linear_add.keys() - add.keys())
    assert all(np.array_equal(add[name], linear_add[name]) for name in add)
    assert not any(np.array_equal(add[name], other[name]) for name in add if name.endswith(("kernel", "state")))
    assert len({add[name].tobytes() for name in add if name.endswith("kernel")}) == 33
