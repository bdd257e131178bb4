"""Multi-head attention over packed rows, computed as usual or folded."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import keras
from keras import ops

from transformer.combiners import Tensor
from transformer.fast.dropout import Dropout


class Folded(NamedTuple):
    """An attention's weights, multiplied out for each head, so that keys and values need no projection.

    They act on vectors `with_one`, of width d_model + 1, and so hold the biases too. A head's mixed memory then ends
    in the sum of its attention weights, which dropout moves off 1, and that scales the value's bias as it should.
    """

    query_key: Tensor  # (width, heads × width): Wq Wk' / sqrt(key_dim)
    value_output: Tensor  # (heads × width, d_model): Wv Wo


def with_one(x: Tensor) -> Tensor:
    """Each vector with a 1 at its end: the input of which a bias is the weight."""
    return ops.concatenate([x, ops.ones((*ops.shape(x)[:-1], 1), x.dtype)], axis=-1)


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

    def by_head(self) -> Tensor:
        """(heads, d_model + 1, key_dim): the kernel of a query, key or value, with its bias as the last row."""
        return ops.transpose(ops.concatenate([self.kernel, ops.expand_dims(self.bias, 0)]), (1, 0, 2))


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
            return self.attend_folded(self.folded(), x, with_one(memory), visible, training, watch)
        queries = _blocks(self.query(x) * self.key_dim**-0.5, visible, axis=1)
        keys, values = (_blocks(projection(memory), visible, axis=2) for projection in (self.key, self.value))
        mixed = []
        for mask, *block in zip(visible, queries, keys, values, strict=True):
            rows = ops.shape(mask)[0]
            query, key, value = (_swap(ops.reshape(part, (rows, -1, self.heads, self.key_dim))) for part in block)
            weights = self._softmax(_dot_products(query, key), ops.expand_dims(mask, 1))
            if watch:
                watch(weights)
            heads = ops.matmul(self.dropout(weights, training=training), value)
            mixed.append(ops.reshape(_swap(heads), (-1, self.heads * self.key_dim)))
        return self.output_(ops.concatenate(mixed))

    def folded(self) -> Folded:
        query_key = _dot_products(self.query.by_head(), self.key.by_head()) * self.key_dim**-0.5
        query_key = ops.reshape(ops.transpose(query_key, (1, 0, 2)), (self.d_model + 1, -1))
        value_output = ops.reshape(ops.matmul(self.value.by_head(), self.output_.kernel), (-1, self.d_model))
        return Folded(ops.cast(query_key, self.compute_dtype), ops.cast(value_output, self.compute_dtype))

    def attend_folded(
        self,
        folded: Folded,
        x: Tensor,
        memory: Tensor,
        visible: Sequence[Tensor],
        training: bool = False,
        watch: Callable[[Tensor], Any] | None = None,
    ) -> Tensor:
        """`memory` comes `with_one`. All heads read it, so a token's heads are just more queries of one product."""
        width, mixed = self.d_model + 1, []
        for mask, block, keys in zip(
            visible, _blocks(with_one(x), visible, 1), _blocks(memory, visible, 2), strict=True
        ):
            rows, length, slots = ops.shape(mask)
            keys = ops.reshape(keys, (rows, slots, width))
            scores = _dot_products(ops.reshape(ops.matmul(block, folded.query_key), (rows, -1, width)), keys)
            weights = self._softmax(ops.reshape(scores, (rows, length, self.heads, slots)), ops.expand_dims(mask, 2))
            if watch:
                watch(_swap(weights))
            heads = ops.matmul(ops.reshape(self.dropout(weights, training=training), (rows, -1, slots)), keys)
            mixed.append(ops.matmul(ops.reshape(heads, (-1, self.heads * width)), folded.value_output))
        return ops.add(ops.concatenate(mixed), self.output_.bias)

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


def _dot_products(a: Tensor, b: Tensor) -> Tensor:
    """a b' over the last two axes. The gradient is spelled out, so that nothing is ever transposed in memory."""

    def flip(x: Tensor) -> Tensor:
        *batch, rows, columns = range(len(x.shape))
        return ops.transpose(x, (*batch, columns, rows))

    @ops.custom_gradient
    def product(a: Tensor, b: Tensor) -> tuple[Tensor, Callable[..., Tensor]]:
        return ops.matmul(a, flip(b)), lambda upstream: (ops.matmul(upstream, b), ops.matmul(flip(upstream), a))

    return product(a, b)


def _swap(x: Tensor) -> Tensor:
    """(rows, tokens, heads, ...) to (rows, heads, tokens, ...), or back."""
    return ops.transpose(x, (0, 2, 1, 3))
