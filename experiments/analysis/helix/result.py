"""What the helix test returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from experiments.analysis.helix.fit import terms
from transformer.errors import HelixError

Verdict = Literal["helix", "not a helix", "inconclusive"]

_EVIDENCE = (
    *("top3_variance", "helix_r2", "cubic_r2", "by_arc_length", "by_angle"),
    *("noise", "coil", "rise", "lean", "period_change", "gain", "null_gain", "null_p"),
    *("judged_turns", "closeness", "one_way", "advance", "steadiness", "jump", "slowing", "taper"),
)


@dataclass(frozen=True, eq=False)
class FittedHelix:
    """A helix in the curve's own space, known at the positions that it was fitted to."""

    judged: np.ndarray  # for each row of the curve, whether it was fitted
    positions: np.ndarray  # of those rows, as are the next three
    clock: np.ndarray
    angle: np.ndarray
    radius: np.ndarray
    vectors: np.ndarray  # (4, width): origin, axis, a and b

    def terms_at(self, positions: np.ndarray) -> np.ndarray:
        radius = np.interp(positions, self.positions, self.radius)
        return terms(self._continued(self.clock, positions), self._continued(self.angle, positions), radius)

    def _continued(self, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        known, fifth = self.positions, len(self.positions) // 5
        first, last = ((values[i] - values[j]) / (known[i] - known[j]) for i, j in ((0, fifth), (-1, -1 - fifth)))
        beyond = wanted - wanted.clip(known[0], known[-1])
        return np.interp(wanted, known, values) + beyond * np.where(beyond < 0, first, last)


@dataclass(frozen=True)
class HelixResult:
    """The verdict, with the best-fitting helix's measures whatever the verdict is. None means undefined."""

    verdict: Verdict
    reason: str
    period: float | None = None  # positions per turn, on average
    turns: float | None = None
    radius: float | None = None  # in the curve's units
    pitch: float | None = None  # the advance along the axis in one turn, in the curve's units
    roundness: float | None = None  # the coil's short axis over its long one
    evidence: Mapping[str, float | None] = field(default_factory=lambda: dict.fromkeys(_EVIDENCE))
    _helix: FittedHelix | None = field(default=None, repr=False, compare=False)

    def fitted(self) -> FittedHelix:
        if self._helix is None:
            raise HelixError(f"No curve was fitted. {self.reason} Check that `turns` is not None first.")
        return self._helix

    def at(self, positions: ArrayLike) -> np.ndarray:
        """The fitted curve, (*positions.shape, width). Past either end it keeps the speed of its outer fifth."""
        return self.fitted().terms_at(np.asarray(positions, dtype=float)) @ self.fitted().vectors

    def to_json(self) -> dict[str, Any]:
        """Everything but the fitted curve, as plain values."""
        values = {item.name: getattr(self, item.name) for item in fields(self) if item.repr}
        return values | {"evidence": dict(self.evidence)}
