"""The Transformer's layer: attention and a feed-forward network, each followed by Add & Norm (Figure 2)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import keras

from transformer.combiners import Tensor
from transformer.config import ModelConfig
from transformer.model.attention import Attention, Norm, Watch

Hook = Callable[[str, Tensor], Tensor]  # is shown a named tensor, and returns it or what takes its place


@dataclass(frozen=True)
class Parts:
    """The classes that layers are made of. All else treats each token by itself, so only these care how tokens lie."""

    attention: type[Attention] = Attention
    dropout: type[keras.layers.Dropout] = keras.layers.Dropout


class FeedForward(keras.layers.Layer):
    """Two dense layers on each token by itself, and then Add & Norm."""

    def __init__(self, config: ModelConfig, dropout: type[keras.layers.Dropout], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.hidden = keras.layers.Dense(config.dff, activation="relu")
        self.hidden.build((None, config.d_model))
        self.output_ = keras.layers.Dense(config.d_model)
        self.output_.build((None, config.dff))
        self.dropout = dropout(config.dropout)
        self.norm = Norm(config.d_model)
        self.built = True

    def call(self, x: Tensor, training: bool = False) -> Tensor:
        return self.norm(x + self.dropout(self.output_(self.hidden(x)), training=training))


class TransformerLayer(keras.layers.Layer):
    """One layer of the encoder or, with `cross`, of the decoder. Shapes and masks are as in `Attention`.

    `memory` is the encoder's output. Cached decoding gives only the newest token as `x`, and the layer's inputs up to
    and with that token as `so_far`.
    """

    def __init__(self, config: ModelConfig, cross: bool, parts: Parts, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.self_attention = parts.attention(config, parts.dropout)
        self.cross_attention = parts.attention(config, parts.dropout, cross=True) if cross else None
        self.feed_forward = FeedForward(config, parts.dropout)
        self.built = True

    def call(
        self,
        x: Tensor,
        visible: Tensor,
        memory: Tensor = None,
        memory_visible: Tensor = None,
        so_far: Tensor = None,
        training: bool = False,
        hook: Hook | None = None,
    ) -> Tensor:
        def watch(name: str) -> Watch | None:
            return partial(hook, f"{self.name}.{name}") if hook else None

        own = x if so_far is None else so_far
        x = self.self_attention(x, own, visible, training=training, watch=watch("self_attention"))
        if self.cross_attention:
            x = self.cross_attention(x, memory, memory_visible, training=training, watch=watch("cross_attention"))
        return self.feed_forward(x, training=training)
