"""Shapes and subspaces: the arch, principal angles, and the directions that an intervention is compared with.

A subspace is (width, dimensions), with orthonormal columns.
"""

import numpy as np
from scipy.linalg import subspace_angles

from experiments.analysis.errors import TooLittleData


def arch_score(plane: np.ndarray) -> float:
    """How nearly (points, 2) lie on a parabola, whichever way it opens: 1 if they do, and 0 for a line or a circle.

    It is the share of the height's variance that the square of the base explains, beyond a straight line.
    """
    centred = plane - plane.mean(axis=0)
    angles = np.radians(np.arange(180))
    base, height = (np.c_[np.cos(a), np.sin(a)] @ centred.T for a in (angles, angles + np.pi / 2))
    tiny = 1e-9 * np.sum(centred**2)

    def off_line(values: np.ndarray) -> np.ndarray:
        values = values - values.mean(axis=1, keepdims=True)
        return values - base * (np.vecdot(values, base) / (np.vecdot(base, base) + tiny))[:, None]

    bend, rest = off_line(base**2), off_line(height)
    return float(
        np.max(np.vecdot(bend, rest) ** 2 / (np.vecdot(bend, bend) + tiny**2) / (np.vecdot(rest, rest) + tiny))
    )


def principal_axes(points: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """All the variances, largest first, and their directions as columns. The largest loading of each is positive."""
    variances, axes = np.linalg.eigh(np.cov(points.T, aweights=weights, ddof=0))
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(axes))])
    return variances[::-1], axes[:, ::-1]


def overlap(small: np.ndarray, large: np.ndarray) -> float:
    """The mean squared cosine of the principal angles: 0 if orthogonal, and 1 if `small` lies within `large`."""
    return float(np.sum((small.T @ large) ** 2) / small.shape[1])


def angles(small: np.ndarray, large: np.ndarray) -> np.ndarray:
    """The principal angles in degrees, smallest first."""
    return np.degrees(subspace_angles(small, large))[::-1]


def random_subspace(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    basis, triangle = np.linalg.qr(rng.normal(size=shape))
    return basis * np.sign(np.diag(triangle))


def variance_in(points: np.ndarray, subspace: np.ndarray) -> float:
    return float((points @ subspace).var(axis=0).sum())


def equal_variance(points: np.ndarray, subspace: np.ndarray) -> np.ndarray:
    """Directions orthogonal to `subspace`, along which the points vary as nearly as possible as much as within it.

    They are consecutive principal axes of the rest, as many as `subspace` has, or more if the first ones fall short.
    """
    size, wanted = subspace.shape[1], variance_in(points, subspace)
    variances, axes = principal_axes(points - points @ subspace @ subspace.T)
    # Rounding alone orders the axes without variance: those of `subspace`, and one that layer normalisation leaves.
    totals = np.r_[0, variances[variances > 1e-6 * variances[0]].cumsum()]
    if len(totals) <= size:
        raise TooLittleData(f"A control needs {size} other dimensions, and the states have {len(totals) - 1}.")
    if totals[size] < wanted:
        return axes[:, : size + int(np.abs(totals[size:] - wanted).argmin())]
    first = int(np.abs(totals[size:] - totals[:-size] - wanted).argmin())
    return axes[:, first : first + size]
