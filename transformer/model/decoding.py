"""Greedy decoding as the tutorial does it: one token after another, each time the likeliest."""

import functools
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from keras import ops

from transformer.combiners import Tensor
from transformer.data.sentences import END, PAD, START, Sentences
from transformer.model.transformer import Transformer

Limits = Sequence[int] | np.ndarray | None  # the most tokens to write for each source; by default the model's length


def plain_decode(model: Transformer, sources: Sentences, limits: Limits = None) -> list[np.ndarray]:
    """For each source, the ids from [START] to [END]. A translation that reaches its limit has no [END].

    It takes one sentence at a time, and runs the whole model again for each token. TensorFlow only.
    """
    loop = _loop(model)
    return [loop(source, most).numpy() for source, most in zip(*cut_to_length(model, sources, limits), strict=True)]


def next_token(model: Transformer, source: Tensor, target: Tensor) -> Tensor:
    """The model's choice after `target`, for one sentence. As in training, it is never [PAD]."""
    logits = model((ops.expand_dims(source, 0), ops.expand_dims(target, 0)))
    return ops.argmax(logits[0, -1, PAD + 1 :]) + PAD + 1


def cut_to_length(model: Transformer, sources: Sentences, limits: Limits) -> tuple[list[np.ndarray], np.ndarray]:
    """The sources, and a limit for each, neither longer than the model was trained on."""
    length = model.config.max_length
    most = np.broadcast_to(length if limits is None else limits, len(sources))
    return [source[:length] for source in sources], np.minimum(most, length).astype(np.int32)


@contextmanager
def one_key_allowed() -> Iterator[None]:
    """[START] attends to itself alone, and Keras takes a softmax over one key for a mistake."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "You are using a softmax over axis")
        yield


@functools.lru_cache(maxsize=2)
def _loop(model: Transformer) -> Callable[..., Any]:
    """The whole loop is one graph, as in the tutorial's exported translator."""
    import tensorflow as tf

    def loop(source: Tensor, limit: Tensor) -> Tensor:
        return tf.while_loop(
            lambda target: tf.not_equal(target[-1], END),
            lambda target: [tf.concat([target, [next_token(model, source, target)]], axis=0)],
            [tf.constant([START])],
            shape_invariants=[tf.TensorShape([None])],
            maximum_iterations=limit,
        )[0]

    signature = [tf.TensorSpec([None], tf.int32), tf.TensorSpec([], tf.int32)]
    return tf.function(loop, input_signature=signature, autograph=False)
