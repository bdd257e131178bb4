"""The Transformer of the TensorFlow tutorial, with a combiner where the tutorial adds."""

from dataclasses import asdict
from typing import Any, Self

import keras
import numpy as np
from keras import ops

from transformer.combiners import Tensor, make_combiner
from transformer.config import ModelConfig
from transformer.data.sentences import PAD
from transformer.errors import HelixError
from transformer.model.layers import Hook, Parts, TransformerLayer
from transformer.model.positions import MAX_POSITIONS, positional_encoding
from transformer.model.seeding import seeded
from transformer.model.stages import is_hidden_state

_PLAIN = Parts()


class Stack(keras.layers.Layer):
    """The encoder, or the decoder: meaning S and position P, the combiner that joins them, and the layers."""

    def __init__(self, config: ModelConfig, vocabulary: int, name: str, seed: int, parts: Parts) -> None:
        super().__init__(name=name)
        self.d_model = config.d_model
        self._fixed = positional_encoding(MAX_POSITIONS, config.d_model, config.without_periods)
        if config.positions != "sines":
            self._fixed = np.zeros_like(self._fixed)
        with seeded(f"{seed} {name} positions"):
            self.table = self._position_table(config, seed)
        with seeded(f"{seed} {name}"):
            self.embedding = self._add_embedding(vocabulary, "embedding")
            self.dropout = parts.dropout(config.dropout)
            self.layers = [
                TransformerLayer(config, cross=name == "decoder", parts=parts, name=f"{name}.{number}")
                for number in range(1, config.layers + 1)
            ]
        with seeded(f"{seed} {name} combiner"):  # apart, so that all combiners start from the same other weights
            self.combiner = make_combiner(config)
            shape = self.positional_vectors(2).shape  # builds it
        if shape != (2, config.d_model):
            raise HelixError(
                f"The combiner {config.combiner} gives {shape} for inputs of {(2, config.d_model)}. "
                "Make it return the shape that it is given."
            )
        self.built = True

    def call(
        self,
        ids: Tensor,
        positions: Tensor,
        visible: Tensor,
        memory: Tensor = None,
        memory_visible: Tensor = None,
        training: bool = False,
        hook: Hook | None = None,
    ) -> Tensor:
        """`ids` and `positions` are (sentences, positions). The masks and `memory` are as in `TransformerLayer`."""
        x = self.embed(ids, positions, training, hook)
        for number, layer in enumerate(self.layers, 1):
            x = layer(x, visible, memory=memory, memory_visible=memory_visible, training=training, hook=hook)
            x = self._shown(hook, str(number), x)
        return x

    def embed(self, ids: Tensor, positions: Tensor, training: bool = False, hook: Hook | None = None) -> Tensor:
        """The first layer's input."""
        semantic = self._shown(hook, "semantic", self.semantic(ids))
        positional = self._shown(hook, "positional", self.positional(positions))
        combined = self._shown(
            hook, "combiner", self.combiner(semantic, positional, index=positions, training=training)
        )
        return self.dropout(combined, training=training)

    def semantic(self, ids: Tensor) -> Tensor:
        """S: the embedding times sqrt(d_model)."""
        return ops.take(self.embedding, ids, axis=0) * self.d_model**0.5

    def positional(self, positions: Tensor) -> Tensor:
        """P. A learned one is scaled as S is. It is zero if position is left out, or given to attention."""
        if self.table is None:
            return ops.take(self._fixed, positions, axis=0)
        return ops.take(self.table, positions, axis=0) * (self.d_model**0.5 if self.table.trainable else 1)

    @property
    def encoding(self) -> np.ndarray:
        """(positions, d_model): P at each position that has one. A learned or shuffled P ends at `max_length`."""
        if self.table is None:
            return self._fixed
        return ops.convert_to_numpy(self.positional(np.arange(self.table.shape[0])))

    def positional_vectors(self, length: int) -> np.ndarray:
        """(length, d_model): what the combiner makes of the positions when S = 0."""
        positional = self.encoding[:length]
        return ops.convert_to_numpy(
            self.combiner(np.zeros_like(positional), positional, index=np.arange(len(positional)))
        )

    def positional_variance(self, length: int) -> float:
        """That of the positional vectors, or raw P's if they are all the same, as a product's are."""
        own, raw = (
            p.astype(float).var(axis=0).sum() for p in (self.positional_vectors(length), self.encoding[:length])
        )
        return float(own or raw)

    def ignores_position(self, length: int = 80) -> bool:
        """Whether moving tokens to other positions leaves the combiner's output exactly as it was."""
        index = np.arange(min(length, len(self.encoding)))
        semantic = self.semantic(index % self.embedding.shape[0])
        here, moved = (
            ops.convert_to_numpy(self.combiner(semantic, self.encoding[at], index=at)) for at in (index, index[::-1])
        )
        return bool(np.isfinite(here).all() and np.array_equal(here, moved))

    def _add_embedding(self, rows: int, name: str) -> keras.Variable:
        start = keras.initializers.RandomUniform(-0.05, 0.05)
        return self.add_weight((rows, self.d_model), start, name=name, autocast=False)

    def _position_table(self, config: ModelConfig, seed: int) -> keras.Variable | None:
        """P as a weight, if it depends on the run. Both stacks shuffle the sines in the same way."""
        if config.positions == "learned":
            return self._add_embedding(config.max_length, "positions")
        if config.positions != "shuffled":
            return None
        sines = positional_encoding(config.max_length, config.d_model, config.without_periods)
        table = self.add_weight(sines.shape, "zeros", name="positions", trainable=False, autocast=False)
        table.assign(np.random.RandomState(seed).permutation(sines))  # NumPy never changes this generator's numbers
        return table

    def _shown(self, hook: Hook | None, name: str, x: Tensor) -> Tensor:
        return hook(f"{self.name}.{name}", x) if hook else x


