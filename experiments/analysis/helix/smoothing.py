"""Polynomials through many curves at once. Curves are (curves, positions, components), with a sum of squares near 1."""

import functools

import numpy as np
from numpy.polynomial.chebyshev import chebvander

TINY = 1e-12  # of a curve's sum of squares: rounding error


def squares(curves: np.ndarray) -> np.ndarray:
    return np.einsum("...nk,...nk->...", curves, curves)


def beyond_polynomial(curves: np.ndarray, clock: np.ndarray, degree: int) -> np.ndarray:
    """What the best polynomial in a clock from 0 to 1 leaves."""
    basis = chebvander(2 * clock - 1, degree)
    return curves - basis @ np.linalg.solve(basis.mT @ basis + TINY * np.eye(degree + 1), basis.mT @ curves)


@functools.lru_cache(maxsize=2)
def _smoothing_basis(time: tuple[float, ...]) -> np.ndarray:
    return np.linalg.qr(chebvander(2 * np.array(time) - 1, min(2 * len(time) // 3, 100))).Q


def smooth(curves: np.ndarray, time: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each curve's polynomial in time, and its number of terms, chosen by generalised cross-validation."""
    basis = _smoothing_basis(tuple(time))
    weights = basis.T @ curves
    misfits = squares(curves.astype(float))[:, None] * (1 + TINY) - np.vecdot(weights, weights).cumsum(axis=1)
    sizes = np.arange(1, basis.shape[1] + 1)
    terms = sizes[np.argmin(misfits / (len(time) - sizes) ** 2, axis=1)]
    return basis @ (weights * (sizes <= terms[:, None])[..., None]), terms


def arc_length(curves: np.ndarray, time: np.ndarray) -> np.ndarray:
    """From 0 to 1 along each smoothed curve, since noise lengthens every step."""
    steps = np.linalg.norm(np.diff(smooth(curves, time)[0], axis=1), axis=2) + 1e-9 * np.diff(time)
    length = np.pad(steps.cumsum(axis=1), ((0, 0), (1, 0)))
    return length / length[:, -1:]
