"""A curve as seen from its fitted helix: along the axis, and from the side."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from experiments.analysis.helix.rule import HelixResult
from transformer.errors import HelixError


@dataclass(frozen=True, eq=False)
class AxisView:
    """Coordinates in an orthonormal frame, in the curve's units: two across the axis, and the third along it."""

    points: np.ndarray  # (positions, 3)
    fit: np.ndarray  # (samples, 3)


def axis_view(curve: ArrayLike, result: HelixResult) -> AxisView:
    """`result` is `helix_test(curve)`. The fit starts on the first coordinate, turns towards the second, and rises."""
    if result._coil is None:
        raise HelixError(f"No curve was fitted. {result.reason} Check that `turns` is not None first.")
    origin, axis, cos, sin = result._coil.vectors
    frame, lengths = np.linalg.qr(np.c_[cos, sin, axis])
    frame *= np.where(np.diag(lengths) < 0, -1, 1)
    fit = result.at(np.linspace(result._coil.positions[0], result._coil.positions[-1], 400))
    return AxisView((np.asarray(curve, float) - origin) @ frame, (fit - origin) @ frame)
