"""A run's variables end to end in a few vectors, on which a step runs under XLA.

The host spends time on each variable that a compiled step is given, and the paper's model and its Adam have over 500.
A step that knows only the vectors also serves any other run of the same shape.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import keras
import numpy as np
from keras import ops

from transformer.combiners import Tensor
from transformer.model.transformer import Transformer
from transformer.model.weights import named_variables, trainable_weights

Group = list[keras.Variable]


class FlatState:
    """Room for the state of one run at a time, whose model is like `template`. `optimizer` is a new one."""

    def __init__(self, template: Transformer, optimizer: Any) -> None:
        self._template, self._groups = template, _groups(template)
        self._vectors = [_vector(group) for group in self._groups]
        self._w = keras.Variable(1.0, dtype="float32", autocast=False)
        self.weights, *self.others = *self._vectors, self._w
        self.optimizer = optimizer
        optimizer.build([self.weights])
        self._holder: Transformer | None = None
        self._held: list[tuple[keras.Variable, Group]] = []

    def take(self, model: Transformer, optimizer: Any) -> None:
        """Before a step. From now on, the model and its optimizer are out of date."""
        if self._holder is model:
            return
        self.give_back()
        *counters, momentum, velocity = named_variables(self.optimizer).values()
        own = list(named_variables(optimizer).values())
        moments = own[len(counters) :]
        groups = *_groups(model), *([counter] for counter in own[: len(counters)]), moments[::2], moments[1::2]
        self._holder, self._held = (
            model,
            list(zip((*self._vectors, *counters, momentum, velocity), groups, strict=True)),
        )
        for vector, group in self._held:
            vector.assign(ops.reshape(_joined([variable.value for variable in group]), vector.shape))
        self._w.assign(model.config.w)

    def give_back(self) -> None:
        for vector, group in self._held:
            for variable, value in _split(vector, group):
                variable.assign(ops.copy(value))  # a step may reuse the vector's memory
        self._holder, self._held = None, []

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """While `function` runs, the template's variables are parts of the vectors."""
        pairs = list(zip(self._vectors, self._groups, strict=True))
        parts = [part for vector, group in pairs for part in _split(vector, group)]
        with self._variable_w(), keras.StatelessScope(parts) as scope:
            result = function(*arguments)
        for vector, group in pairs[1:]:
            vector.assign(_joined([scope.get_current_value(variable) for variable in group]))
        return result

    @contextmanager
    def _variable_w(self) -> Iterator[None]:
        """As a constant, each w of a sweep would need a step of its own."""
        model = self._template
        combiners = (model.encoder.combiner, model.decoder.combiner) if model.config.combiner == "weighted" else ()
        for combiner in combiners:
            combiner.w = ops.cast(self._w.value, combiner.compute_dtype)
        try:
            yield
        finally:
            for combiner in combiners:
                combiner.w = model.config.w


def _groups(model: Transformer) -> list[Group]:
    """The trainable weights, and then the other variables of each type."""
    others = [variable for variable in named_variables(model).values() if not variable.trainable]
    types = sorted({variable.dtype for variable in others})
    return [trainable_weights(model), *([each for each in others if each.dtype == dtype] for dtype in types)]


def _vector(group: Group) -> keras.Variable:
    return keras.Variable("zeros", (int(_ends(group)[-1]),), group[0].dtype, autocast=False)


def _ends(group: Group) -> np.ndarray:
    return np.cumsum([np.prod(variable.shape, dtype=int) for variable in group])


def _joined(values: Sequence[Tensor]) -> Tensor:
    return ops.concatenate([ops.reshape(value, (-1,)) for value in values])


def _split(vector: keras.Variable, group: Group) -> list[tuple[keras.Variable, Tensor]]:
    whole = ops.reshape(vector, (-1,))
    parts = ops.split(whole, _ends(group)[:-1].tolist()) if len(group) > 1 else [whole]
    return [(variable, ops.reshape(part, variable.shape)) for variable, part in zip(group, parts, strict=True)]
