"""A model's forward pass with each layer as a TensorFlow graph, which spares most of a small batch's time."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from experiments.lab.hooks import COMBINER_INPUTS

Visit = Callable[[str, Any], Any]  # the hook of `Transformer.last_states`


@lru_cache(maxsize=2)  # a model and its control
def compiled(model: Any) -> Any:
    """What stands in for the model's two calls. JAX would compile each shape anew, so there it is the model."""
    import keras

    from transformer.fast.transformer import FastTransformer

    return _Compiled(model) if isinstance(model, FastTransformer) and keras.backend.backend() == "tensorflow" else model


class _Compiled:
    """Each layer is traced once for all shapes. Hooks run between the layers, as ordinary Python."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._graphs = {layer.name: _graph(layer) for layer in (*model.encoder.layers, *model.decoder.layers)}

    def last_states(self, source: np.ndarray, target: np.ndarray, hook: Visit) -> Any:
        from transformer.model.transformer import masks

        within, earlier, across = masks(source, target)
        memory = self._through(self._model.encoder, source, hook, within)
        return self._through(self._model.decoder, target, hook, earlier, memory, across)

    def hidden_states(self, source: np.ndarray, target: np.ndarray) -> dict[str, np.ndarray]:
        states: dict[str, Any] = {}
        self.last_states(source, target, states.setdefault)
        return {name: np.asarray(x) for name, x in states.items() if not name.endswith(("attention", *COMBINER_INPUTS))}

    def _through(self, stack: Any, ids: np.ndarray, hook: Visit, *others: Any) -> Any:
        from transformer.model.transformer import positions_of

        x = stack.embed(ids, positions_of(ids), hook=hook)
        for layer in stack.layers:
            x, attention = self._graphs[layer.name](x, *others)
            for name, weights in attention.items():
                hook(name, weights)
            x = hook(layer.name, x)
        return x


def _graph(layer: Any) -> Callable[..., tuple[Any, dict[str, Any]]]:
    import tensorflow as tf

    width = layer.feed_forward.output_.units

    def forward(x: Any, *others: Any) -> tuple[Any, dict[str, Any]]:
        """A padded batch is a packed one with a single block."""
        attention: dict[str, Any] = {}
        packed = ([each] if each.dtype == tf.bool else tf.reshape(each, (-1, width)) for each in (x, *others))
        return tf.reshape(layer(*packed, hook=attention.setdefault), tf.shape(x)), attention

    states = tf.TensorSpec([None, None, width], tf.float32)
    mask = tf.TensorSpec([None, None, None], tf.bool)
    return tf.function(forward, input_signature=[states, mask] * (2 if layer.cross_attention else 1), autograph=False)
