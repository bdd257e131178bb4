"""Greedy decoding in batches, with a cache, so that a step computes only the newest token."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import keras
import numpy as np
from keras import ops

from transformer.combiners import Tensor
from transformer.data.sentences import END, PAD, START, Pairs, Sentences
from transformer.fast.attention import Folded, FoldedMemory, with_one
from transformer.fast.packing import pack
from transformer.fast.transformer import FastTransformer
from transformer.model.decoding import Limits, cut_to_length, next_token, one_key_allowed
from transformer.progress import progress

# Rounding depends on a batch's shape. When the two best logits are closer than this share of the largest in size, the
# whole model decides on that sentence alone, so that its neighbours never do.
CLOSE_CALL = 1e-4
_ROWS, _TOKENS = 256, 8192  # the most sentences in a batch, and the most source tokens with their padding


def greedy_decode(model: FastTransformer, sources: Sentences, limits: Limits = None) -> list[np.ndarray]:
    """What `plain_decode` gives. Sentences of like length share a batch, and leave it as they end."""
    cut, most = cut_to_length(model, sources, limits)
    folded = _fold(model)
    targets: dict[int, np.ndarray] = {}
    with one_key_allowed(), progress(None, "Translating", total=sum(map(len, cut)), unit="token") as bar:
        for batch in _batches(np.array([len(source) for source in cut]), most):
            targets.update(zip(batch, _decode_batch(model, folded, [cut[i] for i in batch], most[batch]), strict=True))
            bar.update(sum(len(cut[i]) for i in batch))
    return [targets.get(index, np.array([START], np.int32)) for index in range(len(cut))]


def stepwise_loss(model: FastTransformer, pairs: Pairs) -> float:
    """The loss for each token, with the reference fed one token at a time, so that no later token can leak in."""
    cut, most = cut_to_length(model, pairs.source, pairs.target.lengths - 1)
    folded, total = _fold(model), 0.0
    with one_key_allowed():
        step = _compiled_step(model)
        for rows in _batches(np.array([len(source) for source in cut]), most):
            memory, real = _encode(model, [cut[row] for row in rows])
            cache = _empty_cache(model, len(rows))
            for position in range(most[rows].max()):
                if len(going := np.flatnonzero(position < most[rows])) < len(rows):
                    rows = rows[going]
                    memory, real, *cache = (ops.take(tensor, going, axis=0) for tensor in (memory, real, *cache))
                places = pairs.target.offsets[rows] + position
                logits, *_, cache = step(folded, ops.convert_to_tensor(pairs.target.ids[places]), memory, real, cache)
                losses = ops.sparse_categorical_crossentropy(pairs.target.ids[places + 1], logits, from_logits=True)
                total += float(ops.sum(losses))
    return total / int(most.sum())


def _batches(lengths: np.ndarray, limits: np.ndarray) -> Iterator[np.ndarray]:
    """The indices of each batch, longest sentence first."""
    order = np.argsort(-lengths, kind="stable")
    order = order[limits[order] > 0]
    while len(order):
        batch, order = np.split(order, [min(_ROWS, _TOKENS // lengths[order[0]])])
        yield batch


def _fold(model: FastTransformer) -> Folded:
    """The decoder's attentions in their order, stacked, since each argument of a compiled step costs time."""
    parts: list[Any] = [
        part for layer in model.decoder.layers for part in (layer.self_attention, layer.cross_attention)
    ]
    each = [part.folded() for part in parts]
    return Folded(*(ops.stack(weights) for weights in zip(*each, strict=True)))


