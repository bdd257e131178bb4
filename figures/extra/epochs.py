"""The average sentence through training, which the paper doesn't show."""

import math
from typing import Any

import numpy as np
from matplotlib.figure import FigureBase
from matplotlib.ticker import MaxNLocator, PercentFormatter

from experiments.analysis.errors import Unmeasured, known
from experiments.claims.wording import spans
from experiments.measure.parts.epochs import EPOCH_SHAPES, EPOCHS, Epochs
from experiments.measure.stages import SIDES
from experiments.measurements import Measurements
from figures.panels import helix, verdicts
from figures.sheets import heading, or_reason, sentences, sheet, split, stage_name, stage_tick
from figures.style import COLOURS, MARKERS, Plate

_SHOWN = 5  # epochs whose curves are drawn, spread evenly on a log scale
_COLUMNS = 24  # the most epochs that fit in the helix test's table
_NOTE = (
    "Averages of the same {count:,} long sentences, so they are noisier than those of Figures 7 and 8. Epoch 0 is "
    f"before training. {verdicts.KEY} {helix.NOTE}"
)
_RECORDED = "Recorded: the weights of the earlier epochs were not at hand, so this was not measured afresh."
_SHARES = "After {stage}, the variance in three components goes from {first:.0%} to {last:.0%}."
_HELICES = "After {stage}, the helix test finds a helix in these long sentences at epochs {epochs}."
_NO_HELIX = "After {stage}, it finds a helix in these long sentences at no epoch."


def through_training(measured: Measurements) -> Plate:
    by_epoch, followed = EPOCHS.of(measured), (measured.stages.encoder_output, measured.stages.mid_decoder)
    epochs, recorded = list(by_epoch), _RECORDED if measured.parts[EPOCHS.name].recorded else ""
    note = sentences([_NOTE.format(count=known(by_epoch[epochs[-1]][followed[0]]).counts[0]), recorded])
    figure = sheet(measured, "The average sentence through training", 10.9, note, width=11.5)
    top, tested, *rows = split(figure, 4, height_ratios=[1, 0.7, 1.2, 1.2])

    shares = _top_three(top, measured, by_epoch)
    numbers: dict[str, Any] = {"epochs": list(map(int, epochs)), "recorded": bool(recorded), "top_three": shares}
    findings = [_SHARES.format(stage=stage_name(at), first=shares[at][0], last=shares[at][-1]) for at in followed]
    with or_reason(tested, findings, 90):
        found = numbers["helix_test"] = _tested(tested, measured)
        for stage in followed:
            helices = spans(int(epoch) for epoch, each in zip(epochs, found[stage], strict=True) if each == "helix")
            findings.append((_HELICES if helices else _NO_HELIX).format(stage=stage_name(stage), epochs=helices))
    numbers["curves"] = {stage: _curves(row, by_epoch, stage) for row, stage in zip(rows, followed, strict=True)}
    return Plate(figure, numbers, sentences([*findings, recorded]))


def _top_three(part: FigureBase, measured: Measurements, by_epoch: Epochs) -> dict[str, list[float]]:
    shares = {}
    for axes, side in zip(part.subplots(1, 2, sharey=True), SIDES, strict=True):
        for index, stage in enumerate(measured.stages.of(side)):
            averages = (at[stage] for at in by_epoch.values())
            shares[stage] = [np.nan if isinstance(each, Unmeasured) else each.top_three for each in averages]
            look: dict[str, Any] = {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}
            axes.plot(list(map(int, by_epoch)), shares[stage], label=stage_tick(stage), markersize=3.5, **look)
        axes.set(title=f"Variance in three components, {side}", xlabel="epoch", ylim=(0, 1.03))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="y")
    axes.legend(title="layer", loc="center left", bbox_to_anchor=(1, 0.5))
    return shares


def _tested(part: FigureBase, measured: Measurements) -> dict[str, list[str]]:
    shapes = EPOCH_SHAPES.of(measured)
    found: dict[str, list[str]] = {}
    for axes, side in zip(part.subplots(1, 2), SIDES, strict=True):
        rows = {stage: [at[stage] for at in shapes.values()] for stage in measured.stages.of(side)}
        step = math.ceil(len(shapes) / _COLUMNS)
        kept = slice((len(shapes) - 1) % step, None, step)  # so that the last epoch is one
        verdicts.table(axes, {stage_tick(at): row[kept] for at, row in rows.items()}, list(shapes)[kept], size=6.5)
        axes.set(title=f"The helix test, {side}", xlabel="epoch", ylabel="layer")
        found |= {stage: list(map(verdicts.verdict, row)) for stage, row in rows.items()}
    return found


def _curves(row: FigureBase, by_epoch: Epochs, stage: str) -> dict[str, Any]:
    epochs, numbers = list(by_epoch), {}
    spread = np.maximum(np.geomspace(1, len(epochs), _SHOWN).round().astype(int) - 1, range(_SHOWN))
    shown = epochs if len(epochs) <= _SHOWN else [epochs[index] for index in np.unique(spread)]
    heading(row, f"After {stage_name(stage)}, tilted by {helix.TILT}° from the side")
    for axes, epoch in zip(row.subplots(1, len(shown), squeeze=False)[0], shown, strict=True):
        with or_reason(axes, [], 24):
            average = known(by_epoch[epoch][stage])
            helix.tilted(axes, view := helix.seen(average.curve[1:]), size=9)
            axes.set(title=f"epoch {epoch} (noise {average.noise_share:.1%})", xlabel="", ylabel="")
            numbers[epoch] = helix.numbers(view)
    return numbers
