"""The explorer's views of position, for one run. templates/curves.js draws them."""

import numpy as np

from experiments.analysis.errors import Unmeasured, known
from experiments.analysis.pca import curve_pca
from experiments.analysis.shape import Shape, shape
from experiments.measure.averaging import WAYS, Way
from experiments.measure.parts.averages import AVERAGES, Average, ByStage
from experiments.measure.parts.epochs import EPOCH_SHAPES, EPOCHS
from experiments.measure.parts.positions import POSITIONS, positional_components
from experiments.measure.parts.shapes import SHAPES, ShapeByStage
from experiments.measurements import Measurements
from figures.report.views import Values, columns, kind, view

KINDS = {
    "sample": "Random sentences",
    "padded": "Random, with padding",
    "long": "Long sentences",
    "zero": "Combiner, with S = 0",
    "raw": "Raw P",
}
_SUMMARY = "Three components hold {share:.0%} of the variance of positions {first} to {last}."
_SAMPLE = (
    "{averaged:,} sentences are averaged, and {reaching:,} reach the last position. "
    "Sampling noise is {noise:.1%} of the variance."
)


def curve_kinds(measured: Measurements) -> Values:
    kinds: Values = {way: kind(_final, measured, way) for way in WAYS}
    return kinds | {"zero": kind(_inputs, measured, False), "raw": kind(_inputs, measured, True)}


def epoch_views(measured: Measurements) -> list[Values]:
    epochs, shapes = EPOCHS.open(measured), EPOCH_SHAPES.open(measured)
    if isinstance(epochs, Unmeasured) or isinstance(shapes, Unmeasured):
        return []
    return [{"epoch": int(n), "views": _averages(epochs[n], shapes[n])} for n in sorted(epochs, key=int)]


def _final(measured: Measurements, way: Way) -> Values:
    return _averages(AVERAGES.of(measured)[way], SHAPES.of(measured).whole[way])


def _averages(averages: ByStage, shapes: ShapeByStage) -> Values:
    return {stage: view(_average, average, shapes[stage]) for stage, average in averages.items()}


def _average(average: Average | Unmeasured, tested: Shape | Unmeasured) -> Values:
    found = known(average)
    curve = _curve(curve_pca(found.curve[1:]).scores, 1, known(tested))
    sample = _SAMPLE.format(averaged=found.counts[0], reaching=found.real[-1], noise=found.noise_share)
    return curve | {"summary": f"{curve['summary']} {sample}"}


def _inputs(measured: Measurements, raw: bool) -> Values:
    found = POSITIONS.of(measured)
    sides = {"encoder": found.raw if raw else found.encoder, "decoder": found.raw if raw else found.decoder}
    return {f"{side}.combiner": view(_input, vectors) for side, vectors in sides.items()}


def _input(vectors: np.ndarray) -> Values:
    return _curve(positional_components(vectors).scores, 0, shape(vectors))


def _curve(scores: np.ndarray, first: int, tested: Shape) -> Values:
    return {
        "points": columns(scores),
        "first": first,
        "summary": _SUMMARY.format(share=tested.top_three, first=first, last=first + len(scores) - 1),
        "verdict": tested.verdict,
        "reason": tested.reason,
        "axis": tested.axis if tested.axis and any(tested.axis) else None,
    }
