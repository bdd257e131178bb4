"""Where the low rank and the curve appear: the long sentences' average at every stage."""

import numpy as np
from matplotlib.ticker import PercentFormatter

from experiments.claims.curves import ARCH, MAINLY
from experiments.measure.stages import SIDES
from experiments.measurements import Measurements
from figures.sheets import checked, sheet, stage_name, stage_tick, stages
from figures.style import BLUE, GREY, INK, PALE, VERMILION, Plate, styled

VERDICT_LOOKS = {"helix": (BLUE, "o"), "inconclusive": (PALE, "s"), "not a helix": (VERMILION, "X")}
_ROWS = (  # key, label, and the dashed line
    ("top_three", "variance in three\ncomponents", MAINLY),
    ("arch", "arch score", ARCH),
    ("turns", "turns of the\nbest helix", 1),
)


@styled
def by_layer(measured: Measurements) -> Plate:
    shapes = {stage: checked(shape) for stage, shape in checked(measured["geometry"])["stages"].items()}
    note = (
        "The average of the long sentences. Bars are 95% intervals from resampling them, and dashes are the claims' "
        "thresholds. Turns are those of the best fit, whether or not it is a helix."
    )
    figure = sheet(measured, "The shape of position at each layer", 7.6, note)
    grid = figure.subplots(len(_ROWS) + 1, 2, sharex="col", sharey="row")
    for column, side in zip(grid.T, SIDES, strict=True):
        names = stages(measured, side)
        places, bottom = np.arange(len(names)), np.zeros(len(names))
        for axes, (key, _, threshold) in zip(column, _ROWS, strict=False):
            found = [shapes[stage][key] or {"value": np.nan, "margin": np.nan} for stage in names]
            axes.errorbar(places, [e["value"] for e in found], [e["margin"] for e in found], marker="o", capsize=3)
            axes.axhline(threshold, color=GREY, linestyle="--", linewidth=0.8)
        for verdict, (colour, _) in VERDICT_LOOKS.items():
            shares = np.array([shapes[stage]["verdicts"][verdict] for stage in names])
            hatch = "//" * (verdict == "not a helix")
            column[-1].bar(places, shares, 0.6, bottom, color=colour, edgecolor=INK, lw=0.5, hatch=hatch, label=verdict)
            bottom += shares
        column[0].set_title(side.capitalize())
        column[-1].set_xticks(places, [f"{stage_tick(stage)}\n{shapes[stage]['verdict']}" for stage in names])
        column[-1].set_xlabel("layer, and the helix test's verdict on the whole sample")
    for axes, label in zip(grid[:, 0], [*(row[1] for row in _ROWS), "verdicts of\nthe resamples"], strict=True):
        axes.set_ylabel(label)
        axes.set_ylim(0, 1.1 * axes.get_ylim()[1] if "turns" in label else 1.05)
    for axes in grid[[0, -1], 0]:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    grid[-1, 1].legend(loc="center left", bbox_to_anchor=(1, 0.5))

    low_rank = ", ".join(stage_name(s) for s, shape in shapes.items() if shape["top_three"]["value"] > MAINLY)
    helices = ", ".join(stage_name(stage) for stage, shape in shapes.items() if shape["verdict"] == "helix")
    finding = (
        f"Three components hold over {MAINLY:.0%} of the variance at {low_rank or 'no stage'}. "
        f"The helix test finds a helix at {helices or 'no stage'}."
    )
    return Plate(figure, shapes, finding)
