"""Two baselines that the paper doesn't have, which give position to self-attention and not to the combiner.

Both depend only on the distance from a query to a key. So a token's place in its row serves as its position, wherever
packing has put its sentence. If a row has fewer queries than keys, as in cached decoding, they are its last tokens.
"""

import numpy as np
from keras import ops

from transformer.combiners import Tensor
from transformer.model.positions import periods


def rotated(x: Tensor, keys: Tensor) -> Tensor:
    """Rotary positions (Su and others, arXiv 2104.09864), for queries or keys, (rows, tokens, heads, key_dim).

    Dimensions 2i and 2i + 1 turn by 10000^(-2i / key_dim) radians for each position. A row has `keys` keys.
    """
    width = x.shape[-1]
    speeds = np.repeat(2 * np.pi / periods(width), 2).astype(np.float32)
    angles = ops.reshape(_places(ops.shape(x)[1], keys), (-1, 1, 1)) * speeds
    quarter_turn = ops.convert_to_tensor(np.kron(np.eye(width // 2), [[0, 1], [-1, 0]]), x.dtype)  # (a, b) to (-b, a)
    turned = ops.reshape(ops.matmul(ops.reshape(x, (-1, width)), quarter_turn), ops.shape(x))
    return x * ops.cast(ops.cos(angles), x.dtype) + turned * ops.cast(ops.sin(angles), x.dtype)


def alibi_bias(heads: int, queries: Tensor, keys: Tensor) -> Tensor:
    """ALiBi (Press and others, arXiv 2108.12409): (heads, queries, keys), to add to the scores.

    It is minus the head's slope times the distance. That paper has only a decoder; an encoder counts both ways alike.
    """
    distances = ops.abs(ops.expand_dims(_places(queries, keys), 1) - _places(keys, keys))
    return distances * -alibi_slopes(heads).astype(np.float32)[:, None, None]


def alibi_slopes(heads: int) -> np.ndarray:
    """1/2, 1/4, … 1/256 for eight heads. As in the authors' code, those beyond a power of two get slopes in between."""
    whole = 2 ** (heads.bit_length() - 1)
    steps = np.concatenate([np.arange(whole) + 1, np.arange(heads - whole) + 0.5])
    return 2 ** (-8 * steps / whole)


def _places(count: Tensor, keys: Tensor) -> Tensor:
    return ops.cast(ops.arange(count, dtype="int32") + (keys - count), "float32")
