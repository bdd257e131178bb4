"""How a step is compiled. Only this part of training differs between TensorFlow and JAX."""

import functools
from collections.abc import Callable
from typing import Any

import keras
import numpy as np

from transformer.combiners import Tensor
from transformer.data.sentences import Pairs, Sentences
from transformer.fast import packing

Step = Callable[[Any], Tensor]  # from a batch to its sums, which it doesn't wait for
Loss = Callable[[Any], tuple[Tensor, Tensor]]  # from a batch to its loss and its sums
Variables = list[keras.Variable]


class TensorFlow:
    """Steps take batches of any size: `stacked` ones with `xla`, which pays on a GPU only."""

    def __init__(self, xla: bool) -> None:
        import tensorflow as tf

        one = Sentences.of([[2, 3]])
        example = np.zeros((0, 0, 0)) if xla else packing.pack(Pairs(one, one), [0], 2)
        self._xla = xla
        self._signature = tf.nest.map_structure(lambda array: tf.TensorSpec([None] * array.ndim, tf.int32), example)

    def training(self, loss_of: Loss, weights: Variables, others: Variables, optimizer: Any) -> Step:
        import tensorflow as tf

        def train(batch: Any) -> Tensor:
            loss, sums = loss_of(batch)
            gradients = tf.gradients(
                optimizer.scale_loss(loss),
                [weight.value for weight in weights],
                aggregation_method=tf.AggregationMethod.EXPERIMENTAL_TREE,  # sums in an order that threads can't change
                unconnected_gradients="zero",  # a combiner may have a weight that it doesn't use
            )
            optimizer.apply([tf.convert_to_tensor(gradient) for gradient in gradients], weights)
            return sums

        return self._compiled(train)

    def validation(self, loss_of: Loss, variables: Variables) -> Step:
        return self._compiled(lambda batch: loss_of(batch)[1])

    def _compiled(self, step: Step) -> Step:
        """Traced at its first call. Calling that trace itself spares the host a look-up for each step."""
        import tensorflow as tf

        function = tf.function(step, input_signature=[self._signature], jit_compile=self._xla, autograph=False)
        traced = functools.cache(function.get_concrete_function)
        return lambda batch: traced()(tf.nest.map_structure(tf.constant, batch))


class Jax:
    """A step is a pure function of the variables' values, and is always compiled with XLA."""

    def training(self, loss_of: Loss, weights: Variables, others: Variables, optimizer: Any) -> Step:
        import jax

        def update(state: list[list[Tensor]], batch: Any) -> Any:
            weight_values, other_values, moments = state

            def scaled(weight_values: list[Tensor]) -> Any:
                with _scope(weights + others + optimizer.variables, weight_values + other_values + moments) as scope:
                    loss, sums = loss_of(batch)
                    return optimizer.scale_loss(loss), (sums, [scope.get_current_value(each) for each in others])

            gradients, (sums, new_others) = jax.grad(scaled, has_aux=True)(weight_values)
            new_weights, new_moments = optimizer.stateless_apply(moments, gradients, weight_values)
            return [*new_weights, *new_others, *new_moments], sums

        compiled, groups = jax.jit(update, donate_argnums=0), (weights, others, optimizer.variables)
        variables = [variable for group in groups for variable in group]

        def train(batch: Any) -> Tensor:
            values, sums = compiled([[variable.value for variable in group] for group in groups], batch)
            for variable, value in zip(variables, values, strict=True):
                variable.assign(value)
            return sums

        return train

    def validation(self, loss_of: Loss, variables: Variables) -> Step:
        import jax

        @jax.jit
        def sums(values: list[Tensor], batch: Any) -> Tensor:
            with _scope(variables, values):
                return loss_of(batch)[1]

        return lambda batch: sums([variable.value for variable in variables], batch)


def compiler(xla: bool) -> TensorFlow | Jax:
    return Jax() if keras.backend.backend() == "jax" else TensorFlow(xla)


def _scope(variables: Variables, values: list[Tensor]) -> keras.StatelessScope:
    return keras.StatelessScope(list(zip(variables, values, strict=True)))
