"""The positional vectors P of the paper's Equation 1."""

import numpy as np

MAX_POSITIONS = 2048


def positional_encoding(length: int, d_model: int) -> np.ndarray:
    """(length, d_model): sines in the first half and cosines in the second, with periods from 2π to about 2π·10⁴.

    The paper prints the exponent upside down. This follows the periods that it states.
    """
    angles = np.arange(length)[:, None] / 10000 ** (np.arange(0, d_model, 2) / d_model)
    return np.concatenate([np.sin(angles), np.cos(angles)], axis=1).astype(np.float32)
