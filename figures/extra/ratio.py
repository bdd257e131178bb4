"""Claim 3: the size of meaning against that of position, at the model's input."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from experiments.analysis.errors import TooLittleData
from experiments.measure.stages import SIDES
from experiments.study.families import Family, Method
from experiments.study.presets import PAPER_W
from experiments.study.study import Study
from figures.entry import Claims
from figures.panels import histories
from figures.sheets import legend_below
from figures.style import INK, Plate

_NOTE = (
    "The ratio is the spread of the tokens' vectors over that of the positions', as the combiner mixes them. Below the "
    "dashes, position outweighs meaning. Epoch 0 is before training. Faint lines are single seeds, and the keys give "
    "their mean at the last epoch."
)
_FINDING = "With {method}, the ratio ends at {encoder:.2f} in the encoder and {decoder:.2f} in the decoder."


def ratio(study: Study, _: Claims) -> Plate:
    def draw(part: FigureBase, family: Family) -> tuple[dict[str, Any], str]:
        row = zip(part.subplots(1, 2, sharey=True), SIDES, strict=True)
        numbers = {side: _side(axes, study, family, side) for axes, side in row}
        findings = (
            _FINDING.format(method=name, **{side: numbers[side][name]["mean"][-1] for side in SIDES})
            for name in (histories.name(family, method) for method in _methods(family))
        )
        return numbers, " ".join(findings)

    family = next((each for each in study.families if each.find("weighted", PAPER_W)), study.lead_family)
    shown = [(family, _methods(family), histories.row_height(len(_methods(family)) + 4))]
    return histories.plate("Does position outweigh meaning? (claim 3)", _NOTE, shown, draw)


def _methods(family: Family) -> list[Method]:
    methods = family.compared or family.methods
    if found := [m for m in methods if all(None not in run.initial_ratios.values() for run in m.runs.values())]:
        return found
    raise TooLittleData("A combiner that ignores position has no ratio of meaning to position.")


def _side(axes: Axes, study: Study, family: Family, side: str) -> dict[str, Any]:
    numbers, column = {}, f"{side}_ratio"
    for method in _methods(family):
        starts = {seed: run.initial_ratios.get(column, np.nan) for seed, run in method.runs.items()}
        seeds = np.array([np.r_[starts[seed], curve] for seed, curve in method.curves(column).items()])
        name, mean = histories.name(family, method), seeds.mean(axis=0)
        histories.by_epoch(axes, seeds, mean, 0, label=f"{name}: {mean[-1]:.2f}", **histories.look(study, method))
        numbers[name] = {"seeds": seeds, "mean": mean}
    axes.axhline(1, color=INK, linestyle="--", linewidth=0.9)
    axes.update_datalim([(0, 0)])
    axes.set_title(f"Meaning over position in the {side}")
    legend_below(axes)
    return numbers
