"""The Transformer of the TensorFlow tutorial, with a combiner where the tutorial adds."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import keras
import numpy as np
from keras import ops

from transformer.combiners import Tensor, make_combiner
from transformer.config import ModelConfig
from transformer.data.batches import Batch, Side
from transformer.data.sentences import PAD
from transformer.errors import HelixError
from transformer.fast.dropout import Dropout
from transformer.model.layers import Hook, TransformerLayer
from transformer.model.positions import MAX_POSITIONS, positional_encoding


@contextmanager
def _seeded(key: str) -> Iterator[None]:
    """Keras seeds its initialisers and its dropout from Python's generator."""
    state = random.getstate()
    random.seed(key)
    try:
        yield
    finally:
        random.setstate(state)


def _visible(queries: Tensor, keys: Tensor, causal: bool = False) -> Tensor:
    """(rows, queries, keys) from segment numbers: a token sees its own pair's tokens, and never padding."""
    keys = ops.expand_dims(keys, 1)
    visible = ops.logical_and(ops.equal(ops.expand_dims(queries, 2), keys), ops.greater(keys, 0))
    if causal:
        column = ops.arange(ops.shape(queries)[1])
        visible = ops.logical_and(visible, ops.greater_equal(ops.expand_dims(column, 1), column))
    return visible


class Stack(keras.layers.Layer):
    """The encoder, or the decoder: embedding, combiner, dropout, and the layers."""

    def __init__(self, config: ModelConfig, vocabulary: int, name: str, seed: int, fold: bool) -> None:
        super().__init__(name=name)
        self.d_model, self.causal = config.d_model, name == "decoder"
        self.encoding = positional_encoding(MAX_POSITIONS, config.d_model)
        with _seeded(f"{seed} {name}"):
            start = keras.initializers.RandomUniform(-0.05, 0.05)
            self.embedding = self.add_weight((vocabulary, config.d_model), start, name="embedding", autocast=False)
            self.dropout = Dropout(config.dropout)
            self.layers = [
                TransformerLayer(config, self.causal, fold, name=f"{name}.{number}")
                for number in range(1, config.layers + 1)
            ]
        with _seeded(f"{seed} {name} combiner"):  # apart, so that all combiners start from the same other weights
            self.combiner = make_combiner(config)
            shape = self.positional_vectors(2).shape  # builds it
        if shape != (2, config.d_model):
            raise HelixError(
                f"The combiner {config.combiner} gives {shape} for inputs of {(2, config.d_model)}. "
                "Make it return the shape that it is given."
            )
        self.built = True

    def semantic(self, ids: Tensor) -> Tensor:
        """S: the embedding times sqrt(d_model)."""
        return ops.take(self.embedding, ids, axis=0) * self.d_model**0.5

    def positional_vectors(self, length: int) -> np.ndarray:
        """(length, d_model): what the combiner makes of the positions when S = 0."""
        positional = self.encoding[:length]
        return ops.convert_to_numpy(self.combiner(np.zeros_like(positional), positional))

    def semantic_ratio(self, counts: np.ndarray, length: int = 80) -> float:
        """The centred |wS| / |P|: the spread of the combiner's output over tokens, against that over positions.

        `counts` weighs each token of the vocabulary. A spread is the root mean square distance from the mean.
        """
        semantic = self.semantic(np.arange(len(counts)))
        tokens = ops.convert_to_numpy(self.combiner(semantic, ops.zeros_like(semantic))).astype(float)
        spread = np.average(np.square(tokens - np.average(tokens, 0, counts)).sum(axis=1), 0, counts)
        return float(np.sqrt(spread / self.positional_variance(length)))

    def positional_variance(self, length: int) -> float:
        """That of the positional vectors, or raw P's if they are all the same, as a product's are."""
        own, raw = (
            p.astype(float).var(axis=0).sum() for p in (self.positional_vectors(length), self.encoding[:length])
        )
        return float(own or raw)

    def call(
        self,
        side: Side,
        memory: Tensor = None,
        memory_segments: Sequence[Tensor] = (),
        training: bool = False,
        hook: Hook | None = None,
    ) -> Tensor:
        def point(name: str, x: Tensor) -> Tensor:
            return hook(f"{self.name}.{name}", x) if hook else x

        visible = [_visible(block, block, self.causal) for block in side.segments]
        memory_visible = [_visible(*blocks) for blocks in zip(side.segments, memory_segments, strict=self.causal)]
        semantic = point("semantic", self.semantic(side.ids))
        positional = point("positional", ops.take(self.encoding, side.positions, axis=0))
        x = point("combiner", self.combiner(semantic, positional, training=training))
        x = self.dropout(x, training=training)
        for number, layer in enumerate(self.layers, 1):
            x = layer(x, visible, memory=memory, memory_visible=memory_visible, training=training, hook=hook)
            x = point(str(number), x)
        return x


