"""Tiny models, and one padded batch for them."""

from dataclasses import replace

import numpy as np
from keras import ops

from transformer.config import ModelConfig
from transformer.fast.transformer import FastTransformer
from transformer.model import weights
from transformer.model.transformer import Transformer

TINY = ModelConfig(layers=2, d_model=16, heads=2, key_dim=16, dff=16)
SOURCE = np.array([[2, 5, 6, 7, 8, 3], [2, 9, 3, 0, 0, 0]])
TARGET = np.array([[2, 4, 5, 0], [2, 6, 7, 8]])


def tiny(seed=0, **changes):
    return Transformer(replace(TINY, **changes), 20, 20, seed)


def tiny_fast(seed=0, fold=None, aligned=False, **changes):
    return FastTransformer(replace(TINY, **changes), 20, 20, seed, fold, aligned)


def logits(model, source=SOURCE, target=TARGET, **options):
    return ops.convert_to_numpy(model((source, target), **options))


def scrambled(model):
    """Biases start at zero and attention nearly even, which would hide mistakes."""
    generator = np.random.default_rng(0)
    for variable in weights.named_weights(model).values():
        variable.assign(variable.numpy() + generator.normal(0, 0.2, variable.shape))
    return model
