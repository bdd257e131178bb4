"""The output layer and its cross-entropy in one, since the logits are by far a step's largest tensor."""

from typing import Any

from keras import ops

from transformer.combiners import Tensor
from transformer.data.sentences import PAD
from transformer.fast.attention import with_one
from transformer.fast.packing import Batch
from transformer.fast.transformer import FastTransformer


def score(model: FastTransformer, batch: Batch, training: bool = False) -> tuple[Tensor, Tensor]:
    """The mean cross-entropy over the real labels, and the sums (cross-entropy, right guesses, real labels)."""
    inputs = with_one(model.packed_states(batch, training))
    weights = ops.concatenate([model.output_.kernel, ops.expand_dims(model.output_.bias, 0)])
    losses, right = _cross_entropy(inputs, ops.cast(weights, inputs.dtype), batch.labels)
    real = ops.cast(ops.not_equal(batch.labels, PAD), "float32")
    total, count = ops.sum(losses * real), ops.sum(real)
    return total / ops.maximum(count, 1), ops.stack([total, ops.sum(right * real), count])


def _cross_entropy(inputs: Tensor, weights: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """For each token, the loss of the logits `inputs @ weights`, and 1 if no token is likelier than its label."""
    vocabulary = weights.shape[1]

    @ops.custom_gradient
    def forward(inputs: Tensor, weights: Tensor) -> tuple[Tensor, Any]:
        softmax = ops.softmax(ops.cast(ops.matmul(inputs, weights), "float32"))
        chosen = ops.take(softmax, ops.arange(ops.shape(labels)[0]) * vocabulary + labels)
        right = ops.cast(ops.greater_equal(chosen, ops.max(softmax, axis=1)), "float32")

        def backward(upstream: Tensor) -> tuple[Tensor, Tensor]:
            # The logits' gradient is softmax − one-hot. Each term is multiplied through by itself, so it is never made.
            scale, likely = ops.cast(upstream[:, :1], inputs.dtype), ops.cast(softmax, inputs.dtype)
            columns, scaled = ops.transpose(weights), inputs * scale
            return (
                scale * (ops.matmul(likely, columns) - ops.take(columns, labels, axis=0)),
                ops.matmul(ops.transpose(scaled), likely) - ops.transpose(ops.segment_sum(scaled, labels, vocabulary)),
            )

        return ops.stack([-ops.log(chosen + 1e-37), right], axis=1), backward  # float32 ends near 1e-38

    both = forward(inputs, weights)
    return both[:, 0], both[:, 1]
