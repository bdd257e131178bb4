"""The positional vectors P of the paper's Equation 1."""

from collections.abc import Sequence

import numpy as np

MAX_POSITIONS = 2048
CONCAT_COLUMNS = slice(None, None, 2)  # the half of P that `concat` keeps, which spans the same range of periods


def positional_encoding(length: int, d_model: int, without_periods: Sequence[float] | None = None) -> np.ndarray:
    """(length, d_model): sines in the first half and cosines in the second, with periods from 2π to about 2π·10⁴.

    The paper prints the exponent upside down. This follows the periods that it states.
    """
    angles = np.arange(length)[:, None] / _positions_a_radian(d_model)
    encoding = np.concatenate([np.sin(angles), np.cos(angles)], axis=1).astype(np.float32)
    if without_periods:
        encoding[:, columns_in_band(d_model, without_periods)] = 0
    return encoding


def periods(d_model: int) -> np.ndarray:
    """(d_model / 2,): each sine's, in positions."""
    return 2 * np.pi * _positions_a_radian(d_model)


def columns_in_band(d_model: int, band: Sequence[float]) -> np.ndarray:
    """(d_model,): whether each column's period is from `band[0]` to `band[1]`."""
    return np.tile((band[0] <= periods(d_model)) & (periods(d_model) <= band[1]), 2)


def _positions_a_radian(d_model: int) -> np.ndarray:
    return 10000 ** (np.arange(0, d_model, 2) / d_model)