@keras.saving.register_keras_serializable("double_helix")
class Transformer(keras.Model):
    """Called on padded ids, `(source, target)`, it returns the logits of each next target token.

    `seed` decides the first weights and the dropout. `fold` chooses how attention is computed, by default the faster
    way; it changes neither the weights nor the results.
    """

    def __init__(
        self,
        config: ModelConfig,
        source_vocabulary: int,
        target_vocabulary: int,
        seed: int = 0,
        fold: bool | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.config, self.seed = config, seed
        self.source_vocabulary, self.target_vocabulary = source_vocabulary, target_vocabulary
        self.fold = config.key_dim >= config.d_model if fold is None else fold
        self.encoder = Stack(config, source_vocabulary, "encoder", seed, self.fold)
        self.decoder = Stack(config, target_vocabulary, "decoder", seed, self.fold)
        with _seeded(f"{seed} output"):
            self.output_ = keras.layers.Dense(target_vocabulary)
            self.output_.build((None, config.d_model))
        self.built = True

    def call(self, inputs: tuple[Tensor, Tensor], training: bool = False, hook: Hook | None = None) -> Tensor:
        return self.output_(self.last_states(*inputs, training=training, hook=hook))

    def packed_states(self, batch: Batch, training: bool = False, hook: Hook | None = None) -> Tensor:
        """(target tokens, d_model): the decoder's output."""
        memory = ops.take(self.encoder(batch.source, training=training, hook=hook), batch.memory, axis=0)
        return self.decoder(batch.target, memory, batch.memory_segments, training=training, hook=hook)

    def last_states(self, source: Tensor, target: Tensor, training: bool = False, hook: Hook | None = None) -> Tensor:
        """(sentences, positions, d_model): the decoder's output for padded ids.

        `hook(name, tensor)` returns the tensor, or another to take its place. It is shown each hidden state and the
        combiner's inputs, `encoder.semantic` and `encoder.positional`, all in that shape. It is also shown the weights
        of each attention, such as `decoder.2.cross_attention`, (sentences, heads, queries, keys), to read only.
        """
        shape = (ops.shape(source)[0], -1, self.config.d_model)

        def by_sentence(name: str, x: Tensor) -> Tensor:
            assert hook
            if name.endswith("attention"):
                return hook(name, x)
            return ops.reshape(hook(name, ops.reshape(x, shape)), (-1, self.config.d_model))

        sources, targets = _one_a_row(source), _one_a_row(target)
        batch = Batch(sources, targets, None, ops.arange(ops.shape(sources.ids)[0]), sources.segments)
        return ops.reshape(self.packed_states(batch, training, by_sentence if hook else None), shape)

    def hidden_states(self, source: np.ndarray, target: np.ndarray) -> dict[str, np.ndarray]:
        """Each (sentences, positions, d_model), by name: `encoder.combiner`, `encoder.1`, … and then the decoder's."""
        states = {}

        def keep(name: str, x: Tensor) -> Tensor:
            if not name.endswith(("attention", "semantic", "positional")):
                states[name] = ops.convert_to_numpy(x)
            return x

        self.last_states(source, target, hook=keep)
        return states

    def get_config(self) -> dict[str, Any]:
        arguments = ("source_vocabulary", "target_vocabulary", "seed", "fold", "name")
        return {"config": asdict(self.config), **{name: getattr(self, name) for name in arguments}}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "Transformer":
        return cls(**{**config, "config": ModelConfig(**config["config"])})


def _one_a_row(ids: Tensor) -> Side:
    ids = ops.cast(ids, "int32")
    positions = ops.zeros_like(ids) + ops.arange(ops.shape(ids)[1], dtype="int32")
    segments = ops.cast(ops.not_equal(ids, PAD), "int32")
    return Side(ops.reshape(ids, (-1,)), ops.reshape(positions, (-1,)), (segments,))
