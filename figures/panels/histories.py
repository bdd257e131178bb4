"""Panels of the runs' histories: a loss at each epoch, and the paired difference between two methods."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator, StrMethodFormatter

from experiments.analysis.resampling import Estimate
from experiments.study.families import Family, Method, shared_seeds
from experiments.study.paired import Paired, paired_difference
from experiments.study.presets import PAPER_W, is_toy
from experiments.study.study import Study
from figures.sheets import amount, heading, legend_below, split
from figures.style import BLACK, BLUE, DASHES, GREEN, GREY, MARKERS, ORANGE, PURPLE, SKY, VERMILION, Plate, new_figure
from transformer.config import ModelConfig
from transformer.progress import counted

LOSSES = {"validation_loss": "Validation loss", "train_loss": "Training loss, with dropout"}
NOTE = (
    "Loss is cross-entropy for each real token, and lower is better. Faint marks are single seeds, and bold ones their "
    "mean. A difference pairs runs of the same seed; with three or more, a band is Student's 95% interval. The "
    "keys give the last epoch's numbers, with that interval for two seeds too."
)
Look = dict[str, Any]

_OWN_LOOKS = {  # by combiner and w
    ("add", 1): (BLACK, "o"),
    ("weighted", 1): (BLACK, "o"),
    ("weighted", PAPER_W): (ORANGE, "^"),
    ("linear-add", 1): (BLUE, "s"),
}
_OTHER_COLOURS = GREEN, PURPLE, VERMILION, SKY, GREY
_LINEAR = 0.1  # nats; a wide scale of differences is logarithmic beyond this
_WIDE_TICKS = np.array([0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10])


@dataclass(frozen=True)
class Difference:
    """One method minus another."""

    label: str
    method: Method
    control: Method
    look: Look

    def of(self, column: str) -> Paired:
        paired = paired_difference(self.method.curves(column), self.control.curves(column))
        assert paired
        return paired

    def last(self, column: str) -> str:
        paired = self.of(column)
        margin = 0 if paired.margin is None else paired.margin[-1]
        return f"{amount(Estimate(paired.mean[-1], margin), '+.3f')} ({counted(len(paired.seeds), 'seed')})"


def differences(family: Family, pairs: Iterable[tuple[Method | None, Method | None, Look]]) -> list[Difference]:
    """Of those pairs whose methods share a seed."""
    return [
        Difference(f"{name(family, method)} minus {name(family, control)}", method, control, look)
        for method, control, look in pairs
        if method and control and method is not control and shared_seeds([method, control])
    ]


def comparable(methods: Sequence[Method]) -> bool:
    return any(map(shared_seeds, combinations(methods, 2)))


def first_to_compare(study: Study, methods: Callable[[Family], list[Method]]) -> Family | None:
    """The largest family in which two of these methods share a seed; or else the largest that has any."""
    having = [family for family in study.families if methods(family)]
    return next((family for family in having if comparable(methods(family))), having[0] if having else None)


def name(family: Family, method: Method) -> str:
    return family.label(method).removeprefix("weighted, ")


def look(study: Study, method: Method) -> Look:
    """A method has one look in all of a study's figures."""
    key = _key(method.model)
    if key in _OWN_LOOKS:
        return {"color": _OWN_LOOKS[key][0], "marker": _OWN_LOOKS[key][1], "linestyle": "-"}
    others = {_key(run.config.model) for run in study.runs} - _OWN_LOOKS.keys()
    swept = key[0] == "weighted"  # the weights share a figure with the other combiners only if all are compared
    index = sorted(each for each in others if study.compares_all or (each[0] == "weighted") == swept).index(key)
    colour, marker = _OTHER_COLOURS[index % len(_OTHER_COLOURS)], MARKERS[3 + index % 4]
    return {"color": colour, "marker": marker, "linestyle": DASHES[1 + index % 3]}


def _key(model: ModelConfig) -> tuple[str, float]:
    return " ".join(filter(None, (model.combiner, model.other_positions))), model.w


def described(family: Family) -> str:
    text = family.description.replace("preset", "Preset", 1)
    return text if family.preset == "paper" else f"{text}: not the paper's size"


def seeds_averaged(methods: Sequence[Method]) -> str:
    """Those of `mean_finals`."""
    shared = shared_seeds(methods)
    return f"the {counted(len(shared), 'seed')} in common" if shared else "each method's own seeds"


