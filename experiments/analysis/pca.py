"""Principal component analysis, with signs fixed by a rule so that a picture never flips between machines."""

from dataclasses import dataclass, replace

import numpy as np

from experiments.analysis.errors import TooLittleData


@dataclass(frozen=True, eq=False)
class Components:
    scores: np.ndarray  # (points, kept); zero past the data's own rank
    shares: np.ndarray  # the share of the variance along every component, kept or not, largest first

    @property
    def top_three(self) -> float:
        return float(self.shares[:3].sum())

    @property
    def stable_rank(self) -> float:
        """Total variance over the first component's: 1 for a line, 2 for a circle."""
        return float(1 / self.shares[0])


def pca(points: np.ndarray, kept: int) -> Components:
    """Project (points, width) on its first `kept` components. The largest loading of each is positive."""
    if len(points) < 2:
        raise TooLittleData(f"PCA needs at least 2 points, and the sample gives {len(points)}.")
    centred = points - points.mean(axis=0, dtype=np.float64)
    if np.abs(centred).max() <= 1e-7 * np.abs(points).max():
        raise TooLittleData(f"All {len(points):,} points are the same, so they have no principal components.")
    tall = len(centred) > centred.shape[1]  # then its Gram matrix has the same axes, and is quicker
    _, sizes, axes = np.linalg.svd(centred.T @ centred if tall else centred, full_matrices=False, hermitian=tall)
    variances, axes = sizes if tall else sizes**2, axes[:kept]
    axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
    scores = np.pad(centred @ axes.T, ((0, 0), (0, kept - len(axes))))
    return Components(scores, variances / variances.sum())


def curve_pca(curve: np.ndarray, kept: int = 3) -> Components:
    """PCA of (positions, width). The first tenth of the curve lies on the negative side of each component."""
    found = pca(curve, kept)
    start = found.scores[: max(1, len(curve) // 10)].mean(axis=0)
    return replace(found, scores=found.scores * np.where(start > 0, -1, 1))


def half_range(scores: np.ndarray) -> float:
    """The r for which ±r, on both of the first two components, holds 99% of the points."""
    return float(np.quantile(np.abs(scores[:, :2]).max(axis=1), 0.99))
