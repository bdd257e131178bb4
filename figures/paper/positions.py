"""Figure 6: the shape of position at the input."""

import numpy as np

from experiments.analysis.geometry import arch_score
from experiments.claims.curves import ARCH, MAINLY
from experiments.measure.parts.positions import POSITIONS, positional_components
from experiments.measurements import Measurements
from figures.panels import curves as panels
from figures.sheets import heading, or_reason, sentences, sheet, split
from figures.style import Plate

_NOTE = (
    "The learned vectors are the encoder's combiner's output when the semantic vector is zero, and raw P is the sines "
    "and cosines alone. The arch score is 1 if the points in the plane lie on a parabola, and 0 for a line or a "
    f"circle. An arch needs {ARCH}, and many dimensions need the top three to hold under {MAINLY:.0%}. Each 3-D view "
    "has the same camera, one scale on its three axes, and the curve's shadow on the floor."
)
_INPUTS = {"encoder": "The learned vectors", "raw": "Raw P", "untrained": "The combiner before training"}
_FINDING = "{what}: the arch score is {arch:.2f}, and three components hold {top_three:.0%} of the variance."


def input_positions(measured: Measurements) -> Plate:
    found = vars(POSITIONS.of(measured))
    shown, positions = [name for name in _INPUTS if found[name] is not None], np.arange(len(found["raw"]))
    figure = sheet(measured, "Figure 6. PCA of the positional vectors at the input", 1.1 + 2.8 * len(shown), _NOTE)
    numbers = {}
    findings: list[str] = []
    for row, name in zip(split(figure, len(shown)), shown, strict=True):
        heading(row, _INPUTS[name])
        with or_reason(row, findings, 90):
            components = positional_components(found[name])
            panels.three_views(row, components, positions)
            numbers[name] = panels.numbers(components, positions) | {"arch": arch_score(components.scores[:, :2])}
            findings.append(_FINDING.format(what=_INPUTS[name], **numbers[name]))
            heading(row, findings[-1])
    return Plate(figure, numbers, sentences(findings))
