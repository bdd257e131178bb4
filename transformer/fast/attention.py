"""Attention over packed rows, computed as usual or folded.

Here `x` and `memory` are (tokens, d_model): blocks of rows, laid end to end. `visible` has a boolean array for each
block, (rows, queries, keys), which also gives the block's shape. `watch` is shown each block's weights.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import keras
from keras import ops

from transformer.combiners import Tensor
from transformer.model.attention import Attention, Projection, Watch


class Folded(NamedTuple):
    """An attention's weights, multiplied out for each head, so that keys and values need no projection.

    They act on vectors `with_one`, of width d_model + 1, and so hold the biases too. A head's mixed memory then ends
    in the sum of its attention weights, which dropout moves off 1, and that scales the value's bias as it should.
    """

    query_key: Tensor  # (width, heads × width): Wq Wk' / sqrt(key_dim)
    value_output: Tensor  # (heads × width, d_model): Wv Wo


class FoldedMemory(NamedTuple):
    """What an attention can be given as its `memory`, so that decoding folds once and not for each token."""

    weights: Folded
    states: Tensor  # `with_one`


class PackedAttention(Attention):
    def attend(
        self, x: Tensor, memory: Tensor, visible: Sequence[Tensor], training: bool, watch: Watch | None
    ) -> Tensor:
        if isinstance(memory, FoldedMemory):
            return self._attend_folded(x, memory, visible, training, watch)
        queries = _blocks(self.query(x) * self.key_dim**-0.5, visible, axis=1)
        keys, values = (_blocks(projection(memory), visible, axis=2) for projection in (self.key, self.value))
        mixed = []
        for mask, *block in zip(visible, queries, keys, values, strict=True):
            rows = ops.shape(mask)[0]
            query, key, value = (_swap(ops.reshape(part, (rows, -1, self.heads, self.key_dim))) for part in block)
            weights = self.softmax(_dot_products(query, key), ops.expand_dims(mask, 1))
            if watch:
                watch(weights)
            heads = ops.matmul(self.dropout(weights, training=training), value)
            mixed.append(ops.reshape(_swap(heads), (-1, self.heads * self.key_dim)))
        return self.output_(ops.concatenate(mixed))

    def folded(self) -> Folded:
        query_key = _dot_products(_by_head(self.query), _by_head(self.key)) * self.key_dim**-0.5
        query_key = ops.reshape(ops.transpose(query_key, (1, 0, 2)), (self.d_model + 1, -1))
        value_output = ops.reshape(ops.matmul(_by_head(self.value), self.output_.kernel), (-1, self.d_model))
        return Folded(ops.cast(query_key, self.compute_dtype), ops.cast(value_output, self.compute_dtype))

    def _attend_folded(
        self, x: Tensor, memory: FoldedMemory, visible: Sequence[Tensor], training: bool, watch: Watch | None
    ) -> Tensor:
        """All heads read the same memory, so a token's heads are just more queries of one product."""
        (query_key, value_output), width, mixed = memory.weights, self.d_model + 1, []
        for mask, block, keys in zip(
            visible, _blocks(with_one(x), visible, 1), _blocks(memory.states, visible, 2), strict=True
        ):
            rows, length, slots = ops.shape(mask)
            keys = ops.reshape(keys, (rows, slots, width))
            scores = _dot_products(ops.reshape(ops.matmul(block, query_key), (rows, -1, width)), keys)
            weights = self.softmax(ops.reshape(scores, (rows, length, self.heads, slots)), ops.expand_dims(mask, 2))
            if watch:
                watch(_swap(weights))
            heads = ops.matmul(ops.reshape(self.dropout(weights, training=training), (rows, -1, slots)), keys)
            mixed.append(ops.matmul(ops.reshape(heads, (-1, self.heads * width)), value_output))
        return ops.add(ops.concatenate(mixed), self.output_.bias)


class FoldedAttention(PackedAttention):
    """The same result and gradients, for half the work when key_dim = d_model."""

    def attend(
        self, x: Tensor, memory: Tensor, visible: Sequence[Tensor], training: bool, watch: Watch | None
    ) -> Tensor:
        if not isinstance(memory, FoldedMemory):
            memory = FoldedMemory(self.folded(), with_one(memory))
        return self._attend_folded(x, memory, visible, training, watch)


def with_one(x: Tensor) -> Tensor:
    """Each vector with a 1 at its end: the input of which a bias is the weight."""
    return ops.concatenate([x, ops.ones((*ops.shape(x)[:-1], 1), x.dtype)], axis=-1)


def _by_head(projection: Projection) -> Tensor:
    """(heads, d_model + 1, key_dim): the kernel of a query, key or value, with its bias as the last row."""
    return ops.transpose(ops.concatenate([projection.kernel, ops.expand_dims(projection.bias, 0)]), (1, 0, 2))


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