@keras.saving.register_keras_serializable("double_helix", "PlainTransformer")
class Transformer(keras.Model):
    """Called on padded ids, `(source, target)`, it returns the logits of each next target token.

    `seed` decides the first weights and the dropout.
    """

    def __init__(
        self,
        config: ModelConfig,
        source_vocabulary: int,
        target_vocabulary: int,
        seed: int = 0,
        parts: Parts = _PLAIN,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.config, self.seed = config, seed
        self.source_vocabulary, self.target_vocabulary = source_vocabulary, target_vocabulary
        self.encoder = Stack(config, source_vocabulary, "encoder", seed, parts)
        self.decoder = Stack(config, target_vocabulary, "decoder", seed, parts)
        with seeded(f"{seed} output"):
            self.output_ = keras.layers.Dense(target_vocabulary)
            self.output_.build((None, config.d_model))
        self.built = True

    def call(self, inputs: tuple[Tensor, Tensor], training: bool = False, hook: Hook | None = None) -> Tensor:
        return self.output_(self.last_states(*inputs, training=training, hook=hook))

    def last_states(self, source: Tensor, target: Tensor, training: bool = False, hook: Hook | None = None) -> Tensor:
        """(sentences, positions, d_model): the decoder's output.

        `hook(name, tensor)` returns the tensor, or another to take its place. It is shown each hidden state and the
        combiner's inputs, `encoder.semantic` and `encoder.positional`, all in that shape. It is also shown the weights
        of each attention, such as `decoder.2.cross_attention`, (sentences, heads, queries, keys), to read only.
        """
        within, earlier, across = masks(source, target)
        memory = self.encoder(source, positions_of(source), within, training=training, hook=hook)
        return self.decoder(target, positions_of(target), earlier, memory, across, training=training, hook=hook)

    def hidden_states(self, source: np.ndarray, target: np.ndarray) -> dict[str, np.ndarray]:
        """Each (sentences, positions, d_model), by name: `encoder.combiner`, `encoder.1`, … and then the decoder's."""
        states = {}

        def keep(name: str, x: Tensor) -> Tensor:
            if is_hidden_state(name):
                states[name] = ops.convert_to_numpy(x)
            return x

        self.last_states(source, target, hook=keep)
        return states

    def get_config(self) -> dict[str, Any]:
        return {
            "config": asdict(self.config),
            "source_vocabulary": self.source_vocabulary,
            "target_vocabulary": self.target_vocabulary,
            "seed": self.seed,
            "name": self.name,
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**{**config, "config": ModelConfig(**config["config"])})


def positions_of(ids: Tensor) -> Tensor:
    """(sentences, positions): 0, 1, 2, … in each row."""
    return ops.zeros_like(ids, "int32") + ops.arange(ops.shape(ids)[1], dtype="int32")


def masks(source: Tensor, target: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """What a token may see: within the source, earlier in the target, and from the target across to the source."""
    earlier = ops.logical_and(both_real(target, target), causal(ops.shape(target)[1]))
    return both_real(source, source), earlier, both_real(target, source)


def both_real(queries: Tensor, keys: Tensor) -> Tensor:
    """(sentences, queries, keys), from ids: neither token is padding."""
    real_queries, real_keys = ops.not_equal(queries, PAD), ops.not_equal(keys, PAD)
    return ops.logical_and(ops.expand_dims(real_queries, 2), ops.expand_dims(real_keys, 1))


def causal(length: Tensor) -> Tensor:
    """(queries, keys): a token sees itself and those before it."""
    position = ops.arange(length)
    return ops.greater_equal(ops.expand_dims(position, 1), position)
