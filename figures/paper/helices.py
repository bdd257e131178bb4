"""Figures 7 and 8: the shape of position after the encoder and inside the decoder."""

from typing import Any

from experiments.analysis.errors import Unmeasured, attempt, known
from experiments.analysis.helix import null_example
from experiments.analysis.resampling import Estimate
from experiments.analysis.shape import Shape, shape
from experiments.claims.curves import WAY_LABELS
from experiments.measure.averaging import PAPER_WAYS, WAYS, Way
from experiments.measure.parts.averages import AVERAGES
from experiments.measure.parts.samples import SAMPLES
from experiments.measure.parts.shapes import SHAPES
from experiments.measurements import Measurements
from figures.panels import curves, helix
from figures.sheets import amount, heading, language, or_reason, sentences, sheet, split, stage_name
from figures.style import Plate

_WAYS: dict[Way, str] = {
    "sample": "The paper's sample without its padding: {count:,} random sentences, of which {last:,} reach the end.",
    "padded": "The same sentences with their padding, which is ever more of the average at later positions.",
    "long": "A control that needs no padding: the same {count:,} long sentences at every position.",
}
_RESULT = "Helix test: {result}. Three components hold {top_three} of the variance."
_UNTRAINED = "Before training: “{verdict}”, and {top_three:.0%}."
_NULL = (
    "A null curve: smooth and random, with the first row's variance and noise. It is the fifth most like a helix of "
    "99 such.\nHelix test: {result}."
)
_FINDING = "For {way}, the helix test says {result}, and three components hold {top_three} of the variance."
_NOTE = f"[START] never averages out, so position 0 is left out. {helix.NOTE}"


def first_helix(measured: Measurements) -> Plate:
    """Figure 7."""
    title = f"Figure 7. The average {language(measured, 'encoder')} sentence after the encoder"
    return _three_ways(measured, measured.stages.encoder_output, title)


def second_helix(measured: Measurements) -> Plate:
    """Figure 8."""
    stage = measured.stages.mid_decoder
    title = f"Figure 8. The average {language(measured, 'decoder')} sentence after {stage_name(stage)}"
    return _three_ways(measured, stage, title)


def decoder_layers(measured: Measurements) -> Plate:
    """Figure 8's views of the long sentences after every decoder layer, a column each."""
    averages, stages = AVERAGES.of(measured)["long"], measured.stages.of("decoder")[1:]
    title = f"Figure 8, continued. The average long {language(measured, 'decoder')} sentence after each decoder layer"
    note = f"Above, the view tilted by {helix.TILT}° from the side. Below, the view along the axis. {_NOTE}"
    figure, numbers = sheet(measured, title, 6.6, note, width=max(11.5, 2.9 * len(stages))), {}
    findings: list[str] = []
    for part, stage in zip(split(figure, 1, len(stages)), stages, strict=True):
        found = _shape(measured, "long", stage)
        heading(part, f"{stage_name(stage).capitalize()}\n{helix.result(found)}")
        with or_reason(part, findings, 32):
            view = helix.seen(known(averages[stage]).curve[1:])
            above, below = part.subplots(2)
            helix.tilted(above, view)
            helix.along_the_axis(below, view)
            numbers[stage] = helix.numbers(view) | {"shape": found}
            findings.append(f"After {stage_name(stage)}, the helix test says {helix.result(found)}.")
    if numbers:
        curves.corner_key(figure, len(view.points))
    return Plate(figure, numbers, sentences(["These are long sentences, which the paper doesn't use.", *findings]))


def _shape(measured: Measurements, way: Way, stage: str) -> Shape | Unmeasured:
    return attempt(lambda: known(SHAPES.of(measured).whole[way][stage]))


def _three_ways(measured: Measurements, stage: str, title: str) -> Plate:
    averages, figure = AVERAGES.of(measured), sheet(measured, title, 11.8, _NOTE, width=11.5)
    *rows, last = split(figure, len(WAYS) + 1)
    numbers: dict[str, Any] = {}
    findings: list[str] = []
    for row, way in zip(rows, WAYS, strict=True):
        with or_reason(row, findings, 90):
            average, found = known(averages[way][stage]), _shape(measured, way, stage)
            share, before = _interval_and_baseline(measured, way, stage)
            numbers[way] = helix.five_views(row, average.curve[1:], average.noise_share, findings)
            numbers[way] |= {"shape": found, "top_three": average.top_three, "interval": share, "untrained": before}
            numbers[way] |= {"averaged": average.counts[1:], "real_tokens": average.real[1:]}
            results = {"result": helix.result(found), "top_three": amount(share or average.top_three, ".0%")}
            what = _WAYS[way].format(count=average.counts[0], last=average.real[-1])
            heading(row, f"{what}\n{_RESULT.format(**results)} {_UNTRAINED.format(**vars(before)) if before else ''}")
            findings.append(_FINDING.format(way=WAY_LABELS[way], **results))
    with or_reason(last, findings, 90):
        helix.seen(curve := known(averages[WAYS[0]][stage]).curve[1:])  # says if there is no fit, and so no null
        null = null_example(curve)
        numbers["null"] = helix.five_views(last, null, None, findings) | {"shape": shape(null)}
        heading(last, _NULL.format(result=helix.result(numbers["null"]["shape"])))
    if numbers:
        curves.corner_key(figure, len(next(iter(numbers.values()))["positions"]))
    return Plate(figure, numbers, sentences(findings))


def _interval_and_baseline(measured: Measurements, way: Way, stage: str) -> tuple[Estimate | None, Shape | None]:
    """The variance in three components, and the shape before training. Only the paper's own sample has them."""
    if way not in PAPER_WAYS or isinstance(samples := SAMPLES.open(measured), Unmeasured):
        return None, None
    intervals, before = samples.intervals[way][stage], samples.untrained[way][stage]
    share = None if isinstance(intervals, Unmeasured) else intervals.top_three
    return share, None if isinstance(before, Unmeasured) else before
