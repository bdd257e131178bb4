"""A curve as seen from its fitted helix: along the axis, and from the side."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from experiments.analysis.helix.result import HelixResult
from experiments.analysis.helix.rule import NO_RISE
from transformer.errors import HelixError

_FEWEST_SAMPLES, _SAMPLES_A_TURN = 400, 32


@dataclass(frozen=True, eq=False)
class AxisView:
    """Coordinates in an orthonormal frame, in the curve's units: two across the axis, and the third along it."""

    points: np.ndarray  # (positions, 3)
    fit: np.ndarray  # (samples, 3), over the judged positions
    judged: np.ndarray  # (positions,) False at the ends, which the test leaves out and which may lie far away


def axis_view(curve: ArrayLike, result: HelixResult) -> AxisView:
    """`result` is `helix_test(curve)`.

    The axis passes through the origin. The fit starts over the first coordinate, turns towards the second, and rises
    along the third, so every helix looks right-handed: in four dimensions or more, a helix has no hand. A coil that
    doesn't advance has no axis, and the perpendicular to its plane stands in.
    """
    states, helix = np.asarray(curve, float), result.fitted()
    origin, axis, a, b = helix.vectors
    if states.shape != (len(helix.judged), len(origin)):
        raise HelixError(
            f"The result is of a curve of {len(helix.judged)} by {len(origin)}, and this one has the shape "
            f"{states.shape}. Pass the curve that was tested."
        )
    cos, sin = np.cos(helix.angle[0]), np.sin(helix.angle[0])
    directions = np.c_[cos * a + sin * b, cos * b - sin * a, axis]
    order = [2, 0, 1] if (result.evidence["rise"] or 0) >= NO_RISE else [0, 1, 2]  # the first is kept exactly
    frame, lengths = np.linalg.qr(directions[:, order])
    frame = (frame * np.copysign(1, np.diag(lengths)))[:, np.argsort(order)]
    samples = max(_FEWEST_SAMPLES, int(_SAMPLES_A_TURN * np.ptp(helix.angle) / (2 * np.pi)))
    fit = helix.terms_at(np.linspace(helix.positions[0], helix.positions[-1], samples))[:, 1:]
    return AxisView(states @ frame - origin @ frame, fit @ (helix.vectors[1:] @ frame), helix.judged)
