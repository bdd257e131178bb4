"""The compiled steps of training and validation, fed so that a GPU needn't wait for the host."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import keras
import numpy as np

from transformer.combiners import Tensor
from transformer.config import COMBINERS, TrainingConfig
from transformer.data.sentences import Pairs
from transformer.fast import packing
from transformer.fast.loss import score
from transformer.fast.optimizer import make_optimizer
from transformer.fast.transformer import FastTransformer
from transformer.model.weights import trainable_weights
from transformer.training.backends import Step, compiler
from transformer.training.flat import FlatState

Score = Callable[[FastTransformer, packing.Batch, bool], tuple[Tensor, Tensor]]
_GROUP = 8  # batches that are packed at a time
_KEPT = 4  # compiled steps that wait for a later run: enough for all the built-in combiners of Figure 5


class _Compiled(NamedTuple):
    train: Step
    validate: Step
    flat: FlatState | None = None


_shared: dict[object, _Compiled] = {}


class Steps:
    """`train` takes the batches of `packed`, and needs `training`. `validate` scores a whole split.

    JAX always compiles with XLA, and TensorFlow does if `xla` is set. Training then leaves the model and `optimizer`
    out of date until `settle` or `validate` is called.
    """

    def __init__(
        self, model: FastTransformer, training: TrainingConfig | None, xla: bool = False, score: Score = score
    ) -> None:
        self._model, self._xla = model, xla or keras.backend.backend() == "jax"
        self.optimizer: Any = None
        if training:
            self.optimizer = make_optimizer(training)
            self.optimizer.build(trainable_weights(model))
        if training and self._xla:
            self._compiled = _on_flat_state(model, training, score)
        else:
            self._compiled = _on_variables(model, self.optimizer, self._xla, score)

    def packed(self, pairs: Pairs, batches: Sequence[np.ndarray]) -> Iterator[Any]:
        """The batches of these indices. While one group of them is used, another thread packs the next."""

        def group(start: int) -> list[Any]:
            return [self._pack(pairs, indices) for indices in batches[start : start + _GROUP]]

        with ThreadPoolExecutor(1) as packer:
            ahead = packer.submit(group, 0)
            for start in range(0, len(batches), _GROUP):
                ready, ahead = ahead.result(), packer.submit(group, start + _GROUP)
                yield from ready

    def train(self, batches: Iterable[Any]) -> np.ndarray:
        """(steps, 3): each step's sums from `score`."""
        return self._run(self._compiled.train, batches)

    def settle(self) -> None:
        if self._compiled.flat:
            self._compiled.flat.give_back()

    def validate(self, pairs: Pairs, batch_size: int = 64) -> tuple[float, float]:
        """The loss and the accuracy for each token, over all the pairs."""
        chunks = np.split(np.arange(len(pairs)), range(batch_size, len(pairs), batch_size))
        loss, right, count = self._run(self._compiled.validate, self.packed(pairs, chunks)).sum(axis=0)
        self.settle()
        return float(loss / count), float(right / count)

    def _run(self, step: Step, batches: Iterable[Any]) -> np.ndarray:
        """Nothing is read from the device until the last step has started."""
        if self._compiled.flat:
            self._compiled.flat.take(self._model, self.optimizer)
        return np.array([step(batch) for batch in batches], float)

    def _pack(self, pairs: Pairs, indices: np.ndarray) -> Any:
        if self._xla:
            return packing.stacked(packing.pack_fixed(pairs, indices, self._model.config.max_length))
        return packing.pack(pairs, indices, self._model.config.max_length)


def _loss(model: FastTransformer, xla: bool, score: Score, training: bool, batch: Any) -> tuple[Tensor, Tensor]:
    return score(model, packing.unstacked(batch) if xla else batch, training)


def _on_variables(model: FastTransformer, optimizer: Any, xla: bool, score: Score) -> _Compiled:
    backend, loss = compiler(xla), partial(_loss, model, xla, score)
    weights, others = trainable_weights(model), model.non_trainable_variables
    train = optimizer and backend.training(partial(loss, True), weights, others, optimizer)
    return _Compiled(train, backend.validation(partial(loss, False), model.variables))


def _on_flat_state(model: FastTransformer, training: TrainingConfig, score: Score) -> _Compiled:
    """A process compiles once for the runs that differ only in their seed, their w and their length."""
    shape = replace(model.config, w=1), model.source_vocabulary, model.target_vocabulary, model.fold, model.aligned
    key = shape, model.dtype_policy.name, replace(training, epochs=1, max_steps=None), score
    compiled = _shared.pop(key, None)
    if not compiled:
        backend, flat = compiler(xla=True), FlatState(model, make_optimizer(training))
        train, validate = (partial(flat.call, _loss, model, True, score, dropout) for dropout in (True, False))
        compiled = _Compiled(
            backend.training(train, [flat.weights], flat.others, flat.optimizer),
            backend.validation(validate, [flat.weights, *flat.others]),
            flat,
        )
    if model.config.combiner in COMBINERS:  # a user's may hold constants that come from its seed or its w
        _shared[key] = compiled
    if len(_shared) > _KEPT:
        del _shared[next(iter(_shared))]
    return compiled
