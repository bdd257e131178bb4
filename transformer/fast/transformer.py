"""The plain Transformer, made of the fast parts. Runs train this one, and load it."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from transformer.combiners import Tensor
from transformer.config import ModelConfig
from transformer.data.sentences import PAD
from transformer.fast.attention import AlignedAttention, FoldedAttention, PackedAttention
from transformer.fast.dropout import DigitDropout
from transformer.fast.packing import Batch, Side
from transformer.model.layers import Hook, Parts
from transformer.model.transformer import Transformer, causal, positions_of


@keras.saving.register_keras_serializable("double_helix", "Transformer")
class FastTransformer(Transformer):
    """It has the plain model's weights and results. Inside, states are (tokens, d_model), as packing lays them.

    `fold` chooses how attention is computed, by default the faster way. `aligned` keeps the widths of training's
    products at multiples of 8, for a GPU.
    """

    def __init__(
        self,
        config: ModelConfig,
        source_vocabulary: int,
        target_vocabulary: int,
        seed: int = 0,
        fold: bool | None = None,
        aligned: bool = False,
        **kwargs: Any,
    ) -> None:
        fold = config.key_dim >= config.d_model if fold is None else fold
        parts = Parts((AlignedAttention if aligned else FoldedAttention) if fold else PackedAttention, DigitDropout)
        super().__init__(config, source_vocabulary, target_vocabulary, seed, parts, **kwargs)
        self.fold, self.aligned = fold, aligned

    def encode_packed(self, source: Side, training: bool = False, hook: Hook | None = None) -> Tensor:
        """(source tokens, d_model): the encoder's output."""
        visible = _same_pair(source.segments, source.segments)
        return self.encoder(source.ids, source.positions, visible, training=training, hook=hook)

    def packed_states(self, batch: Batch, training: bool = False, hook: Hook | None = None) -> Tensor:
        """(target tokens, d_model): the decoder's output."""
        memory = ops.take(self.encode_packed(batch.source, training, hook), batch.memory, axis=0)
        ids, positions, segments = batch.target
        earlier = [ops.logical_and(block, causal(ops.shape(block)[1])) for block in _same_pair(segments, segments)]
        memory_visible = _same_pair(segments, batch.memory_segments)
        return self.decoder(ids, positions, earlier, memory, memory_visible, training=training, hook=hook)

    def last_states(self, source: Tensor, target: Tensor, training: bool = False, hook: Hook | None = None) -> Tensor:
        """A padded batch is a packed one with a single block, and one sentence in each row."""
        shape = (ops.shape(source)[0], -1, self.config.d_model)

        def by_sentence(name: str, x: Tensor) -> Tensor:
            assert hook
            if name.endswith("attention"):
                return hook(name, x)
            return ops.reshape(hook(name, ops.reshape(x, shape)), (-1, self.config.d_model))

        sources, targets = _one_a_row(source), _one_a_row(target)
        batch = Batch(sources, targets, None, ops.arange(ops.shape(sources.ids)[0]), sources.segments)
        return ops.reshape(self.packed_states(batch, training, by_sentence if hook else None), shape)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "fold": self.fold}


def _same_pair(query_blocks: Sequence[Tensor], key_blocks: Sequence[Tensor]) -> list[Tensor]:
    """Each block's (rows, queries, keys), from segment numbers: a token sees its own pair, and never padding."""
    visible = []
    for queries, keys in zip(query_blocks, key_blocks, strict=True):
        queries, keys = ops.expand_dims(queries, 2), ops.expand_dims(keys, 1)
        visible.append(ops.logical_and(ops.equal(queries, keys), ops.greater(keys, 0)))
    return visible


def _one_a_row(ids: Tensor) -> Side:
    ids = ops.cast(ids, "int32")
    segments = ops.cast(ops.not_equal(ids, PAD), "int32")
    return Side(ops.reshape(ids, (-1,)), ops.reshape(positions_of(ids), (-1,)), (segments,))
