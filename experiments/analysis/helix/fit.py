"""Least-squares fits of [1, u, cos, sin] to many curves at once.

Curves are (curves, positions, components). A clock u is (curves, positions) and runs from 0 to 1: it is either the
position or the arc length. A misfit is a sum of squared residuals.
"""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebvander

_FEWEST_TURNS = 0.25  # below this, a helix is a cubic to within any noise
_STEP = 0.2  # of the first search, in turns; the dip in the misfit is about one turn wide
_ARC_LENGTH_GAIN = 0.8  # arc length is read from the curve itself, so it must beat position by a margin
_TINY = 1e-12  # of a curve's sum of squares: rounding error


class Fits(NamedTuple):
    clock: np.ndarray
    by_arc_length: np.ndarray
    turns: np.ndarray
    gain: np.ndarray  # the best cubic's misfit over the helix's


def squares(curves: np.ndarray) -> np.ndarray:
    return np.einsum("...nk,...nk->...", curves, curves)


def beyond_polynomial(curves: np.ndarray, clock: np.ndarray, degree: int) -> np.ndarray:
    """What the best polynomial in the clock leaves."""
    basis = np.linalg.qr(chebvander(2 * clock - 1, degree)).Q
    return curves - basis @ (basis.mT @ curves)


def smooth(curves: np.ndarray, time: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each curve's polynomial in time, and its number of terms, chosen by generalised cross-validation."""
    basis = np.linalg.qr(chebvander(2 * time - 1, min(2 * len(time) // 3, 100))).Q
    weights = basis.T @ curves
    misfits = squares(curves)[:, None] * (1 + _TINY) - (weights**2).sum(axis=2).cumsum(axis=1)
    sizes = np.arange(1, basis.shape[1] + 1)
    terms = sizes[np.argmin(misfits / (len(time) - sizes) ** 2, axis=1)]
    return basis @ (weights * (sizes <= terms[:, None])[..., None]), terms


def _arc_length(curves: np.ndarray, time: np.ndarray) -> np.ndarray:
    """Measured on the smoothed top three components, since noise lengthens every step."""
    steps = np.linalg.norm(np.diff(smooth(curves[..., :3], time)[0], axis=1), axis=2) + _TINY * np.diff(time)
    length = np.pad(steps.cumsum(axis=1), ((0, 0), (1, 0)))
    return length / length[:, -1:]


def best_turns(curves: np.ndarray, clock: np.ndarray, most: float) -> tuple[np.ndarray, np.ndarray]:
    """The number of turns that fits each curve best, and its misfit."""
    line = np.linalg.qr(chebvander(clock, 1)).Q
    rest = curves - line @ (line.mT @ curves)

    def explained(turns: np.ndarray, precision: type = np.float64) -> np.ndarray:  # (curves, candidates) in and out
        angle: np.ndarray = (2 * np.pi * turns[..., None] * clock[:, None]).astype(precision)
        cos, sin = (wave - wave @ line @ line.mT for wave in (np.cos(angle), np.sin(angle)))
        cc, cs, ss = np.vecdot(cos, cos), np.vecdot(cos, sin), np.vecdot(sin, sin)
        c, s = cos @ rest, sin @ rest
        return (ss * np.vecdot(c, c) - 2 * cs * np.vecdot(c, s) + cc * np.vecdot(s, s)) / (cc * ss - cs**2 + _TINY)

    grid = np.arange(_FEWEST_TURNS, most + _STEP, _STEP)
    turns = grid[explained(grid[None], np.float32).argmax(axis=1)]  # single-precision sines are much quicker
    for step in _STEP / np.array([2, 10, 100]):  # move to the top of a parabola through three points
        low, middle, high = explained(turns[:, None] + [-step, 0, step]).T
        shift = (high - low) / (2 * np.maximum(2 * middle - low - high, _TINY))
        turns = np.maximum(turns + step * shift.clip(-2, 2), _FEWEST_TURNS)
    return turns, np.maximum(squares(rest) - explained(turns[:, None])[:, 0], _TINY)


def fit(curves: np.ndarray, time: np.ndarray, most_turns: float) -> Fits:
    """Fit against position and against arc length, and keep the better. Curves have a sum of squares near 1."""
    even, arc = time[None], _arc_length(curves, time)
    even_turns, even_misfit = best_turns(curves, even, most_turns)
    arc_turns, arc_misfit = best_turns(curves, arc, most_turns)
    by_arc = arc_misfit < _ARC_LENGTH_GAIN * even_misfit
    cubic = np.minimum(*(squares(beyond_polynomial(curves, clock, 3)) for clock in (even, arc)))
    gain = cubic / np.where(by_arc, arc_misfit, even_misfit)
    return Fits(np.where(by_arc[:, None], arc, even), by_arc, np.where(by_arc, arc_turns, even_turns), gain)
