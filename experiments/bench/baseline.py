"""The tutorial's way to train: padded batches, Keras's stock layers, its stock Adam, and `fit`.

Padding masks are passed by hand, because Keras 3 drops those that the tutorial leaves to it.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from transformer.combiners import Tensor
from transformer.config import ModelConfig, RunConfig
from transformer.data.sentences import PAD
from transformer.fast.optimizer import WarmUp
from transformer.model.positions import positional_encoding


class _Positions(layers.Layer):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.encoding = positional_encoding(config.max_length, config.d_model)

    def call(self, x: Tensor) -> Tensor:
        return x * x.shape[-1] ** 0.5 + ops.convert_to_tensor(self.encoding)[: ops.shape(x)[1]]

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return shape


def stock_model(config: ModelConfig, source_vocabulary: int, target_vocabulary: int) -> keras.Model:
    """With direct addition. Its layers are named as the project's weights are."""

    def embed(ids: Tensor, vocabulary: int, name: str) -> Tensor:
        embedded = layers.Embedding(vocabulary, config.d_model, name=f"{name}.embedding")(ids)
        return layers.Dropout(config.dropout)(_Positions(config)(embedded))

    def attend(x: Tensor, memory: Tensor, real: Tensor, name: str, causal: bool = False) -> Tensor:
        attention = layers.MultiHeadAttention(config.heads, config.key_dim, dropout=config.dropout, name=name)
        attended = attention(x, memory, value_mask=real, use_causal_mask=causal)
        return layers.LayerNormalization(name=f"{name}.norm")(x + attended)

    def feed_forward(x: Tensor, name: str) -> Tensor:
        hidden = layers.Dense(config.dff, "relu", name=f"{name}.hidden")(x)
        output = layers.Dropout(config.dropout)(layers.Dense(config.d_model, name=f"{name}.output")(hidden))
        return layers.LayerNormalization(name=f"{name}.norm")(x + output)

    source, target = keras.Input((None,), dtype="int32"), keras.Input((None,), dtype="int32")
    real_source, real_target = ops.not_equal(source, PAD), ops.not_equal(target, PAD)
    memory, x = embed(source, source_vocabulary, "encoder"), embed(target, target_vocabulary, "decoder")
    for number in range(1, config.layers + 1):
        memory = attend(memory, memory, real_source, f"encoder.{number}.self_attention")
        memory = feed_forward(memory, f"encoder.{number}.feed_forward")
    for number in range(1, config.layers + 1):
        x = attend(x, x, real_target, f"decoder.{number}.self_attention", causal=True)
        x = attend(x, memory, real_source, f"decoder.{number}.cross_attention")
        x = feed_forward(x, f"decoder.{number}.feed_forward")
    return keras.Model((source, target), layers.Dense(target_vocabulary, name="output")(x))


def real_loss(labels: Tensor, logits: Tensor) -> Tensor:
    return _mean_over_real(ops.sparse_categorical_crossentropy(labels, logits, from_logits=True), labels)


def real_accuracy(labels: Tensor, logits: Tensor) -> Tensor:
    return _mean_over_real(ops.cast(ops.equal(ops.argmax(logits, -1), labels), "float32"), labels)


def _mean_over_real(values: Tensor, labels: Tensor) -> Tensor:
    real = ops.cast(ops.not_equal(labels, PAD), "float32")
    return ops.sum(values * real) / ops.sum(real)


def compiled_stock_model(config: RunConfig, source_vocabulary: int, target_vocabulary: int) -> keras.Model:
    model = stock_model(config.model, source_vocabulary, target_vocabulary)
    rate = WarmUp(config.training.peak_rate, config.training.warmup_steps)
    adam = keras.optimizers.Adam(rate, beta_1=0.9, beta_2=0.98, epsilon=1e-9)
    xla = keras.backend.backend() == "jax"  # it compiles each new length, but JAX has no other fast way
    model.compile(adam, real_loss, metrics=[real_accuracy], jit_compile=xla)
    return model


def dataset(padded: Sequence[tuple[np.ndarray, ...]]) -> Any:
    """The batches of `batches.pad`, for `fit`."""

    def each() -> Iterator[Any]:
        return (((source, target), labels) for source, target, labels in padded)

    if keras.backend.backend() == "jax":
        return each()
    import tensorflow as tf

    ids = tf.TensorSpec((None, None), tf.int32)
    return tf.data.Dataset.from_generator(each, output_signature=((ids, ids), ids)).prefetch(2)
