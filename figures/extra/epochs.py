"""The average sentence through training, which the paper doesn't show."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

from experiments.analysis.helix import helix_test
from experiments.analysis.pca import curve_pca
from experiments.measure.stages import SIDES
from experiments.measurements import Measurements
from figures.extra.geometry import VERDICT_LOOKS
from figures.panels import curves as panels
from figures.sheets import checked, mid_decoder, sheet, split, stage_name, stage_tick, stages
from figures.style import COLOURS, INK, MARKERS, Plate, styled

_SHOWN = 5  # epochs whose curves are drawn, spread evenly on a log scale


@styled
def through_training(measured: Measurements) -> Plate:
    by_epoch = {int(epoch): values for epoch, values in measured["epochs"].items()}
    epochs = sorted(by_epoch)
    spread = np.geomspace(1, len(epochs), _SHOWN).round().astype(int) - 1
    shown = (
        epochs if len(epochs) <= _SHOWN else [epochs[index] for index in np.unique(np.maximum(spread, range(_SHOWN)))]
    )
    followed = (stages(measured, "encoder")[-1], mid_decoder(measured))
    count = checked(by_epoch[epochs[0]][followed[0]])["counts"][0]
    recorded = "Recorded: the weights of the earlier epochs were not at hand, so this was not measured afresh."
    recorded *= measured.parts["epochs"].recorded
    note = f"Averages of {count:,} long sentences, with the sampling noise's share. Epoch 0 is before training."
    figure = sheet(measured, "The average sentence through training", 10.2, f"{note} {recorded}", width=11.5)
    top, tested, *rows = split(figure, 4, height_ratios=[1.1, 0.75, 1, 1])

    numbers: dict[str, Any] = {"epochs": epochs, "recorded": bool(recorded), "top_three": {}, "curves": {}}
    for axes, side in zip(top.subplots(1, 2, sharey=True), SIDES, strict=True):
        for index, stage in enumerate(stages(measured, side)):
            shares = numbers["top_three"][stage] = [checked(by_epoch[epoch][stage])["top_three"] for epoch in epochs]
            look: dict[str, Any] = {
                "color": COLOURS[index % len(COLOURS)],
                "marker": MARKERS[index % len(MARKERS)],
                "markersize": 3.5,
            }
            axes.plot(epochs, shares, label=stage_tick(stage), **look)
        axes.set(title=f"Variance in three components, {side}", xlabel="epoch", ylim=(0, 1.03))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="y")
    axes.legend(title="layer", loc="center left", bbox_to_anchor=(1, 0.5))

    numbers["helix_test"] = {}
    for axes, side in zip(tested.subplots(1, 2, sharey=True), SIDES, strict=True):
        curves = {stage: [by_epoch[epoch][stage]["curve"][1:] for epoch in epochs] for stage in stages(measured, side)}
        verdicts = {stage: [helix_test(curve).verdict for curve in row] for stage, row in curves.items()}
        _verdicts(axes, verdicts, epochs)
        axes.set_title(f"The helix test, {side}")
        numbers["helix_test"] |= verdicts
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))

    for row, stage in zip(rows, followed, strict=True):
        row.suptitle(f"After {stage_name(stage)}", x=0.01, ha="left", size=9.5, weight="normal")
        numbers["curves"][stage] = {}
        for axes, epoch in zip(row.subplots(1, len(shown), squeeze=False)[0], shown, strict=True):
            found = curve_pca(by_epoch[epoch][stage]["curve"][1:])
            positions = np.arange(1, len(found.scores) + 1)
            panels.in_plane(axes, found, positions)
            axes.set_title(f"epoch {epoch} (noise {by_epoch[epoch][stage]['noise_share']:.1%})")
            numbers["curves"][stage][str(epoch)] = panels.numbers(found, positions)
        panels.position_key(row, axes, positions)

    changes = " and ".join(
        f"from {numbers['top_three'][stage][0]:.0%} to {numbers['top_three'][stage][-1]:.0%} after {stage_name(stage)}"
        for stage in followed
    )
    finding = f"Between epochs {epochs[0]} and {epochs[-1]}, the variance in three components goes {changes}."
    helices = ", ".join(
        f"{stage_name(stage)} ({_helix_epochs(row, epochs)})"
        for stage, row in numbers["helix_test"].items()
        if "helix" in row
    )
    finding += f" On these {count:,} sentences, the helix test finds a helix at {helices or 'no stage, in any epoch'}."
    return Plate(figure, numbers, f"{finding} {recorded}".strip())


def _helix_epochs(verdicts: Sequence[str], epochs: Sequence[int]) -> str:
    """Every span of epochs with a helix, since training can undo one: "epochs 5 to 15, 18"."""
    spans = [
        [epoch for _, epoch in span]
        for verdict, span in groupby(zip(verdicts, epochs, strict=True), key=itemgetter(0))
        if verdict == "helix"
    ]
    listed = ", ".join(f"{span[0]} to {span[-1]}" if len(span) > 1 else str(span[0]) for span in spans)
    return f"{'epochs' if verdicts.count('helix') > 1 else 'epoch'} {listed}"


def _verdicts(axes: Any, verdicts: Mapping[str, Sequence[str]], epochs: list[int]) -> None:
    table = np.array(list(verdicts.values()))  # (stages, epochs)
    for verdict, (colour, marker) in VERDICT_LOOKS.items():
        rows, columns = np.nonzero(table == verdict)
        axes.scatter(np.array(epochs)[columns], rows, 45, colour, marker=marker, edgecolors=INK, lw=0.5, label=verdict)
    axes.set_yticks(range(len(table)), map(stage_tick, verdicts))
    axes.set(xlabel="epoch", ylabel="layer", ylim=(-0.6, len(table) - 0.4))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
