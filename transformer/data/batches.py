"""The tutorial's batches: random pairs, cut to a length and padded."""

from collections.abc import Sequence

import numpy as np

from transformer.data.sentences import PAD, Pairs

MIN_WIDTH = 2  # of a row, since Keras takes a softmax over one key for a mistake


def epoch_batches(pairs: int, batch_size: int, seed: int, epoch: int) -> list[np.ndarray]:
    """The indices of each batch. They depend on nothing else, so runs of one seed are paired."""
    order = np.random.default_rng([seed, epoch]).permutation(pairs)
    return np.split(order, range(batch_size, pairs, batch_size))


def cut(pairs: Pairs, indices: Sequence[int] | np.ndarray, max_length: int) -> tuple[list[np.ndarray], ...]:
    """Sources, the decoder's inputs, and its labels, each of at most `max_length` tokens."""
    targets = [pairs.target[index][: max_length + 1] for index in indices]
    sources = [pairs.source[index][:max_length] for index in indices]
    return sources, [target[:-1] for target in targets], [target[1:] for target in targets]


def pad(pairs: Pairs, indices: Sequence[int] | np.ndarray, max_length: int) -> tuple[np.ndarray, ...]:
    """Sources, the decoder's inputs, and its labels, each (pairs, longest)."""
    return tuple(padded(part, MIN_WIDTH) for part in cut(pairs, indices, max_length))


def padded(sentences: Sequence[np.ndarray], least: int = 0) -> np.ndarray:
    """Ids or states, in rows of one length, which is `least` or more."""
    first = sentences[0]
    rows = np.full((len(sentences), max(least, *map(len, sentences)), *first.shape[1:]), PAD, first.dtype)
    for row, sentence in zip(rows, sentences, strict=True):
        row[: len(sentence)] = sentence
    return rows
