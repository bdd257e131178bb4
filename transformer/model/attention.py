"""Multi-head attention (section 2.5)."""

from collections.abc import Callable
from typing import Any

import keras
from keras import ops

from transformer.combiners import Tensor
from transformer.config import ModelConfig
from transformer.model.relative import alibi_bias, rotated

Watch = Callable[[Tensor], Any]  # is shown the attention weights, (sentences, heads, queries, keys)


class Projection(keras.layers.Layer):
    """One of Equation 4's matrices W for all the heads, and its bias, in the shapes of Keras's MultiHeadAttention.

    The kernel starts as under Keras 2, which the paper used: Glorot, with the first axis read as a convolution's.
    """

    def __init__(self, kernel_shape: tuple[int, ...], bias_shape: tuple[int, ...], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.kernel = self.add_weight(kernel_shape, "glorot_uniform", name="kernel")
        self.bias = self.add_weight(bias_shape, "zeros", name="bias")
        self.built = True

    def call(self, x: Tensor) -> Tensor:
        """(..., inputs) to (..., outputs), with the heads side by side."""
        bias = ops.reshape(self.bias, (-1,))
        return ops.add(ops.matmul(x, ops.reshape(self.kernel, (-1, bias.shape[0]))), bias)


class Attention(keras.layers.Layer):
    """Each token of `x` gets a shift from the tokens of `memory` that it may see, and then Add & Norm.

    `x` is (sentences, queries, d_model), `memory` is (sentences, keys, d_model), and `visible` is a boolean
    (sentences, queries, keys). As under Keras 2, a query that may see nothing (padding) attends evenly to every key.
    """

    def __init__(
        self, config: ModelConfig, dropout: type[keras.layers.Dropout], cross: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.d_model, self.heads, self.key_dim = config.d_model, config.heads, config.key_dim
        self.rotary, self.alibi = (config.positions == kind and not cross for kind in ("rotary", "alibi"))
        by_head = self.heads, self.key_dim
        self.query = Projection((self.d_model, *by_head), by_head)
        self.key = Projection((self.d_model, *by_head), by_head)
        self.value = Projection((self.d_model, *by_head), by_head)
        self.output_ = Projection((*by_head, self.d_model), (self.d_model,))
        self.dropout = dropout(config.dropout)
        self.norm = Norm(self.d_model)
        self.built = True

    def call(
        self, x: Tensor, memory: Tensor, visible: Tensor, training: bool = False, watch: Watch | None = None
    ) -> Tensor:
        return self.norm(x + self.attend(x, memory, visible, training, watch))

    def attend(self, x: Tensor, memory: Tensor, visible: Tensor, training: bool, watch: Watch | None) -> Tensor:
        """Equation 4: softmax(Q K' / sqrt(d_k)) V in each head. The output projection sums the heads' shifts."""
        sentences = ops.shape(x)[0]
        by_head = sentences, -1, self.heads, self.key_dim
        query = ops.reshape(self.query(x), by_head)
        key = ops.reshape(self.key(memory), by_head)
        value = ops.reshape(self.value(memory), by_head)
        if self.rotary:
            query, key = (rotated(part, ops.shape(key)[1]) for part in (query, key))
        scores = ops.einsum("sqhd,skhd->shqk", query, key) / self.key_dim**0.5
        if self.alibi:
            scores += self.distance_bias(visible)
        weights = self.softmax(scores, ops.expand_dims(visible, 1))
        if watch:
            watch(weights)
        shifts = ops.einsum("shqk,skhd->sqhd", self.dropout(weights, training=training), value)
        return self.output_(ops.reshape(shifts, (sentences, -1, self.heads * self.key_dim)))

    def distance_bias(self, visible: Tensor) -> Tensor:
        """(heads, queries, keys): ALiBi's."""
        return ops.cast(alibi_bias(self.heads, *ops.shape(visible)[1:]), self.compute_dtype)

    def softmax(self, scores: Tensor, visible: Tensor) -> Tensor:
        """Over the visible keys, which are the last axis."""
        hidden = -3e4 if self.compute_dtype == "float16" else -1e9  # float16 ends at 65,504
        return ops.softmax(scores + ops.cast(ops.logical_not(visible), self.compute_dtype) * hidden)


class Norm(keras.layers.LayerNormalization):
    """Layer normalisation of (..., d_model). Keras's own takes only as many axes as it was built with."""

    def __init__(self, d_model: int, **kwargs: Any) -> None:
        super().__init__(epsilon=1e-3, **kwargs)
        self.build((None, d_model))

    def call(self, x: Tensor) -> Tensor:
        normed = ops.layer_normalization(x, self.gamma, self.beta, axis=len(x.shape) - 1, epsilon=self.epsilon)
        return ops.cast(normed, self.compute_dtype)
