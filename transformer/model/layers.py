"""The Transformer's layer: attention and a feed-forward network, each followed by Add & Norm."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import keras

from transformer.combiners import Tensor
from transformer.config import ModelConfig
from transformer.fast.dropout import Dropout
from transformer.model.attention import Attention

Hook = Callable[[str, Tensor], Tensor]  # is shown a named tensor, and returns it or what takes its place


def _norm(d_model: int) -> keras.layers.Layer:
    norm = keras.layers.LayerNormalization(epsilon=1e-3)
    norm.build((None, d_model))
    return norm


class AttentionSublayer(Attention):
    def __init__(self, config: ModelConfig, fold: bool, **kwargs: Any) -> None:
        super().__init__(config.d_model, config.heads, config.key_dim, config.dropout, fold, **kwargs)
        self.norm = _norm(config.d_model)

    def call(
        self,
        x: Tensor,
        memory: Tensor,
        visible: Sequence[Tensor],
        training: bool = False,
        watch: Callable[[Tensor], Any] | None = None,
    ) -> Tensor:
        return self.norm(x + super().call(x, memory, visible, training, watch))


class FeedForward(keras.layers.Layer):
    def __init__(self, config: ModelConfig, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.hidden = keras.layers.Dense(config.dff, activation="relu")
        self.hidden.build((None, config.d_model))
        self.output_ = keras.layers.Dense(config.d_model)
        self.output_.build((None, config.dff))
        self.dropout = Dropout(config.dropout)
        self.norm = _norm(config.d_model)
        self.built = True

    def call(self, x: Tensor, training: bool = False) -> Tensor:
        return self.norm(x + self.dropout(self.output_(self.hidden(x)), training=training))


class TransformerLayer(keras.layers.Layer):
    """One layer of the encoder or, with `cross`, of the decoder. Shapes and masks are as in `Attention`."""

    def __init__(self, config: ModelConfig, cross: bool, fold: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.self_attention = AttentionSublayer(config, fold)
        self.cross_attention = AttentionSublayer(config, fold) if cross else None
        self.feed_forward = FeedForward(config)
        self.built = True

    def call(
        self,
        x: Tensor,
        visible: Sequence[Tensor],
        memory: Tensor = None,
        memory_visible: Sequence[Tensor] | None = None,
        training: bool = False,
        hook: Hook | None = None,
    ) -> Tensor:
        def watch(name: str) -> Callable[[Tensor], Any] | None:
            return partial(hook, f"{self.name}.{name}") if hook else None

        x = self.self_attention(x, x, visible, training=training, watch=watch("self_attention"))
        if self.cross_attention:
            x = self.cross_attention(x, memory, memory_visible, training=training, watch=watch("cross_attention"))
        return self.feed_forward(x, training=training)
