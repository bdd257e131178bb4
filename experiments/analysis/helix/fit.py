"""Fit origin + axis·u + r(u)·(a·cos θ(u) + b·sin θ(u)) to many curves at once, by least squares.

Curves are (curves, positions, components), with a sum of squares near 1. A clock u is (curves, positions) and runs from
0 to 1. A misfit is a sum of squared residuals.
"""

import functools
from typing import NamedTuple

import numpy as np

from experiments.analysis.helix.refine import FEWEST_TURNS, Candidates, refine
from experiments.analysis.helix.smoothing import TINY, arc_length, beyond_polynomial, smooth, squares

_MIN_PERIOD = 3  # in steps of the curve
_STEP = 0.2  # of the search, in turns; the dip in the misfit is about one turn wide
_MARGIN = 0.8  # a clock that is read from the curve itself must bring the misfit under this share
_TOLERANCE = 0.02  # a misfit under this share of the coil's sum of squares is as good as none


class Fits(NamedTuple):
    clock: np.ndarray  # (curves, positions), as are the next two
    angle: np.ndarray
    radius: np.ndarray
    by_arc_length: np.ndarray  # (curves,), as are the next two
    by_angle: np.ndarray
    gain: np.ndarray  # the best cubic's misfit over the helix's, in the helix's three dimensions


def terms(clock: np.ndarray, angle: np.ndarray, radius: np.ndarray) -> np.ndarray:
    """What multiplies origin, axis, a and b."""
    return np.stack([np.ones_like(clock), clock, radius * np.cos(angle), radius * np.sin(angle)], axis=-1)


def fit(curves: np.ndarray, time: np.ndarray) -> Fits:
    """Try three clocks in turn: the position, the arc length, and the angle round the best axis so far."""
    even, arc = np.broadcast_to(time, curves.shape[:2]), arc_length(curves, time)
    by_time, by_arc = (refine(curves, Candidates.even(clock, _search(curves, clock)), 2) for clock in (even, arc))
    best, took_arc = _better(by_time, by_arc)
    best, took_angle = _better(best, refine(curves, _by_own_angle(curves, time, best), 1))
    best = refine(curves, best, 3)
    angle, radius = best.profiles()
    gain = _gain(curves, terms(best.clock, angle, radius), (time, arc, best.clock))
    return Fits(best.clock, angle, radius, took_arc & ~took_angle, took_angle, gain)


def _better(old: Candidates, new: Candidates) -> tuple[Candidates, np.ndarray]:
    taken = new.cost < _MARGIN * old.cost
    return Candidates(*(np.where(taken, b.T, a.T).T for a, b in zip(old, new, strict=True))), taken


@functools.lru_cache(maxsize=2)
def _waves(length: int) -> tuple[np.ndarray, np.ndarray]:
    """The turns to try, and for each an orthonormal pair of waves without their line: (2, positions, turns)."""
    even, grid = np.linspace(0, 1, length), np.arange(FEWEST_TURNS, (length - 1) / _MIN_PERIOD + _STEP, _STEP)
    cos, sin = (beyond_polynomial(wave(2 * np.pi * np.outer(even, grid)), even, 1) for wave in (np.cos, np.sin))
    sin -= cos * np.vecdot(cos.T, sin.T) / np.vecdot(cos.T, cos.T)
    return grid, np.array([wave / np.linalg.norm(wave, axis=0) for wave in (cos, sin)], np.float32)


def _search(curves: np.ndarray, clock: np.ndarray) -> np.ndarray:
    """The turns of the best helix of constant radius and speed. Resampled evenly, all curves share their waves."""
    count, length, width = curves.shape
    grid, waves = _waves(length)
    apart = 2 * np.arange(count)[:, None]  # so that one interpolation serves every curve
    wanted, known = (np.linspace(0, 1, length) + apart).ravel(), (clock + apart).ravel()
    resampled = np.array([np.interp(wanted, known, column) for column in curves.reshape(-1, width).T], np.float32)
    explained = np.square(resampled.reshape(-1, length) @ waves).reshape(2 * width, count, -1).sum(axis=0)
    return grid[explained.argmax(axis=1)]


def _vectors(curves: np.ndarray, helix: np.ndarray) -> np.ndarray:
    return np.linalg.solve(helix.mT @ helix + TINY * np.eye(4), helix.mT @ curves)


def _by_own_angle(curves: np.ndarray, time: np.ndarray, known: Candidates) -> Candidates:
    """The clock is how far each curve has come round its axis. It stands still while a curve goes back."""
    helix = terms(known.clock, *known.profiles())
    vectors = _vectors(curves, helix)
    plane = vectors[:, 2:]
    coil = (curves - helix[..., :2] @ vectors[:, :2]) @ plane.mT @ np.linalg.inv(plane @ plane.mT + TINY * np.eye(2))
    turned = np.unwrap(np.arctan2(coil[..., 1], coil[..., 0])) / (2 * np.pi)
    turned = np.maximum.accumulate(smooth(turned[..., None], time)[0][..., 0], axis=1) + 1e-6 * time
    turns = turned[:, -1] - turned[:, 0]
    return Candidates.even((turned - turned[:, :1]) / turns[:, None], turns)


def _gain(curves: np.ndarray, helix: np.ndarray, clocks: tuple[np.ndarray, ...]) -> np.ndarray:
    vectors = _vectors(curves, helix)
    frame = np.linalg.qr(vectors[:, 1:].mT).Q
    inside = curves @ frame
    misfit = squares(inside - helix @ vectors @ frame)
    cubic = np.min([squares(beyond_polynomial(inside, clock, 3)) for clock in clocks], axis=0)
    floor = _TOLERANCE * (squares(beyond_polynomial(inside, helix[..., 1], 1)) - misfit) + TINY
    return (cubic + floor) / (misfit + floor)
