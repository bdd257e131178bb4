"""The output layer and its cross-entropy in one, since the logits are by far a step's largest tensor."""

from typing import Any

from keras import ops
from keras.backend import standardize_dtype

from transformer.combiners import Tensor
from transformer.data.sentences import PAD
from transformer.fast.attention import with_one
from transformer.fast.packing import Batch
from transformer.fast.transformer import FastTransformer


def score(model: FastTransformer, batch: Batch, training: bool = False) -> tuple[Tensor, Tensor]:
    """The mean cross-entropy over the real labels, and the sums (cross-entropy, right guesses, real labels)."""
    states, kernel, bias = model.packed_states(batch, training), model.output_.kernel, model.output_.bias
    if model.aligned:
        losses, right = _aligned_cross_entropy(states, ops.cast(kernel, states.dtype), bias, batch.labels)
    else:
        weights = ops.concatenate([kernel, ops.expand_dims(bias, 0)])
        losses, right = _cross_entropy(with_one(states), ops.cast(weights, states.dtype), batch.labels)
    real = ops.cast(ops.not_equal(batch.labels, PAD), "float32")
    total, count = ops.sum(losses * real), ops.sum(real)
    return total / ops.maximum(count, 1), ops.stack([total, ops.sum(right * real), count])


def _aligned_cross_entropy(states: Tensor, kernel: Tensor, bias: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """The same as `_cross_entropy`, with impossible tokens that round the vocabulary up to a multiple of 8."""
    extra = (0, -kernel.shape[1] % 8)
    logits = ops.cast(ops.matmul(states, ops.pad(kernel, ((0, 0), extra))), "float32")
    logits += ops.pad(bias, (extra,), constant_values=-1e9)
    chosen = ops.sum(logits * ops.one_hot(labels, logits.shape[1], dtype="float32"), axis=1)
    return ops.logsumexp(logits, axis=1) - chosen, _likeliest(logits, labels)


def _cross_entropy(inputs: Tensor, weights: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """For each token, the loss of the logits `inputs @ weights`, and 1 if its label is the likeliest token."""
    vocabulary = weights.shape[1]

    @ops.custom_gradient
    def forward(inputs: Tensor, weights: Tensor) -> tuple[Tensor, Any]:
        softmax = ops.softmax(ops.cast(ops.matmul(inputs, weights), "float32"))
        chosen = ops.take(softmax, ops.arange(ops.shape(labels)[0]) * vocabulary + labels)
        if standardize_dtype(inputs.dtype) == "float32":  # ties are then rare, and a CPU's argmax is slow
            right = ops.cast(ops.greater_equal(chosen, ops.max(softmax, axis=1)), "float32")
        else:
            right = _likeliest(softmax, labels)

        def backward(upstream: Tensor) -> tuple[Tensor, Tensor]:
            # The logits' gradient is softmax − one-hot. Each term is multiplied through by itself, so it is never made.
            scale, likely = ops.cast(upstream[:, :1], inputs.dtype), ops.cast(softmax, inputs.dtype)
            columns, scaled = ops.transpose(weights), inputs * scale
            by_label = ops.segment_sum(ops.cast(scaled, "float32"), labels, vocabulary)  # a 16-bit sum soon stalls
            return (
                scale * (ops.matmul(likely, columns) - ops.take(columns, labels, axis=0)),
                ops.matmul(ops.transpose(scaled), likely) - ops.cast(ops.transpose(by_label), inputs.dtype),
            )

        return ops.stack([-ops.log(chosen + 1e-37), right], axis=1), backward  # float32 ends near 1e-38

    both = forward(inputs, weights)
    return both[:, 0], both[:, 1]


def _likeliest(scores: Tensor, labels: Tensor) -> Tensor:
    """Of tokens that tie, as 16-bit logits often do, only the first counts as right."""
    return ops.cast(ops.equal(ops.argmax(scores, axis=1), labels), "float32")
