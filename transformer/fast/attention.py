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
from transformer.model.relative import rotated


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
            if not self.rotary:
                return self._attend_folded(x, memory, visible, training, watch)
            memory = ops.reshape(memory.states[..., :-1], (-1, self.d_model))  # a rotation lies between Wq and Wk
        queries = _blocks(self.query(x) * self.key_dim**-0.5, visible, axis=1)
        keys, values = (_blocks(projection(memory), visible, axis=2) for projection in (self.key, self.value))
        mixed = []
        for mask, *block in zip(visible, queries, keys, values, strict=True):
            rows, _, slots = ops.shape(mask)
            query, key, value = (ops.reshape(part, (rows, -1, self.heads, self.key_dim)) for part in block)
            if self.rotary:
                query, key = rotated(query, slots), rotated(key, slots)
            scores = _dot_products(_swap(query), _swap(key))
            if self.alibi:
                scores += self.distance_bias(mask)
            weights, dropped = self._weigh(scores, ops.expand_dims(mask, 1), training)
            if watch:
                watch(weights)
            heads = ops.matmul(dropped, _swap(value))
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
        (query_key, value_output), mixed = memory.weights, []
        for mask, block, keys in zip(
            visible, _blocks(with_one(x), visible, 1), _blocks(memory.states, visible, 2), strict=True
        ):
            heads, _ = self._mix(ops.matmul(block, query_key), keys, mask, training, watch)
            mixed.append(ops.matmul(heads, value_output))
        return ops.add(ops.concatenate(mixed), self.output_.bias)

    def _mix(
        self, queries: Tensor, keys: Tensor, mask: Tensor, training: bool, watch: Watch | None
    ) -> tuple[Tensor, Tensor]:
        """For a block's folded queries, (tokens, heads × width): each head's mix of the keys, and its weights."""
        (rows, length, slots), width = ops.shape(mask), keys.shape[-1]
        keys = ops.reshape(keys, (rows, slots, width))
        scores = _dot_products(ops.reshape(queries, (rows, -1, width)), keys)
        scores = ops.reshape(scores, (rows, length, self.heads, slots))
        if self.alibi:
            scores += ops.transpose(self.distance_bias(mask), (1, 0, 2))
        weights, dropped = self._weigh(scores, ops.expand_dims(mask, 2), training)
        if watch:
            watch(_swap(weights))
        dropped = ops.reshape(dropped, (rows, -1, slots))
        return ops.reshape(ops.matmul(dropped, keys), (-1, self.heads * width)), dropped

    def _weigh(self, scores: Tensor, visible: Tensor, training: bool) -> tuple[Tensor, Tensor]:
        """The attention weights, to watch, and the same after dropout."""
        if not training:
            return (weights := self.softmax(scores, visible)), weights
        weights = self.softmax(ops.stop_gradient(scores), visible)
        return weights, _with_gradient(scores, weights, self.dropout(weights, training=True))


class FoldedAttention(PackedAttention):
    """The same result and gradients, for half the work when key_dim = d_model."""

    def attend(
        self, x: Tensor, memory: Tensor, visible: Sequence[Tensor], training: bool, watch: Watch | None
    ) -> Tensor:
        if not (self.rotary or isinstance(memory, FoldedMemory)):
            memory = FoldedMemory(self.folded(), with_one(memory))
        return super().attend(x, memory, visible, training, watch)


class AlignedAttention(PackedAttention):
    """Folded, with the biases kept apart, so that no product is d_model + 1 wide. It is slower on a CPU.

    A GPU's tensor cores want multiples of 8. The key's bias adds the same to all of a query's scores, and drops out.
    """

    def attend(
        self, x: Tensor, memory: Tensor, visible: Sequence[Tensor], training: bool, watch: Watch | None
    ) -> Tensor:
        if self.rotary or isinstance(memory, FoldedMemory):
            return super().attend(x, memory, visible, training, watch)
        key, output = ops.multiply(self.key.kernel, self.key_dim**-0.5), self.output_.kernel
        query_key = ops.reshape(ops.einsum("dhk,ehk->dhe", self.query.kernel, key), (self.d_model, -1))
        query_bias = ops.reshape(ops.transpose(ops.sum(ops.multiply(self.query.bias, key), 2)), (-1,))
        value_output = ops.reshape(ops.einsum("dhk,hke->hde", self.value.kernel, output), (-1, self.d_model))
        value_bias = ops.sum(ops.multiply(ops.expand_dims(self.value.bias, 2), output), 1)  # (heads, d_model)
        mixed = []
        for mask, block, keys in zip(visible, _blocks(x, visible, 1), _blocks(memory, visible, 2), strict=True):
            queries = ops.matmul(block, query_key) + query_bias
            heads, weights = self._mix(queries, keys, mask, training, watch)
            sums = ops.reshape(ops.sum(weights, axis=-1), (-1, self.heads))  # dropout moves them off 1
            mixed.append(ops.matmul(heads, value_output) + ops.matmul(sums, value_bias))
        return ops.add(ops.concatenate(mixed), self.output_.bias)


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


def _with_gradient(scores: Tensor, weights: Tensor, dropped: Tensor) -> Tensor:
    """`dropped`, with the gradient of softmax and dropout in one. That needs no mask, so none is kept for it."""

    @ops.custom_gradient
    def through(scores: Tensor, weights: Tensor, dropped: Tensor) -> tuple[Tensor, Callable[..., Tensor]]:
        def backward(upstream: Tensor) -> tuple[Tensor, None, None]:
            product = upstream * dropped
            return product - weights * ops.sum(product, axis=-1, keepdims=True), None, None

        return dropped, backward

    return through(scores, weights, dropped)


def _swap(x: Tensor) -> Tensor:
    """(rows, tokens, heads, ...) to (rows, heads, tokens, ...), or back."""
    return ops.transpose(x, (0, 2, 1, 3))