def _decode_batch(
    model: FastTransformer, folded: Folded, sources: list[np.ndarray], limits: np.ndarray
) -> list[np.ndarray]:
    step = _compiled_step(model)
    targets = np.full((len(sources), limits.max() + 1), PAD, np.int32)
    targets[:, 0] = START
    rows = np.arange(len(sources))  # the sentences that haven't ended
    memory, real = _encode(model, sources)
    cache = _empty_cache(model, len(rows))
    for position in range(1, targets.shape[1]):
        _, *choice, cache = step(folded, ops.convert_to_tensor(targets[rows, position - 1]), memory, real, cache)
        best, lead = map(ops.convert_to_numpy, choice)
        targets[rows, position] = best
        for row in rows[lead <= CLOSE_CALL]:
            alone = next_token(model, sources[row], targets[row, :position])
            targets[row, position] = ops.convert_to_numpy(alone)
        going = np.flatnonzero((targets[rows, position] != END) & (position < limits[rows]))
        if not len(going):
            break
        if len(going) < len(rows):
            rows = rows[going]
            memory, real, *cache = (ops.take(tensor, going, axis=0) for tensor in (memory, real, *cache))
    return [target[target != PAD] for target in targets]


def _empty_cache(model: FastTransformer, rows: int) -> list[Tensor]:
    return [ops.zeros((rows, 0, model.config.d_model + 1)) for _ in model.decoder.layers]


def _encode(model: FastTransformer, sources: list[np.ndarray]) -> tuple[Tensor, Tensor]:
    """The encoder's output `with_one`, (sentences, longest, width), and where it is real. It runs on packed rows."""
    sentences = Sentences.of(sources)
    side = pack(Pairs(sentences, sentences), range(len(sources)), model.config.max_length).source
    owners = np.concatenate([block.ravel() for block in side.segments])
    real = np.arange(sentences.lengths.max()) < sentences.lengths[:, None]
    places = np.zeros(real.shape, np.int32)
    places[real] = np.argsort(owners, kind="stable")[np.count_nonzero(owners == 0) :]
    return ops.take(with_one(model.encode_packed(side)), places, axis=0), ops.convert_to_tensor(real)


def _step(
    model: FastTransformer, folded: Folded, tokens: Tensor, memory: Tensor, real: Tensor, cache: list[Tensor]
) -> tuple[Tensor, Tensor, Tensor, list[Tensor]]:
    """For each row, the logits, the next token and its relative lead over the second best; and the grown cache.

    Folded attention needs no keys or values, so a layer's cache is its inputs `with_one`: (rows, positions, width).
    """
    decoder, grown = model.decoder, []
    rows, position = ops.shape(cache[0])[:2]
    x = decoder.embed(tokens, ops.zeros_like(tokens) + position)
    past_visible, source_visible = [ops.ones((rows, 1, position + 1), "bool")], [ops.expand_dims(real, 1)]
    each = [Folded(*weights) for weights in zip(*map(ops.unstack, folded), strict=True)]
    for layer, own, cross, past in zip(decoder.layers, each[::2], each[1::2], cache, strict=True):
        grown.append(ops.concatenate([past, ops.expand_dims(with_one(x), 1)], axis=1))
        x = layer(x, past_visible, FoldedMemory(cross, memory), source_visible, so_far=FoldedMemory(own, grown[-1]))
    logits = model.output_(x)
    allowed = logits[:, PAD + 1 :]
    top, best = ops.top_k(allowed, 2)
    size = ops.maximum(top[:, 0], -ops.min(allowed, axis=1))
    return logits, best[:, 0] + PAD + 1, (top[:, 0] - top[:, 1]) / size, grown


@functools.lru_cache(maxsize=2)
def _compiled_step(model: FastTransformer) -> Callable[..., Any]:
    """Traced once for all shapes. JAX would compile each shape anew, so there the step is left as it is."""
    if keras.backend.backend() != "tensorflow":
        return functools.partial(_step, model)
    import tensorflow as tf

    layers, heads, d_model = model.config.layers, model.config.heads, model.config.d_model
    width = d_model + 1
    shapes = (width, heads * width), (heads * width, d_model)
    folded = Folded(*(tf.TensorSpec((2 * layers, *shape)) for shape in shapes))
    tokens, real = tf.TensorSpec([None], tf.int32), tf.TensorSpec([None, None], tf.bool)
    states = tf.TensorSpec([None, None, width])
    step = tf.function(functools.partial(_step, model), autograph=False)
    return step.get_concrete_function(folded, tokens, states, real, [states] * layers)
