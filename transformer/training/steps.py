"""The compiled steps of training and validation. Only this part of training differs between backends."""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np

from transformer.data.sentences import Pairs, Sentences
from transformer.fast import packing
from transformer.fast.loss import score
from transformer.fast.packing import Batch
from transformer.fast.transformer import FastTransformer
from transformer.model.weights import trainable_weights

Step = Callable[[Batch], Any]


class Steps:
    """`train` takes a batch from `pack`, and returns the sums of `score`. `validate` scores a whole split.

    JAX always compiles with XLA. TensorFlow does if `xla` is set, which pays on a GPU only.
    """

    def __init__(self, model: FastTransformer, optimizer: keras.optimizers.Optimizer | None, xla: bool = False) -> None:
        self._max_length = model.config.max_length
        jax = keras.backend.backend() == "jax"
        self._pack = packing.pack_fixed if xla or jax else packing.pack
        if optimizer is not None and not optimizer.built:
            optimizer.build(trainable_weights(model))
        one = Sentences.of([[2, 3]])
        example = self.pack(Pairs(one, one), np.zeros(1, int))
        self._train, self._validate = _jax(model, optimizer) if jax else _tensorflow(model, optimizer, example, xla)

    def pack(self, pairs: Pairs, indices: np.ndarray) -> Batch:
        return self._pack(pairs, indices, self._max_length)

    def train(self, batch: Batch) -> np.ndarray:
        return np.asarray(self._train(batch), float)

    def validate(self, pairs: Pairs, batch_size: int = 64) -> tuple[float, float]:
        """The loss and the accuracy for each token, over all the pairs."""
        chunks = np.split(np.arange(len(pairs)), range(batch_size, len(pairs), batch_size))
        loss, right, count = np.sum([np.asarray(self._validate(self.pack(pairs, c)), float) for c in chunks], axis=0)
        return float(loss / count), float(right / count)


def _tensorflow(model: FastTransformer, optimizer: Any, example: Batch, xla: bool) -> tuple[Step, Step]:
    import tensorflow as tf

    def train(batch: Batch) -> Any:
        loss, sums = score(model, batch, training=True)
        weights = trainable_weights(model)
        gradients = tf.gradients(
            optimizer.scale_loss(loss),
            [weight.value for weight in weights],
            aggregation_method=tf.AggregationMethod.EXPERIMENTAL_TREE,  # sums in an order that threads can't change
            unconnected_gradients="zero",  # a combiner may have a weight that it doesn't use
        )
        optimizer.apply([tf.convert_to_tensor(gradient) for gradient in gradients], weights)
        return sums

    def validate(batch: Batch) -> Any:
        return score(model, batch)[1]

    any_size = tf.nest.map_structure(lambda array: tf.TensorSpec([None] * array.ndim, tf.int32), example)
    compiled = tf.function(input_signature=[any_size], jit_compile=xla, autograph=False)
    return compiled(train), compiled(validate)


def _jax(model: FastTransformer, optimizer: Any) -> tuple[Step, Step]:
    import jax

    def with_values(weights: list[Any], others: list[Any], batch: Batch, training: bool) -> Any:
        variables = trainable_weights(model) + model.non_trainable_variables
        with keras.StatelessScope(list(zip(variables, weights + others, strict=True))) as scope:
            loss, sums = score(model, batch, training)
        return loss, (sums, [scope.get_current_value(variable) for variable in model.non_trainable_variables])

    def update(weights: list[Any], others: list[Any], moments: list[Any], batch: Batch) -> Any:
        def scaled(weights: list[Any]) -> Any:
            loss, rest = with_values(weights, others, batch, training=True)
            with keras.StatelessScope(list(zip(optimizer.variables, moments, strict=True))):
                return optimizer.scale_loss(loss), rest

        gradients, (sums, others) = jax.grad(scaled, has_aux=True)(weights)
        weights, moments = optimizer.stateless_apply(moments, gradients, weights)
        return sums, (weights, others, moments)

    compiled_update = jax.jit(update)
    compiled_score = jax.jit(lambda weights, others, batch: with_values(weights, others, batch, False)[1][0])
    weights, others = trainable_weights(model), model.non_trainable_variables

    def values(*groups: list[keras.Variable]) -> list[list[Any]]:
        return [[variable.value for variable in group] for group in groups]

    def train(batch: Batch) -> Any:
        groups = weights, others, optimizer.variables
        sums, updated = compiled_update(*values(*groups), batch)
        for variable, value in zip(jax.tree.leaves(groups), jax.tree.leaves(updated), strict=True):
            variable.assign(value)
        return sums

    return train, lambda batch: compiled_score(*values(weights, others), batch)
