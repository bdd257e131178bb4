import numpy as np
import pytest

from transformer import combiners
from transformer.config import ModelConfig
from transformer.model.transformer import Transformer
from transformer.training.ratios import semantic_ratio


class ProductCombiner(combiners.PositionalCombiner):
    def call(self, semantic, positional, training=False):
        return semantic * (1 + positional)


class MeaningCombiner(combiners.PositionalCombiner):
    def call(self, semantic, positional, training=False):
        return 2 * semantic + 1


def ratio(combiner, w=1):
    config = ModelConfig(layers=1, heads=1, key_dim=1, dff=1, combiner=combiner, w=w)
    return semantic_ratio(Transformer(config, 7765, 4).encoder, np.ones(7765))


@pytest.mark.parametrize(
    ("combiner", "w", "expected"), [("add", 1, 0.75), ("weighted", 0.4, 0.3), (f"{__name__}:ProductCombiner", 1, 0.75)]
)
def test_the_ratio_of_meaning_to_position_before_training(combiner, w, expected):
    assert ratio(combiner, w) == pytest.approx(expected, abs=0.005)


def test_a_combiner_that_ignores_position_has_none():
    assert ratio(f"{__name__}:MeaningCombiner") is None
