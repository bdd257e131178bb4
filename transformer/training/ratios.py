"""The ratio of meaning to position in a combiner's output, |wS| / |P|, which a run records for each epoch."""

import numpy as np
from keras import ops

from transformer.data.prepared import Prepared
from transformer.model.transformer import Stack, Transformer

POSITIONS = 80


class Ratios:
    """Tokens are weighted by their counts in the corpus's training split."""

    def __init__(self, prepared: Prepared) -> None:
        self._source_counts = _counts(prepared.train.source.ids, len(prepared.source_vocabulary))
        self._target_counts = _counts(prepared.train.target.ids, len(prepared.target_vocabulary))

    def of(self, model: Transformer) -> dict[str, float | None]:
        """By the names of the history's columns."""
        return {
            "encoder_ratio": semantic_ratio(model.encoder, self._source_counts),
            "decoder_ratio": semantic_ratio(model.decoder, self._target_counts),
        }


def semantic_ratio(stack: Stack, counts: np.ndarray) -> float | None:
    """The spread of the combiner's output over tokens, against that over positions. None if it ignores position.

    `counts` weighs each token of the vocabulary. A spread is the root mean square distance from the mean.
    """
    if stack.ignores_position() or not stack.positional_variance(POSITIONS):
        return None
    semantic = stack.semantic(np.arange(len(counts)))
    tokens = ops.convert_to_numpy(stack.combiner(semantic, ops.zeros_like(semantic))).astype(float)
    spread = np.average(np.square(tokens - np.average(tokens, 0, counts)).sum(axis=1), 0, counts)
    return float(np.sqrt(spread / stack.positional_variance(POSITIONS)))


def _counts(ids: np.ndarray, vocabulary: int) -> np.ndarray:
    """In pieces, since bincount copies its input to twice the size."""
    return np.sum([np.bincount(piece, minlength=vocabulary) for piece in np.array_split(ids, 64)], axis=0)
