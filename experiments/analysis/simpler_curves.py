"""A curve's best helix, and the other simple shapes that it can be compared with."""

import numpy as np

from experiments.analysis.errors import TooLittleData
from experiments.analysis.geometry import principal_axes
from experiments.analysis.helix import helix_test


def simpler_curves(curve: np.ndarray) -> dict[str, np.ndarray]:
    """Each has the curve's shape. All are fitted to the rows that the helix test judges, and keep the other rows."""
    if (helix := helix_test(curve)).turns is None:
        raise TooLittleData(f"No helix can be fitted. {helix.reason}")
    judged = np.flatnonzero(helix.fitted().judged)
    rows, clock = curve[judged].astype(float), np.linspace(-1, 1, len(judged))
    mean, top = rows.mean(axis=0), principal_axes(rows)[1][:, :3]

    def polynomial(degree: int) -> np.ndarray:
        powers = np.vander(clock, degree + 1)
        return powers @ np.linalg.lstsq(powers, rows)[0]

    fits = {
        "helix": helix.at(judged),
        "top_three": mean + (rows - mean) @ top @ top.T,
        "cubic": polynomial(3),
        "line": polynomial(1),
        "nothing": polynomial(0),
    }
    return {name: np.r_[curve[: judged[0]], fit, curve[judged[-1] + 1 :]] for name, fit in fits.items()}
