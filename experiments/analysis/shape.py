"""What the paper's claims ask of one curve: its rank, its arch, and the helix test's answer."""

from dataclasses import dataclass

import numpy as np

from experiments.analysis.geometry import arch_score
from experiments.analysis.helix import Verdict, helix_test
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


def shape(curve: np.ndarray) -> Shape:
    """Of (positions, width)."""
    components, helix = curve_pca(curve), helix_test(curve)
    arch, change = arch_score(components.scores[:, :2]), helix.evidence["period_change"]
    return Shape(components.top_three, arch, helix.verdict, helix.reason, helix.turns, helix.period, change)
