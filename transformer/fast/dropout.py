"""Dropout that draws a quarter of the random numbers, which are most of its cost on a CPU."""

import functools
import itertools
from typing import Any

import keras
import numpy as np
from keras import ops

from transformer.combiners import Tensor

_DIGITS = 4


class DigitDropout(keras.layers.Dropout):
    """Each decimal digit of a random number decides for one value: at a rate of 0.1, a 0 drops it.

    The digits are independent, so the masks are distributed exactly as Keras's are. A rate that is no whole number of
    tenths gets Keras's own.
    """

    def __init__(self, rate: float, **kwargs: Any) -> None:
        super().__init__(rate, **kwargs)
        self._factors = _factors(rate, self.compute_dtype) if rate and rate == round(rate, 1) else None

    def call(self, inputs: Tensor, training: bool = False) -> Tensor:
        if not training or self._factors is None:
            return super().call(inputs, training)
        shape = ops.shape(inputs)
        size = functools.reduce(lambda size, side: size * side, shape)
        numbers = keras.random.randint((size // _DIGITS + 1,), 0, 10**_DIGITS, seed=self.seed_generator)
        factors = ops.reshape(ops.take(self._factors, numbers, axis=0), (-1,))
        return inputs * ops.reshape(factors[:size], shape)


@functools.cache
def _factors(rate: float, dtype: str) -> Tensor:
    """(10,000, 4): what each digit of each number multiplies a value by."""
    digits = np.array(list(itertools.product(range(10), repeat=_DIGITS)))
    return ops.convert_to_tensor((digits >= round(10 * rate)) / (1 - rate), dtype)
