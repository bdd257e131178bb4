"""Claim 17: the average sentence at the decoder's output."""

from typing import Any

import numpy as np
from matplotlib.figure import FigureBase

from experiments.analysis.errors import Unmeasured, known
from experiments.analysis.pca import curve_pca
from experiments.claims.curves import ARCH, WAY_LABELS
from experiments.measure.averaging import PAPER_WAYS, WAYS
from experiments.measure.parts.averages import AVERAGES
from experiments.measure.parts.samples import SAMPLES
from experiments.measure.parts.shapes import SHAPES
from experiments.measurements import Measurements
from experiments.study.study import Study
from figures.entry import Claims
from figures.panels import curves
from figures.panels.intervals import Panel, Value, Values, lead_of, listed, of_runs, plate
from figures.sheets import or_reason
from figures.style import Plate

_NOTE = (
    "The arch score is 1 if the points in the plane lie on a parabola, however flat, and 0 for a line or a circle. "
    "The paper averages random sentences, so the long ones don't decide."
)


def decoder_arch(study: Study, _: Claims) -> Plate:
    measured = lead_of(study)

    def planes(part: FigureBase) -> dict[str, Any]:
        numbers: dict[str, Any] = {}
        for axes, way in zip(part.subplots(1, len(WAYS)), WAYS, strict=True):
            axes.set_title(WAY_LABELS[way].capitalize())
            with or_reason(axes, [], 32):
                curve = known(AVERAGES.of(measured)[way][measured.stages.decoder_output]).curve
                found, positions = curve_pca(curve[1:]), np.arange(1, len(curve))
                curves.in_plane(axes, found, positions)
                numbers[way] = curves.numbers(found, positions)
        if numbers:
            curves.position_key(part, axes, positions)
        return numbers

    scores = Panel("Arch score", of_runs(study, _scores), above=ARCH)
    title = "The average sentence at the decoder's output (claim 17)"
    return plate(study, title, _NOTE, [scores], listed(("The arch score is", scores)), (2.8, planes))


def _scores(measured: Measurements) -> Values:
    stage, samples = measured.stages.decoder_output, SAMPLES.of(measured)
    rows: dict[str, Value | tuple[Value, Value | None]] = {}
    for way in PAPER_WAYS:
        before = samples.untrained[way][stage]
        untrained = None if isinstance(before, Unmeasured) else before.arch
        rows[WAY_LABELS[way]] = known(samples.intervals[way][stage]).arch, untrained
    return rows | {WAY_LABELS["long"]: known(SHAPES.of(measured).whole["long"][stage]).arch}
