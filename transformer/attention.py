"""Multi-head attention over packed rows, computed as usual or folded."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import keras
from keras import ops

from transformer.combiners import Tensor
from transformer.dropout import Dropout


class Folded(NamedTuple):
    """An attention's weights, multiplied out for each head, so that keys and values need no projection."""

    query_key: Tensor  # (d_model, heads × d_model): Wq Wk' / sqrt(key_dim)
    query_bias: Tensor  # (heads × d_model,): bq Wk' / sqrt(key_dim)
    value_output: Tensor  # (heads × d_model, d_model): Wv Wo
    value_bias: Tensor  # (heads, d_model): bv Wo


class Projection(keras.layers.Layer):
    """A kernel and a bias, in the shapes of Keras's MultiHeadAttention.

    The kernel starts as under Keras 2, which the paper used: Glorot, with the first axis read as a convolution's.
    """

    def __init__(self, kernel_shape: tuple[int, ...], bias_shape: tuple[int, ...], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.kernel = self.add_weight(kernel_shape, "glorot_uniform", name="kernel")
        self.bias = self.add_weight(bias_shape, "zeros", name="bias")
        self.built = True

    def call(self, x: Tensor) -> Tensor:
        """(tokens, inputs) to (tokens, outputs), with the heads side by side."""
        bias = ops.reshape(self.bias, (-1,))
        return ops.add(ops.matmul(x, ops.reshape(self.kernel, (-1, bias.shape[0]))), bias)


class Attention(keras.layers.Layer):
    """Scaled dot-product attention (Vaswani et al., 2017), with dropout on its weights.

    `x` and `memory` are (tokens, d_model): blocks of rows, laid end to end. `visible` has a boolean array for each
    block, (rows, queries, keys), which also gives the block's shape. As under Keras 2, a query that may see nothing
    (padding) attends evenly to its whole row.

    With `fold`, the result and the gradients are the same, for half the work when key_dim = d_model.
    """

    def __init__(self, d_model: int, heads: int, key_dim: int, rate: float, fold: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.d_model, self.heads, self.key_dim, self.rate, self.fold = d_model, heads, key_dim, rate, fold
        self.query, self.key, self.value = (Projection((d_model, heads, key_dim), (heads, key_dim)) for _ in range(3))
        self.output_ = Projection((heads, key_dim, d_model), (d_model,))
        self.dropout = Dropout(rate)
        self.built = True

    def call(
        self,
        x: Tensor,
        memory: Tensor,
        visible: Sequence[Tensor],
        training: bool = False,
        watch: Callable[[Tensor], Any] | None = None,
    ) -> Tensor:
        """`watch` is shown each block's attention weights, (rows, heads, queries, keys)."""
        if self.fold:
            return self.attend_folded(self.folded(), x, memory, visible, training, watch)
        queries = _blocks(self.query(x) * self.key_dim**-0.5, visible, axis=1)
        keys, values = (_blocks(projection(memory), visible, axis=2) for projection in (self.key, self.value))
        mixed = []
        for mask, *block in zip(visible, queries, keys, values, strict=True):
            rows = ops.shape(mask)[0]
            query, key, value = (_swap(ops.reshape(part, (rows, -1, self.heads, self.key_dim))) for part in block)
            weights = self._softmax(ops.matmul(query, ops.transpose(key, (0, 1, 3, 2))), ops.expand_dims(mask, 1))
            if watch:
                watch(weights)
            heads = ops.matmul(self.dropout(weights, training=training), value)
            mixed.append(ops.reshape(_swap(heads), (-1, self.heads * self.key_dim)))
        return self.output_(ops.concatenate(mixed))

    def folded(self) -> Folded:
        """The key's bias is left out: it adds the same to all of a query's scores, which the softmax cancels."""
        query, key, value = (ops.transpose(part.kernel, (1, 0, 2)) for part in (self.query, self.key, self.value))
        key = ops.transpose(key * self.key_dim**-0.5, (0, 2, 1))  # (heads, key_dim, d_model)
        folded = Folded(
            ops.reshape(ops.transpose(ops.matmul(query, key), (1, 0, 2)), (self.d_model, -1)),
            ops.reshape(ops.matmul(ops.expand_dims(self.query.bias, 1), key), (-1,)),
            ops.reshape(ops.matmul(value, self.output_.kernel), (-1, self.d_model)),
            ops.squeeze(ops.matmul(ops.expand_dims(self.value.bias, 1), self.output_.kernel), 1),
        )
        return Folded(*(ops.cast(part, self.compute_dtype) for part in folded))

    def attend_folded(
        self,
        folded: Folded,
        x: Tensor,
        memory: Tensor,
        visible: Sequence[Tensor],
        training: bool = False,
        watch: Callable[[Tensor], Any] | None = None,
    ) -> Tensor:
        """Every head reads the same memory, so a token's heads are just more queries, and nothing is transposed."""
        mixed, totals = [], []
        blocks = _blocks(x, visible, 1)
        memories = blocks if memory is x else _blocks(memory, visible, 2)
        for mask, block, keys in zip(visible, blocks, memories, strict=True):
            rows, length, width = ops.shape(mask)
            keys = ops.reshape(keys, (rows, width, self.d_model))
            query = ops.add(ops.matmul(block, folded.query_key), folded.query_bias)
            scores = ops.matmul(ops.reshape(query, (rows, -1, self.d_model)), ops.transpose(keys, (0, 2, 1)))
            weights = self._softmax(ops.reshape(scores, (rows, length, self.heads, width)), ops.expand_dims(mask, 2))
            if watch:
                watch(_swap(weights))
            weights = self.dropout(weights, training=training)
            heads = ops.matmul(ops.reshape(weights, (rows, -1, width)), keys)
            mixed.append(ops.matmul(ops.reshape(heads, (-1, self.heads * self.d_model)), folded.value_output))
            totals.append(ops.reshape(ops.sum(weights, axis=-1), (-1, self.heads)))  # dropout moves them off 1
        bias = ops.add(ops.matmul(ops.concatenate(totals), folded.value_bias), self.output_.bias)
        return ops.concatenate(mixed) + bias

    def _softmax(self, scores: Tensor, mask: Tensor) -> Tensor:
        hidden = -3e4 if self.compute_dtype == "float16" else -1e9  # float16 ends at 65,504
        return ops.softmax(scores + ops.cast(ops.logical_not(mask), self.compute_dtype) * hidden)


def _blocks(tokens: Tensor, visible: Sequence[Tensor], axis: int) -> Sequence[Tensor]:
    """Each block's tokens: its queries for axis 1, and its keys for axis 2."""
    if len(visible) == 1:
        return [tokens]
    ends = list(itertools.accumulate(ops.shape(mask)[0] * ops.shape(mask)[axis] for mask in visible))

    @ops.custom_gradient  # a slice's own gradient is padded to the full size, and slowly
    def split(tokens: Tensor) -> tuple[list[Tensor], Callable[..., Tensor]]:
        blocks = [tokens[start:end] for start, end in itertools.pairwise([0, *ends])]
        return blocks, lambda *upstream: ops.concatenate(keras.tree.flatten(upstream))

    return split(tokens)


def _swap(x: Tensor) -> Tensor:
    """(rows, tokens, heads, ...) to (rows, heads, tokens, ...), or back."""
    return ops.transpose(x, (0, 2, 1, 3))
