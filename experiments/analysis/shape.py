"""What the paper's claims ask of one curve: its rank, its arch, and the helix test's answer."""

from dataclasses import dataclass

import numpy as np

from experiments.analysis.geometry import arch_score
from experiments.analysis.helix import HelixResult, Verdict, axis_view, helix_test
from experiments.analysis.pca import curve_pca


@dataclass(frozen=True)
class Shape:
    top_three: float  # the share of the variance in three components
    arch: float
    verdict: Verdict
    reason: str
    turns: float | None
    period: float | None
    period_change: float | None
    axis: tuple[float, ...] | None = None  # the fitted helix's direction, in the three components


def shape(curve: np.ndarray) -> Shape:
    """Of (positions, width)."""
    components, helix = curve_pca(curve), helix_test(curve)
    arch, change = arch_score(components.scores[:, :2]), helix.evidence["period_change"]
    axis = None if helix.turns is None else _axis(curve, helix, components.scores)
    return Shape(components.top_three, arch, helix.verdict, helix.reason, helix.turns, helix.period, change, axis)


def _axis(curve: np.ndarray, helix: HelixResult, scores: np.ndarray) -> tuple[float, ...]:
    heights = axis_view(curve, helix).points[:, 2]
    return tuple(np.linalg.lstsq(scores, heights - heights.mean(), rcond=1e-6)[0].round(3).tolist())
