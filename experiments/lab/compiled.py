"""A model's forward pass, from any stage on. Each layer is a TensorFlow graph, which spares a small batch's time."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from transformer.model.stages import is_hidden_state

Visit = Callable[[str, Any], Any]  # the hook of `Transformer.last_states`
Known = Mapping[str, np.ndarray]  # a batch's states at the stage where a side starts. Its earlier stages aren't shown.


@lru_cache(maxsize=2)  # a model and its control
def compiled(model: Any) -> "Forward":
    """JAX would compile each shape anew, so there the model is called as it is."""
    import keras

    from transformer.fast.transformer import FastTransformer

    graphs = isinstance(model, FastTransformer) and keras.backend.backend() == "tensorflow"
    return _ByLayer(model) if graphs else Forward(model)


class Forward:
    """The model's own calls, which compute every stage, even where it isn't needed."""

    def __init__(self, model: Any) -> None:
        self._model = model

    def encoded(self, source: np.ndarray, hook: Visit) -> Any:
        from transformer.model.transformer import both_real, positions_of

        return self._model.encoder(source, positions_of(source), both_real(source, source), hook=hook)

    def last_states(self, source: np.ndarray, target: np.ndarray, hook: Visit, known: Known) -> Any:
        ahead = set(known)

        def visit(name: str, x: Any) -> Any:
            ahead.discard(name)
            skipped = any(stage.partition(".")[0] == name.partition(".")[0] for stage in ahead)
            return x if skipped else hook(name, known.get(name, x))

        return self._model.last_states(source, target, hook=visit)

    def hidden_states(self, source: np.ndarray, target: np.ndarray, sides: tuple[str, ...]) -> dict[str, np.ndarray]:
        return {name: x for name, x in self._model.hidden_states(source, target).items() if name.startswith(sides)}


class _ByLayer(Forward):
    """Each layer is traced once for all shapes. Hooks run between the layers, as ordinary Python."""

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self._graphs = {layer.name: _graph(layer) for layer in (*model.encoder.layers, *model.decoder.layers)}

    def last_states(self, source: np.ndarray, target: np.ndarray, hook: Visit, known: Known) -> Any:
        from transformer.model.transformer import masks

        within, earlier, across = masks(source, target)
        memory = self._through(self._model.encoder, source, hook, known, within)
        return self._through(self._model.decoder, target, hook, known, earlier, memory, across)

    def encoded(self, source: np.ndarray, hook: Visit) -> Any:
        from transformer.model.transformer import both_real

        return self._through(self._model.encoder, source, hook, {}, both_real(source, source))

    def hidden_states(self, source: np.ndarray, target: np.ndarray, sides: tuple[str, ...]) -> dict[str, np.ndarray]:
        seen: dict[str, Any] = {}
        if "decoder" in sides:
            self.last_states(source, target, seen.setdefault, {})
        else:
            self.encoded(source, seen.setdefault)
        return {name: np.asarray(x) for name, x in seen.items() if name.startswith(sides) and is_hidden_state(name)}

    def _through(self, stack: Any, ids: np.ndarray, hook: Visit, known: Known, *others: Any) -> Any:
        from transformer.model.transformer import positions_of

        stages = [f"{stack.name}.combiner", *(layer.name for layer in stack.layers)]
        done = next((stages.index(stage) for stage in known if stage in stages), None)
        x = stack.embed(ids, positions_of(ids), hook=hook) if done is None else hook(stages[done], known[stages[done]])
        for layer in stack.layers[done:]:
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