def plate(
    title: str,
    note: str,
    shown: Sequence[tuple[Family, Sequence[Method], float]],
    draw: Callable[[FigureBase, Family], tuple[Mapping[str, Any], str]],
) -> Plate:
    """A part for each family, given with the methods that are drawn and its height in inches."""
    heights, toy = [height for _, _, height in shown], any(is_toy(family.preset) for family, _, _ in shown)
    figure, numbers, findings = new_figure(title, 0.9 + sum(heights), note=note, toy=toy), {}, []
    for part, (family, _, _) in zip(split(figure, len(shown), height_ratios=heights), shown, strict=True):
        heading(part, described(family))
        numbers[family.description], finding = draw(part, family)
        findings.append(f"{described(family)}. {finding}")
    runs = [run.name for _, methods, _ in shown for method in methods for run in method.runs.values()]
    return Plate(figure, numbers, " ".join(findings), runs)


def row_height(entries: int) -> float:
    """In inches, of a row of panels whose keys have this many entries."""
    return 2.75 + 0.17 * entries if entries else 0


def losses(axes: Axes, study: Study, family: Family, methods: Sequence[Method], column: str) -> dict[str, Any]:
    """Each method's curve. The mean is over the seeds that all share, so that the curves compare."""
    numbers, shared = {}, shared_seeds(methods)
    for method in methods:
        curves = method.curves(column)
        mean = np.mean([curves[seed] for seed in sorted(shared or curves)], axis=0)
        label = f"{name(family, method)}: {mean[-1]:.3f}"
        by_epoch(axes, np.array(list(curves.values())), mean, label=label, **look(study, method))
        numbers[family.label(method)] = {"seeds": curves, "mean": mean}
    axes.set_title(LOSSES[column])
    return numbers


def loss_row(part: FigureBase, study: Study, family: Family, methods: Sequence[Method]) -> dict[str, Any]:
    numbers = {}
    for axes, column in zip(part.subplots(1, 2), LOSSES, strict=True):
        numbers[column] = losses(axes, study, family, methods, column)
        legend_below(axes, title=f"Mean over {seeds_averaged(methods)}", alignment="left", title_fontsize=8)
    return numbers


def difference_row(part: FigureBase, found: Sequence[Difference]) -> dict[str, Any]:
    numbers = {}
    for axes, column in zip(part.subplots(1, 2), LOSSES, strict=True):
        numbers[column] = paired(axes, found, column)
        legend_below(axes)
    return numbers


def paired(axes: Axes, found: Sequence[Difference], column: str) -> dict[str, Paired]:
    numbers = {each.label: each.of(column) for each in found}
    for each, gap in zip(found, numbers.values(), strict=True):
        by_epoch(axes, gap.differences, gap.mean, label=f"{each.label}: {each.last(column)}", **each.look)
    axes.axhline(0, color=GREY, linewidth=1)
    axes.set_title(f"Difference in {LOSSES[column].lower()}")
    if widen(axes, "y", [gap.differences for gap in numbers.values()]):
        axes.set_ylabel(f"logarithmic beyond ±{_LINEAR}")
    axes.margins(y=0.08)
    for each, gap in zip(found, numbers.values(), strict=True):
        if gap.margin is not None and len(gap.seeds) > 2:  # that of two is 25 standard errors wide
            band = np.arange(1, len(gap.mean) + 1), gap.mean - gap.margin, gap.mean + gap.margin
            axes.fill_between(*band, color=each.look["color"], alpha=0.1, linewidth=0)
    return numbers


def widen(axes: Axes, along: str, values: Sequence[np.ndarray]) -> bool:
    """Make a scale of differences logarithmic away from zero, if a large one would flatten the rest."""
    if not any((np.abs(each) > 5 * _LINEAR).any() for each in values):
        return False
    axis, set_scale = (axes.xaxis, axes.set_xscale) if along == "x" else (axes.yaxis, axes.set_yscale)
    set_scale("symlog", linthresh=_LINEAR, linscale=0.6)
    axis.set_major_locator(FixedLocator([*-_WIDE_TICKS, 0, *_WIDE_TICKS]))
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_locator(NullLocator())
    return True


def by_epoch(axes: Axes, seeds: np.ndarray, mean: np.ndarray, first: int = 1, **style: Any) -> None:
    epochs = first + np.arange(len(mean))
    if len(seeds) > 1:
        axes.plot(epochs, seeds.T, color=style["color"], alpha=0.3, linewidth=0.7, marker=".", markersize=2)
    axes.plot(epochs, mean, markersize=3.5, **style)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axes.set_xlabel("epoch")
    axes.grid(True)


def last_differences(found: Sequence[Difference]) -> str:
    """A sentence, or nothing if there is no difference."""
    listed = "; ".join(f"{each.label} is {each.last('validation_loss')}" for each in found)
    return f"In the last epoch's validation loss, {listed}." if found else ""
