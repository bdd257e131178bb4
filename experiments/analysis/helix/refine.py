"""Let a helix's speed and radius vary: its angle is a cubic in the clock, and the logarithm of its radius a parabola.

Their five coefficients are found for many curves at once. Given those, the helix's four vectors are a linear fit.
"""

from typing import NamedTuple

import numpy as np

from experiments.analysis.helix.smoothing import TINY, squares

FEWEST_TURNS = 0.25  # below this, a helix is a cubic to within any noise
_STIFFNESS = 0.3 * np.array([0, 1, 1, 1, 1])  # the share of its misfit that a coefficient of 1 must save
_MOST_TAPER = 1.2  # for each coefficient of the radius; a cone's then changes by a factor of 11


class Candidates(NamedTuple):
    """A helix for each curve."""

    clock: np.ndarray  # (curves, positions), from 0 to 1
    coefficients: np.ndarray  # (curves, 5), of Legendre's polynomials: three for the angle, and two for the radius
    cost: np.ndarray  # (curves,) the misfit, with a charge for uneven speed and radius

    @classmethod
    def even(cls, clock: np.ndarray, turns: np.ndarray) -> "Candidates":
        return cls(clock, _allowed(np.outer(turns, [np.pi, 0, 0, 0, 0])), np.full(len(clock), np.inf))

    def profiles(self) -> tuple[np.ndarray, np.ndarray]:
        """The angle in radians, and the radius with a root mean square of 1."""
        angle, radius = _profiles(_legendre(self.clock), self.coefficients)
        return angle, radius / np.sqrt(np.mean(radius**2, axis=1, keepdims=True))


def refine(curves: np.ndarray, start: Candidates, steps: int) -> Candidates:
    """Gauss-Newton steps on the coefficients, with the vectors projected out (Kaufman's variable projection)."""
    count, legendre = len(curves), _legendre(start.clock.astype(curves.dtype))
    slope = legendre[:, 0] - legendre[:, 0].mean(axis=1, keepdims=True)
    line = np.stack([np.ones_like(slope), slope], axis=1)  # here positions are the last axis, which is quicker
    line /= np.linalg.norm(line, axis=2, keepdims=True)
    rest = curves.mT - curves.mT @ line.mT @ line
    best, least, trial = start.coefficients, np.full(count, np.inf), start.coefficients
    for done in range(steps + 1):
        angle, radius = _profiles(legendre, trial.astype(curves.dtype))
        coil = radius[:, None] * np.stack([np.cos(angle), np.sin(angle)], axis=1)
        waves = coil - coil @ line.mT @ line
        solver = np.linalg.inv(waves @ waves.mT + TINY * np.eye(2)).astype(curves.dtype) @ waves
        vectors = solver @ rest.mT
        residual = rest - vectors.mT @ waves
        misfit = squares(residual) + TINY
        cost = misfit * (1 + trial**2 @ _STIFFNESS)
        better = (cost < least)[:, None]
        best, least = np.where(better, trial, best), np.minimum(cost, least)
        if done == steps:
            break
        turned = np.stack([-coil[:, 1], coil[:, 0]], axis=1)
        slopes = np.hstack([legendre[:, :, None] * turned[:, None], legendre[:, :2, None] * coil[:, None]])
        slopes = slopes.reshape(count, 10, -1)  # of the two waves, by each coefficient
        beyond = slopes - slopes @ np.hstack([line, waves]).mT @ np.hstack([line, solver])
        weighted = ((vectors @ vectors.mT)[:, None] @ beyond.reshape(count, 5, 2, -1)).reshape(count, 5, -1)
        curvature = weighted @ beyond.reshape(count, 5, -1).mT
        downhill = slopes.reshape(count, 5, -1) @ (vectors @ residual).reshape(count, -1, 1)
        stiffness = misfit[:, None, None] * _STIFFNESS[:, None]
        damped = curvature + (stiffness + 1e-3 * misfit[:, None, None]) * np.eye(5)
        step = np.linalg.solve(damped, downhill - stiffness * trial[..., None])[..., 0]
        step /= np.maximum(np.abs(step).max(axis=1, keepdims=True), 1)
        trial = _allowed(np.where(better, trial + step, (best + trial) / 2))
    return Candidates(start.clock, best, least)


def _legendre(clock: np.ndarray) -> np.ndarray:
    """(curves, 3, positions), of degree 1 to 3."""
    x = 2 * clock - 1
    return np.stack([x, 1.5 * x * x - 0.5, (2.5 * x * x - 1.5) * x], axis=1)


def _profiles(legendre: np.ndarray, coefficients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (coefficients[:, None, :3] @ legendre)[:, 0], np.exp(coefficients[:, None, 3:] @ legendre[:, :2])[:, 0]


def _allowed(coefficients: np.ndarray) -> np.ndarray:
    """Keep the radius within bounds, and the angle rising: the slopes of P2 and P3 are at most 3 and 6."""
    speed = np.maximum(coefficients[:, :1], np.pi * FEWEST_TURNS)
    warp = coefficients[:, 1:3] * speed / np.maximum(np.abs(coefficients[:, 1:3]) @ [[3], [6]], speed)
    return np.hstack([speed, warp, coefficients[:, 3:].clip(-_MOST_TAPER, _MOST_TAPER)])
