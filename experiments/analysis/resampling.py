"""Intervals from resampling sentences (the bootstrap).

A statistic is an array over draws: draw 0 is the sample itself, and the others are its resamples. Two statistics on
the same draws are paired, so their difference is one too.
"""

from dataclasses import dataclass, field

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from experiments.analysis.errors import TooLittleData

_FEWEST = 10  # sentences


@dataclass(frozen=True, eq=False)
class Estimate:
    """Arithmetic on two estimates from the same draws keeps them paired."""

    value: float
    margin: float  # half of the 95% interval
    resamples: np.ndarray = field(default_factory=lambda: np.zeros(0))  # the statistic on each

    @property
    def draws(self) -> np.ndarray:
        return np.r_[self.value, self.resamples]

    def __sub__(self, other: "Estimate") -> "Estimate":
        return estimate(self.draws - other.draws)

    def __truediv__(self, other: "Estimate") -> "Estimate":
        return estimate(self.draws / other.draws)


def resample(sentences: int, resamples: int, seed: int) -> np.ndarray:
    """(1 + resamples, sentences): how often each draw holds each sentence."""
    if sentences < _FEWEST:
        raise TooLittleData(f"An interval needs {_FEWEST} sentences, and the corpus gives {sentences}.")
    counts = np.random.default_rng(seed).multinomial(sentences, np.full(sentences, 1 / sentences), resamples)
    return np.vstack([np.ones(sentences, counts.dtype), counts])


def estimate(statistic: ArrayLike) -> Estimate:
    """The sample's value, and a margin from the resamples' standard deviation.

    Percentiles would need many more draws, and would carry the bias of a resample, which is noisier than the sample.
    """
    values = np.asarray(statistic, float)
    if len(values) < 3:
        raise TooLittleData("The interval needs resamples that these measurements lack. Run `helix measure`.")
    if not np.isfinite(values).all():
        raise TooLittleData("The statistic is undefined on some resamples of so few sentences.")
    return Estimate(float(values[0]), float(stdtrit(len(values) - 2, 0.975) * values[1:].std(ddof=1)), values[1:])


def means(values: np.ndarray, sentences: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Each draw's mean of `values`, which has a row for each token, as `sentences` has."""
    weights = draws[:, sentences]
    with np.errstate(invalid="ignore"):  # `estimate` explains an empty draw
        return (weights / weights.sum(axis=1, keepdims=True)) @ values


def resampled_curves(states: np.ndarray, positions: np.ndarray, sentences: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """(draws, positions, width): each draw's average sentence, which is the sample's where the draw has no token."""
    curves = []
    for position in range(positions.max() + 1):
        rows = np.flatnonzero(positions == position)
        weights = draws[:, sentences[rows]]
        weights[~weights.any(axis=1)] = 1
        curves.append(weights / weights.sum(axis=1, keepdims=True) @ states[rows])
    return np.stack(curves, axis=1)


def type_means(values: np.ndarray, tokens: np.ndarray, weights: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean row and the count of token ids 0 to `size` - 1, when row i is drawn `weights[i]` times."""
    counts = np.bincount(tokens, weights, size)
    shares = weights / np.maximum(counts, 1)[tokens]
    return scipy.sparse.csr_array((shares, (tokens, np.arange(len(tokens)))), (size, len(tokens))) @ values, counts
