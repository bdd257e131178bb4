import keras
import numpy as np
import pytest
from keras import ops

from tests.transformer.tiny import logits, tiny
from transformer import combiners
from transformer.config import COMBINERS, ModelConfig, takes_w
from transformer.errors import HelixError


def test_each_combiner_computes_its_formula():
    semantic, positional = np.random.default_rng(0).normal(size=(2, 5, 4)).astype(np.float32)
    np.testing.assert_allclose(combiners.AddCombiner()(semantic, positional), semantic + positional)
    np.testing.assert_allclose(combiners.WeightedCombiner(0.5)(semantic, positional), semantic / 2 + positional)
    joined = np.c_[semantic[:, :2], positional[:, [0, 2]]]
    np.testing.assert_array_equal(combiners.ConcatCombiner()(semantic, positional), joined)
    for combiner, added in ((combiners.LinearCombiner(), 0), (combiners.LinearAddCombiner(), positional)):
        output = combiner(semantic, positional)
        expected = np.hstack([semantic, positional]) @ combiner.linear.kernel.numpy() + added
        np.testing.assert_allclose(output, expected, atol=1e-5)


def test_a_weight_of_one_is_direct_addition():
    add, weighted = tiny(combiner="add"), tiny(combiner="weighted", w=1)
    np.testing.assert_array_equal(logits(add, training=True), logits(weighted, training=True))


@pytest.mark.parametrize("name", COMBINERS)
def test_the_table_knows_which_combiners_take_a_w(name):
    combiner = combiners.make_combiner(ModelConfig(combiner=name, dropout=0.2))
    copy = keras.layers.deserialize(keras.layers.serialize(combiner))
    assert (type(copy), getattr(copy, "rate", 0.2)) == (type(combiner), 0.2)
    if takes_w(name):
        assert combiners.make_combiner(ModelConfig(combiner=name, w=0.25)).get_config()["w"] == 0.25
    else:
        with pytest.raises(HelixError, match="takes no w"):
            combiners.make_combiner(ModelConfig(combiner=name, w=0.25))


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
