"""The rules of the claims about the shape of position: 4 to 7, and 17. docs/claims.md has the reasons."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from experiments.analysis.errors import Unmeasured, known
from experiments.analysis.geometry import arch_score
from experiments.analysis.shape import Shape
from experiments.claims.verdicts import Check, Finding, Number, Reading, Verdict, above, agreed, below, number
from experiments.measure.averaging import PAPER_WAYS, WAYS, Way
from experiments.measure.parts.averages import AVERAGES
from experiments.measure.parts.epochs import EPOCH_SHAPES
from experiments.measure.parts.positions import POSITIONS, positional_components
from experiments.measure.parts.samples import SAMPLES
from experiments.measure.parts.shapes import SHAPES
from experiments.measurements import Measurements

ARCH = 0.7  # the least arch score; two thirds of a circle has about this
MAINLY = 0.5  # of the variance in three components; below it, the decay is slow
NEARLY_ALL = 0.8
WAY_LABELS: dict[Way, str] = {
    "sample": "random sentences, real tokens",
    "padded": "random sentences, with padding",
    "long": "long sentences",
}
_TOP_THREE, _ARCH_SCORE = "variance in three components", "arch score"
_HELIX_VERDICTS: dict[str, Verdict] = {
    "helix": "supported",
    "not a helix": "not supported",
    "inconclusive": "inconclusive",
}


def input_arch(measured: Measurements) -> Finding:
    """4a. The combiner's positional vectors lie on an arch."""
    return _input(measured, lambda p: above(_ARCH_SCORE, arch_score(positional_components(p).scores[:, :2]), ARCH))


def slow_decay(measured: Measurements) -> Finding:
    """4b. Most of their variance lies outside the first three components."""
    return _input(measured, lambda p: below(_TOP_THREE, positional_components(p).top_three, MAINLY, ".0%"))


def three_dimensions(measured: Measurements) -> Finding:
    """5. After the encoder, most of the average sentence's variance lies in three components."""
    stage, intervals = measured.stages.encoder_output, SAMPLES.of(measured).intervals
    shares = {way: known(intervals[way][stage]).top_three for way in PAPER_WAYS}
    checks = {way: above(_TOP_THREE, share, MAINLY, ".0%") for way, share in shares.items()}
    found = _average(measured, stage, lambda shape: above(_TOP_THREE, shape.top_three, MAINLY, ".0%"), checks)
    stricter = [
        Reading(f"{WAY_LABELS[way]}, a stricter bar", [above(_TOP_THREE, share, NEARLY_ALL, ".0%")], decides=False)
        for way, share in shares.items()
    ]
    return replace(found, readings=[*found.readings, *stricter])


def first_helix(measured: Measurements) -> Finding:
    """6. The helix test finds one after the encoder."""
    return _helix(measured, measured.stages.encoder_output)


def second_helix(measured: Measurements) -> Finding:
    """7. The helix test finds one in mid-decoder."""
    return _helix(measured, measured.stages.mid_decoder)


def decoder_arch(measured: Measurements) -> Finding:
    """17. At the decoder's output, the average sentence lies on an arch."""
    stage, intervals = measured.stages.decoder_output, SAMPLES.of(measured).intervals
    checks = {way: above(_ARCH_SCORE, known(intervals[way][stage]).arch, ARCH) for way in PAPER_WAYS}
    return _average(measured, stage, lambda shape: above(_ARCH_SCORE, shape.arch, ARCH), checks)


def _input(measured: Measurements, check: Callable[[np.ndarray], Check]) -> Finding:
    found = POSITIONS.of(measured)
    vectors, count = found.encoder, len(found.encoder)
    windows = vectors[1:], vectors[3:], vectors[: 7 * count // 8], vectors[: 3 * count // 4]
    return Finding(
        [Reading("the combiner's vectors", [check(vectors)]), Reading("raw P", [check(found.raw)], decides=False)],
        {"windows": [check(window).verdict for window in windows]},
        baseline="not measured" if found.untrained is None else check(found.untrained).verdict,
        interval_from="none, since the vectors are exact",
    )


def is_helix(shape: Shape) -> Check:
    return Check(Number("turns", shape.turns), _HELIX_VERDICTS[shape.verdict], answer=shape.verdict, wanted="helix")


def _helix(measured: Measurements, stage: str) -> Finding:
    found, controls = _average(measured, stage, is_helix, {}), []
    for way in WAYS:
        if isinstance(shape := SHAPES.of(measured).whole[way][stage], Shape) and shape.period_change is not None:
            controls.append(Number(f"period in positions ({WAY_LABELS[way]})", shape.period, style=".0f"))
            controls.append(
                Number("how much longer it is in the curve's slower half", shape.period_change, style=".0%")
            )
    return replace(found, controls=[*controls, *found.controls], interval_from="none")


def _average(
    measured: Measurements, stage: str, check: Callable[[Shape], Check], with_intervals: Mapping[Way, Check]
) -> Finding:
    """A statement about the average sentence at one stage. `with_intervals` has the checks that can say more."""
    shapes, samples, epochs = SHAPES.of(measured), SAMPLES.of(measured), EPOCH_SHAPES.open(measured)

    def cell(shape: Shape | Unmeasured) -> Verdict:
        return "not measured" if isinstance(shape, Unmeasured) else check(shape).verdict

    readings = [
        Reading(WAY_LABELS[way], [with_intervals.get(way) or check(known(shapes.whole[way][stage]))], way in PAPER_WAYS)
        for way in WAYS
    ]
    grid = {
        "samples": [cell(other[stage]) for other in (*samples.others.values(), shapes.whole["long"])],
        "windows": [cell(shape) for way in PAPER_WAYS for shape in shapes.windows[way][stage].values()],
    }
    followed = {} if isinstance(epochs, Unmeasured) else {int(epoch): cell(at[stage]) for epoch, at in epochs.items()}
    untrained = [samples.untrained[way][stage] for way in PAPER_WAYS]
    baseline = agreed(Reading("", [check(shape)]) for shape in untrained if isinstance(shape, Shape))
    noise = known(AVERAGES.of(measured)["sample"][stage]).noise_share
    controls = [number(f"variance that is sampling noise ({WAY_LABELS['sample']})", noise, ".0%")]
    return Finding(readings, grid, {WAY_LABELS["long"]: followed} if followed else {}, baseline, controls)
