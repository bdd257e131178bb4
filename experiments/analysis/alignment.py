"""Where attention looks. Its weights are (heads, queries, keys), for the real tokens of one pair."""

import numpy as np

from experiments.analysis.errors import TooLittleData


def moved_weight(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """(queries,) the share of a head's attention that goes to other keys: the total variation distance."""
    return np.abs(after - before).sum(axis=2).mean(axis=0) / 2


def among_last(weights: np.ndarray, queries: int, keys: int) -> np.ndarray:
    """How the last queries would share their attention among the last keys, if there were no others."""
    part = weights[:, -queries:, -keys:].astype(float) + 1e-30
    return part / part.sum(axis=2, keepdims=True)


def moved_centre(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """(queries,) how many positions later the attention's centre lies."""
    return (after - before).mean(axis=0) @ np.arange(before.shape[2])


def centres_and_peaks(layers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each query's mean and likeliest source position, from (layers, heads, queries, keys).

    The markers are left out, since a head that has nothing to find rests on them.
    """
    weights = layers[..., 1:-1].mean(axis=(0, 1), dtype=float) + 1e-30
    return 1 + weights @ np.arange(weights.shape[1]) / weights.sum(axis=1), 1 + weights.argmax(axis=1)


def alignment_slope(keys: np.ndarray) -> float:
    """Source positions for each target position, given the key that each query attends to most.

    It is the median slope between two queries (Theil and Sen's), which a few reordered words don't move.
    """
    first, second = np.triu_indices(len(keys), 1)
    return float(np.median((keys[second] - keys[first]) / (second - first)))


def adaptation(slopes: np.ndarray, ratios: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Each draw's regression of the pairs' slopes on their length ratios: 1 if they follow, 0 if the pace is fixed."""
    weights = draws / draws.sum(axis=1, keepdims=True)
    centred = ratios - (weights @ ratios)[:, None]
    variances = np.sum(weights * centred**2, axis=1)
    if variances.min() < 1e-9:
        raise TooLittleData("The pairs' length ratios don't vary, so there is no text density to adapt to.")
    return (weights * centred) @ slopes / variances
