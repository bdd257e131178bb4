"""Figures 6 to 8: the shape of position at the input, after the encoder and inside the decoder."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from experiments.analysis.errors import TooLittleData
from experiments.analysis.pca import curve_pca
from experiments.measure.parts.positions import positional_components
from experiments.measurements import Measurements
from figures.panels import curves as panels
from figures.sheets import checked, explain, language, mid_decoder, sheet, split, stage_name, stages
from figures.style import BLUE, GREY, Plate, styled

_WIDE = 11.5  # inches
_VIEWS = "Each 3-D view has the same camera, one scale on its three axes, and the curve's shadow on the floor."
_INPUTS = {
    "encoder": ("The encoder's combiner, with the semantic vector set to zero", "the combiner's positional vectors"),
    "raw": ("Raw P: the sines and cosines alone", "raw P"),
}
_WAYS = {
    "long": "Long sentences only: the same {count:,} at every position. Conclusions rest on this row.",
    "sample": "{count:,} random sentences, real tokens only: {last:,} of them reach the last position.",
    "padded": "The same {count:,} with their padded positions: the growing share of padding is itself a drift.",
}


@styled
def input_positions(measured: Measurements) -> Plate:
    """Figure 6."""
    positions = np.arange(len(measured["positions"]["raw"]))
    figure = sheet(measured, "Figure 6. PCA of the positional vectors at the input", 6.8, _VIEWS)
    numbers, findings = {}, []
    for row, (name, (title, what)) in zip(split(figure, 2), _INPUTS.items(), strict=True):
        row.suptitle(title, x=0.01, ha="left", size=9.5, weight="normal")
        try:
            found = positional_components(measured["positions"][name])
        except TooLittleData as error:
            explain(row.subplots(), str(error), 90)
            findings.append(str(error))
            continue
        panels.three_views(row, found, positions)
        numbers[name] = panels.numbers(found, positions)
        findings.append(f"In {what}, three components hold {found.top_three:.0%} of the variance.")
    return Plate(figure, numbers, f"The positions are 0 to {positions[-1]}. {' '.join(findings)}")


@styled
def first_helix(measured: Measurements) -> Plate:
    """Figure 7."""
    title = f"Figure 7. PCA of the average {language(measured, 'encoder')} sentence after the encoder"
    return _three_ways(measured, stages(measured, "encoder")[-1], title)


@styled
def second_helix(measured: Measurements) -> Plate:
    """Figure 8."""
    stage = mid_decoder(measured)
    title = f"Figure 8. PCA of the average {language(measured, 'decoder')} sentence after {stage_name(stage)}"
    plate = _three_ways(measured, stage, title)
    return replace(plate, finding=f"{plate.finding}")


@styled
def decoder_layers(measured: Measurements) -> Plate:
    """Figure 8's views of every decoder layer, a column each."""
    averages = {stage: checked(measured["averages"]["long"][stage]) for stage in stages(measured, "decoder")[1:]}
    counts = averages["decoder.1"]["counts"]
    positions = np.arange(1, len(counts))
    note = f"{counts[0]:,} long sentences, positions 1 to {positions[-1]}. {_VIEWS}"
    title = f"Figure 8, continued. The average {language(measured, 'decoder')} sentence after each decoder layer"
    figure = sheet(measured, title, 8.2, note, width=max(8.5, 2.9 * len(averages)))
    grid = figure.add_gridspec(3, len(averages), height_ratios=[1.35, 1.1, 0.8], wspace=0.08)
    numbers = {}
    for column, (stage, average) in enumerate(averages.items()):
        found = curve_pca(average["curve"][1:])
        panels.in_space(space := figure.add_subplot(grid[0, column], projection="3d"), found, positions)
        space.set_title(stage_name(stage) + " (Figure 8)" * (stage == mid_decoder(measured)))
        panels.in_plane(plane := figure.add_subplot(grid[1, column]), found, positions)
        panels.variance(figure.add_subplot(grid[2, column]), found, average["noise_share"])
        numbers[stage] = panels.numbers(found, positions) | {"noise_share": average["noise_share"]}
    panels.position_key(figure, plane, positions)
    shares = ", ".join(f"{values['top_three']:.0%} after {stage_name(stage)}" for stage, values in numbers.items())
    return Plate(figure, numbers, f"In long sentences, three components hold {shares}.")


def _three_ways(measured: Measurements, stage: str, title: str) -> Plate:
    figure = sheet(measured, title, 9.2, f"[START] never averages out, so position 0 is left out. {_VIEWS}", _WIDE)
    numbers: dict[str, Any] = {}
    for row, (way, heading) in zip(split(figure, 3), _WAYS.items(), strict=True):
        average = checked(measured["averages"][way][stage])
        counts, real = average["counts"], average["real"]
        found, positions = curve_pca(average["curve"][1:]), np.arange(1, len(counts))
        row.suptitle(heading.format(count=counts[0], last=counts[-1]), x=0.01, ha="left", size=9.5, weight="normal")
        grid = panels.three_views(row, found, positions, average["noise_share"], columns=4)
        _counts(row.add_subplot(grid[3]), positions, counts[1:], real[1:])
        numbers[way] = panels.numbers(found, positions)
        numbers[way] |= {"noise_share": average["noise_share"], "averaged": counts[1:], "real_tokens": real[1:]}
    long, sample, padded = numbers.values()
    finding = (
        f"In {long['averaged'][0]:,} long sentences, over positions 1 to {long['positions'][-1]}, three components "
        f"hold {long['top_three']:.0%} of the variance, and sampling noise is {long['noise_share']:.1%} of it. In the "
        f"random sample they hold {sample['top_three']:.0%} (noise {sample['noise_share']:.1%}), or "
        f"{padded['top_three']:.0%} with padding averaged in. Three dimensions alone don't make a helix: PCA turns "
        f"any smooth curve into waves."
    )
    return Plate(figure, numbers, finding)


def _counts(axes: Any, positions: np.ndarray, averaged: np.ndarray, real: np.ndarray) -> None:
    axes.fill_between(positions, real, color=BLUE, alpha=0.35, linewidth=0, label="real")
    if (averaged > real).any():
        axes.fill_between(positions, real, averaged, facecolor="none", edgecolor=GREY, hatch="///", label="padding")
        axes.legend(loc="upper right", borderaxespad=0, handlelength=1.2)
    axes.set(xlabel="position", ylabel="tokens averaged", ylim=(0, 1.35 * averaged.max()), xlim=(0, positions[-1] + 1))
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
