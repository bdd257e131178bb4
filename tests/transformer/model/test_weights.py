import keras
import numpy as np
import pytest

from tests.transformer.tiny import tiny, tiny_fast
from transformer.config import TrainingConfig
from transformer.errors import HelixError
from transformer.fast.optimizer import make_optimizer
from transformer.model import weights


def test_the_table_names_every_variable_once():
    model, optimizer = tiny_fast(), make_optimizer(TrainingConfig(precision="mixed_float16"))
    optimizer.build(weights.trainable_weights(model))
    for part in (model, optimizer, optimizer.inner_optimizer, tiny(dropout=0, combiner="linear")):
        assert sorted(map(id, weights.named_variables(part).values())) == sorted(map(id, part.variables))
    named = weights.named_variables(optimizer)
    assert named["3"] is optimizer.dynamic_scale and named["4"] is optimizer.iterations
    assert named["5"].shape == named["6"].shape == model.encoder.embedding.shape


def test_another_attribute_for_a_layer_changes_no_name():
    model = tiny(layers=1)
    before = list(weights.named_variables(model))
    for layer in (model.encoder, model.encoder.combiner):
        attributes = dict(vars(layer))
        vars(layer).clear()
        vars(layer).update({"noise": attributes["dropout"], **attributes})  # first, where a walk would find it first
    assert list(weights.named_variables(model)) == before


@pytest.mark.parametrize("wrong", [np.zeros(3), np.full(2, "text")])
def test_one_wrong_array_leaves_all_the_variables_as_they_were(wrong):
    variables = {name: keras.Variable(np.zeros(2, "float32")) for name in "ab"}
    with pytest.raises(HelixError, match="no b of shape"):
        weights.assign(variables, {"a": np.ones(2), "b": wrong}, "the file")
    assert not variables["a"].numpy().any()
