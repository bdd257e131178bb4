"""Whether the cheap preset ranks the combiners as the paper's size does."""

from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from experiments.analysis.errors import TooLittleData
from experiments.study.families import Family, shared_seeds
from experiments.study.study import Study
from figures.entry import Claims
from figures.panels import histories
from figures.panels.histories import LOSSES, Difference
from figures.style import BLUE, GREY, ORANGE, SKY, Plate, new_figure
from transformer.progress import counted

_NOTE = (
    "Each mark is a paired difference in loss, and left of zero the first method is the better. Bars are Student's 95% "
    "intervals, and one seed has none. Past ±0.1 a wide scale is logarithmic.\nRuns: {small}; and {paper}."
)
_FINDING = "The two presets agree on the sign of {agreeing} of {count} in the last validation loss. {each}"
_EACH = "For {label}, small gives {small}, and paper {paper}."
_NO_RUNS = "It needs the same two methods, on shared seeds, with both the presets small and paper."


def small_against_paper(study: Study, _: Claims) -> Plate:
    smalls, papers = ([each for each in study.families if each.preset == name] for name in ("small", "paper"))
    for paper, small in product(papers, smalls):
        if pairs := _pairs(small, paper):
            return _plate(small, paper, pairs)
    raise TooLittleData(_NO_RUNS)


def _pairs(small: Family, paper: Family) -> list[tuple[Difference, Difference]]:
    """Each method that both have, minus the first of them, which is add if both have that."""
    shared = [(found, each) for each in paper.methods if (found := small.find(each.model.combiner, each.model.w))]
    sides = (
        {
            gap.label: gap
            for gap in histories.differences(family, ((both[side], shared[0][side], {}) for both in shared))
        }
        for side, family in enumerate((small, paper))
    )
    cheap, real = sides
    return [(cheap[label], gap) for label, gap in real.items() if label in cheap]


def _plate(small: Family, paper: Family, pairs: list[tuple[Difference, Difference]]) -> Plate:
    note = _NOTE.format(small=small.description, paper=paper.description)
    figure = new_figure("Does the small preset predict the paper's size?", 2.3 + 0.6 * len(pairs), note=note)
    row = figure.subplots(1, 2, sharey=True)
    numbers = {column: _panel(axes, pairs, column) for axes, column in zip(row, LOSSES, strict=True)}
    row[0].set_yticks(range(len(pairs)), [real.label for _, real in pairs])
    row[0].set_ylim(len(pairs) - 0.5, -0.5)
    row[1].legend(loc="center left", bbox_to_anchor=(1, 0.5))

    column = "validation_loss"
    agreeing = sum(np.sign(cheap.of(column).mean[-1]) == np.sign(real.of(column).mean[-1]) for cheap, real in pairs)
    each = (_EACH.format(label=real.label, small=cheap.last(column), paper=real.last(column)) for cheap, real in pairs)
    finding = _FINDING.format(agreeing=agreeing, count=counted(len(pairs), "difference"), each=" ".join(each))
    compared = ((gap.control, gap.method) for pair in pairs for gap in pair)
    runs = (each.runs[seed] for both in compared for each in both for seed in sorted(shared_seeds(both)))
    return Plate(figure, numbers, finding, list(dict.fromkeys(run.name for run in runs)))


def _panel(axes: Axes, pairs: list[tuple[Difference, Difference]], column: str) -> dict[str, Any]:
    """The paper's size is also shown where the small one stops, to tell the effect of size from that of training."""
    small, paper = ([pair[side].of(column) for pair in pairs] for side in (0, 1))
    short, long = len(small[0].mean), len(paper[0].mean)
    series = [("small", small, short, ORANGE, "s"), ("paper", paper, long, BLUE, "o")]
    if short < long:
        series.insert(1, ("paper", paper, short, SKY, "^"))
    numbers: dict[str, Any] = {}
    for offset, (preset, gaps, epoch, colour, marker) in zip(np.linspace(-0.2, 0.2, len(series)), series, strict=True):
        means = np.array([gap.mean[epoch - 1] for gap in gaps])
        margins = [np.nan if gap.margin is None else gap.margin[epoch - 1] for gap in gaps]
        label = f"{preset}, epoch {epoch}"
        axes.errorbar(means, np.arange(len(gaps)) + offset, xerr=margins, fmt=marker, color=colour, label=label)
        numbers[label] = {"differences": [real.label for _, real in pairs], "mean": means, "margin": margins}
    axes.axvline(0, color=GREY, linewidth=1)
    if histories.widen(axes, "x", [each["mean"] for each in numbers.values()]):
        axes.tick_params(axis="x", labelrotation=90)
    for row in range(0, len(pairs), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="0.96", linewidth=0, zorder=0)
    axes.set_title(f"Difference in {LOSSES[column].lower()}")
    axes.grid(axis="x")
    return numbers
