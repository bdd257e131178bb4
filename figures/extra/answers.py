"""The four answers in one picture, for the first screen of the README and of the report."""

import textwrap
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from experiments.analysis.errors import TooLittleData, known
from experiments.claims.answers import answers as worded
from experiments.measure.averaging import WAYS, Way
from experiments.measure.parts.averages import AVERAGES
from experiments.measure.parts.shapes import SHAPES
from experiments.measure.parts.words import WORDS
from experiments.measurements import Measurements
from experiments.study.presets import PAPER_W, is_toy
from experiments.study.study import Study
from figures.entry import Claims
from figures.panels import clusters, helix, histories, verdicts
from figures.panels.intervals import lead_of
from figures.sheets import language, or_reason, split
from figures.style import GREY, Plate, new_figure

_WAYS: dict[Way, str] = {"sample": "without padding", "padded": "with padding", "long": "long sentences"}
_CURVES = (
    "Three ways to average sentences, and the helix test's answer.\n"
    "Positions run from dark to light. Red is the best-fitting helix."
)
_SIZE = 9.5  # points, which is 13 pixels when the picture is 900 wide


def answers(study: Study, claims: Claims) -> Plate:
    if not claims:
        raise TooLittleData("The claims were not judged.")
    measured, found = lead_of(study), worded(list(claims.values()))
    figure = new_figure("", 6.9, 9, f"Curves and words: {measured.description}", toy=is_toy(measured.preset))
    panels = (
        lambda part: _curves(part, measured, measured.stages.encoder_output),
        lambda part: _curves(part, measured, measured.stages.mid_decoder),
        lambda part: _losses(part, study, claims),
        lambda part: _words(part, measured),
    )
    numbers = {}
    parts = split(figure, 2, 2, height_ratios=[0.8, 1], hspace=0.06, wspace=0.05)
    for part, answer, draw in zip(parts, found, panels, strict=True):
        said = f"{answer.answer} ({answer.by_seed})" if answer.by_seed else answer.answer
        part.suptitle(f"{answer.question}\n{said}", x=0.02, ha="left", size=10)
        with or_reason(part, []):
            numbers[answer.question] = draw(part)
    return Plate(figure, numbers, " ".join(f"{answer.question} {answer.answer}." for answer in found))


def _curves(part: FigureBase, measured: Measurements, stage: str) -> dict[str, Any]:
    averages, shapes = AVERAGES.of(measured), SHAPES.of(measured).whole
    numbers: dict[str, Any] = {}
    for axes, way in zip(part.subplots(1, len(WAYS)), WAYS, strict=True):
        axes.set_title(f"{_WAYS[way]}\n“{verdicts.verdict(shapes[way][stage])}”", loc="center", size=_SIZE)
        with or_reason(axes, [], 18):
            view = helix.seen(known(averages[way][stage]).curve[1:])
            helix.tilted(axes, replace(view, points=view.points[view.judged], judged=view.judged[view.judged]))
            axes.set_axis_off()
            numbers[way] = helix.numbers(view)
    part.supxlabel(_CURVES, x=0.02, ha="left", size=8.5, color=GREY)
    return numbers


def _losses(part: FigureBase, study: Study, claims: Claims) -> dict[str, Any]:
    """Of the runs that the answer rests on."""
    judged = (family for family in study.families if family.description == claims["2"].run)
    family = next(judged, None) or histories.first_to_compare(study, lambda each: each.compared) or study.lead_family
    papers = family.add, family.find("weighted", PAPER_W), family.find("linear-add")
    axes, methods = part.subplots(), [method for method in papers if method] or family.methods
    numbers = histories.losses(axes, study, family, methods, "validation_loss")
    axes.set_title(textwrap.fill(histories.described(family), 48), size=8.5, color=GREY)
    axes.set_ylabel("validation loss (lower is better)")
    axes.legend(fontsize=_SIZE, loc="upper right")
    _enlarge_the_end(axes, [(histories.look(study, each), numbers[family.label(each)]) for each in methods])
    return numbers


def _enlarge_the_end(axes: Axes, drawn: list[tuple[histories.Look, dict[str, Any]]]) -> None:
    """The second half of training, in an inset, if the first has flattened it so far that the inset hides nothing."""
    seeds = [np.array(list(each["seeds"].values())) for _, each in drawn]
    losses, half = np.concatenate(seeds), seeds[0].shape[1] // 2
    if half > 1 and losses[:, half - 1 :].max() - losses.min() < 0.15 * np.ptp(losses):
        inset = axes.inset_axes((0.48, 0.29, 0.49, 0.38))
        for (look, each), curves in zip(drawn, seeds, strict=True):
            histories.by_epoch(inset, curves[:, half:], each["mean"][half:], half + 1, **look)
        inset.set_xlabel("")
        inset.tick_params(labelsize=7)


def _words(part: FigureBase, measured: Measurements) -> dict[str, Any]:
    words = WORDS.of(measured).encoder
    found = known(words.stages[measured.stages.encoder_output])
    axes = part.subplots()
    clusters.by_class(axes, found.scores, words.classes, counts=False)
    title = f"{language(measured, 'encoder')} words after the encoder, by their gold class"
    axes.set_title(title, size=8.5, color=GREY)
    axes.set_axis_off()
    scale = 7 / clusters.marker_size(len(words.classes))
    part.legend(
        loc="outside lower center", ncols=3, markerscale=scale, fontsize=_SIZE, handletextpad=0, columnspacing=1
    )
    return clusters.numbers(found.scores, clusters.first_step(found, words.classes), words)
