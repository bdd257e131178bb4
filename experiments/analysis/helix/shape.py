"""Measures of one curve, (positions, components), against the helix that was fitted to it."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from experiments.analysis.helix.smoothing import TINY, beyond_polynomial, smooth, squares


def white_noise(curve: np.ndarray, time: np.ndarray, helix: np.ndarray) -> np.ndarray:
    """The noise's variance at each position and in each component, as one profile along the curve times one across it.

    Noise is what a smoother leaves, or the helix if that leaves less: a smoother can't follow many quick turns.
    """
    count = len(curve)
    (smoothed,), (used,) = smooth(curve[None], time)
    by_smoother = (curve - smoothed) ** 2 / (count - used)
    by_helix = (curve - helix @ (np.linalg.pinv(helix) @ curve)) ** 2 / (count - 4)
    left = count * min(by_smoother, by_helix, key=np.sum)
    profile = gaussian_filter1d(left.sum(axis=1), count / 20) + TINY**2
    return np.outer(profile / profile.sum(), left.sum(axis=0))


def proportions(gram: np.ndarray) -> tuple[float, float, float, float | None]:
    """Radius, height, roundness and lean, from the inner products of origin, axis, a and b."""
    lengths, directions = np.linalg.eigh(gram[2:, 2:])
    short, long = lengths = lengths.clip(0)
    spanned = lengths > TINY
    across = np.sum((gram[1, 2:] @ directions)[spanned] ** 2 / lengths[spanned])  # the axis, in the coil's plane
    along = max(gram[1, 1] - across, 0)
    lean = np.degrees(np.arctan2(np.sqrt(across), np.sqrt(along))) if across + along else None
    return np.sqrt(lengths.mean()), np.sqrt(along), float(np.sqrt(short / long)) if long else 0.0, lean


def motion(curve: np.ndarray, time: np.ndarray, helix: np.ndarray, vectors: np.ndarray) -> dict[str, float]:
    """How the curve itself moves in the helix's three dimensions, with its noise taken off."""
    frame = np.linalg.qr(vectors[[2, 3, 1]].T).Q  # the coil's plane, and the perpendicular to it
    inside, fitted = curve @ frame, helix @ vectors @ frame
    points = fitted + smooth((inside - fitted)[None], time)[0][0]
    x, y = (points - helix[:, :2] @ vectors[:2] @ frame)[:, :2].T  # as seen from the axis
    swept = x[:-1] * y[1:] - y[:-1] * x[1:]
    clock = helix[:, 1]
    height = points[:, 2] * np.copysign(1, vectors[1] @ frame[:, 2])
    retreat = np.max(np.maximum.accumulate(height) - height)
    turned = np.unwrap(np.arctan2(y, x))
    turned, risen = turned - turned.mean(), height - height.mean()
    return {
        "closeness": 1 - squares(points - fitted) / (squares(beyond_polynomial(points, clock, 1)) + TINY),
        "one_way": 0.5 + 0.5 * abs(swept.sum()) / (np.abs(swept).sum() + TINY),
        "advance": 1 - (retreat + TINY) / (np.ptp(height) + TINY),
        "steadiness": (turned @ risen) ** 2 / (turned @ turned * (risen @ risen) + TINY),
        "jump": _jump(inside[:, 2], helix),
    }


def _jump(height: np.ndarray, helix: np.ndarray) -> float:
    """Fit the raw height by the helix's terms and the best single step: the step's share of their two advances."""
    steps, solver = np.tri(len(height), len(height) - 1, -1), np.linalg.pinv(helix)
    beyond = steps - helix @ (solver @ steps)
    overlaps, lengths = height @ beyond, np.vecdot(beyond.T, beyond.T) + TINY
    best = np.argmax(overlaps**2 / lengths)
    step = overlaps[best] / lengths[best]
    slope = solver[1] @ (height - step * steps[:, best])
    return abs(step) / (abs(step) + abs(slope) + TINY)
