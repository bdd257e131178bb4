"""Figure 5: what the way of combining position with meaning does to the loss."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.ticker import MaxNLocator, NullLocator
from matplotlib.transforms import offset_copy

from experiments.study.families import Family, Method, families, mean_finals, shared_seeds
from figures.sheets import explain, split
from figures.style import BLUE, COLOURS, DASHES, GREY, MARKERS, VERMILION, Plate, new_figure, styled
from transformer.training.run import Run

_LOSSES = {"validation_loss": "Validation loss", "train_loss": "Training loss, with dropout"}
_PAIRED = "Validation loss minus add's, seed by seed"
_NOTE = (
    "Loss is cross-entropy for each real token. Faint marks are single seeds, and bold ones their mean. "
    "A difference is over all the seeds that it shares with add. Its interval is Student's 95%, and one seed has none."
)


@styled
def loss_by_weight(runs: Sequence[Run]) -> Plate:
    swept = [family for family in families(runs) if family.sweep]
    plate = _plate("Figure 5a. Loss against the semantic weight w", swept, _sweep, 5.6, "sweep-w")
    return replace(plate, runs=_names(method for family in swept for method in family.sweep))


@styled
def loss_by_epoch(runs: Sequence[Run]) -> Plate:
    compared = [family for family in families(runs) if family.compared]
    labels = list(dict.fromkeys(family.label(method) for family in compared for method in family.compared))
    draw = partial(_comparison, labels=labels)
    plate = _plate("Figure 5b. Ways to combine position with meaning", compared, draw, 3.5, "compare")
    return replace(plate, runs=_names(method for family in compared for method in family.compared))


def _names(methods: Iterable[Method]) -> list[str]:
    return [run.name for method in methods for run in method.runs.values()]


def _plate(
    title: str, shown: list[Family], draw: Callable[[SubFigure, Family], tuple[Any, str]], height: float, target: str
) -> Plate:
    toy = any(family.preset == "toy" for family in shown)
    figure = new_figure(title, 0.9 + (height * len(shown) or 1.5), note=_NOTE if shown else "", toy=toy)
    if not shown:
        why = f"There is no finished run for this figure. `make {target}` trains them."
        explain(figure.subplots(), why, 90)
        return Plate(figure, {"problem": why}, why)
    numbers, findings = {}, []
    for part, family in zip(split(figure, len(shown)), shown, strict=True):
        caveat = "" if family.preset == "paper" else ": not the paper's size"
        part.suptitle(f"{family.description.replace('preset', 'Preset', 1)}{caveat}", x=0.01, ha="left", fontsize=10)
        numbers[family.description], finding = draw(part, family)
        findings.append(f"With {family.description}: {finding}")
    return Plate(figure, numbers, " ".join(findings))


def _sweep(part: SubFigure, family: Family) -> tuple[dict[str, Any], str]:
    (validation, training), (paired, ratio) = part.subplots(2, 2)
    weights = [method.model.w for method in family.sweep]
    columns = (*_LOSSES, "encoder_ratio", "decoder_ratio")
    numbers: dict[str, Any] = {"w": weights} | {name: [m.finals(name) for m in family.sweep] for name in columns}
    means = numbers["means"] = {column: mean_finals(family.sweep, column) for column in columns}
    for axes, (column, title) in zip((validation, training), _LOSSES.items(), strict=True):
        label = f"mean over {_common(family.sweep)}"
        _seeds_and_mean(axes, weights, numbers[column], means[column], color=BLUE, marker="o", label=label)
        axes.set_title(f"{title}, at the last epoch")
    validation.legend()

    numbers["difference_from_add"] = []
    for method in family.sweep:
        if difference := family.against_add(method):
            w, mean = method.model.w, difference.mean[-1]
            margin = None if difference.margin is None else difference.margin[-1]
            _seed_marks(paired, w, difference.differences[:, -1], BLUE, "o")
            paired.errorbar(w, mean, margin, color=BLUE, marker="o", capsize=3)
            numbers["difference_from_add"].append({"w": w, "seeds": difference.seeds, "mean": mean, "margin": margin})
    _finish_paired(paired, bool(numbers["difference_from_add"]))

    for side, colour, marker in (("encoder", BLUE, "o"), ("decoder", VERMILION, "s")):
        column, label = f"{side}_ratio", f"{side}, trained"
        _seeds_and_mean(ratio, weights, numbers[column], means[column], color=colour, marker=marker, label=label)
    starts = [np.mean([list(run.initial_ratios.values()) for run in method.runs.values()]) for method in family.sweep]
    numbers["ratio_before_training"] = starts
    ratio.plot(weights, starts, color=GREY, linestyle="--", marker="x", label="both, before training")
    ratio.set(title="Meaning against position: the centred |wS| / |P|", ylim=(0, None))
    ratio.legend()
    for axes in (validation, training, paired, ratio):
        _weight_axis(axes, weights)
    return numbers, _ranking(family, family.sweep)


def _seeds_and_mean(
    axes: Axes, weights: list[float], finals: list[dict[int, float]], means: list[float], **style: Any
) -> None:
    for w, by_seed in zip(weights, finals, strict=True):
        _seed_marks(axes, w, list(by_seed.values()), style["color"], style["marker"])
    axes.plot(weights, means, **style)


def _seed_marks(axes: Axes, w: float, values: Sequence[float] | np.ndarray, colour: str, marker: str) -> None:
    """In a row to the right of w, where the mean's mark can't hide them."""
    step = min(4, 12 / len(values))  # points
    for place, value in enumerate(values):
        (mark,) = axes.plot(w, value, marker, color=colour, alpha=0.45, ms=3, clip_on=False)
        mark.set_transform(offset_copy(axes.transData, axes.get_figure(root=True), 7 + place * step, units="points"))


def _weight_axis(axes: Axes, weights: list[float]) -> None:
    if min(weights) > 0:
        axes.set_xscale("log")
        axes.set_xlim(min(weights) / 1.3, max(weights) * 1.3)
    else:
        axes.set_xscale("symlog", linthresh=min((w for w in weights if w), default=1))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xticks(weights, [f"{w:g}" for w in weights])
    axes.set_xlabel("w (1 is direct addition)")
    axes.grid(True)


def _comparison(part: SubFigure, family: Family, labels: list[str]) -> tuple[dict[str, Any], str]:
    """A method's place in `labels` gives its look, so that it has the same in every family."""
    *losses, paired = part.subplots(1, 3)
    numbers: dict[str, Any] = {}
    for method in family.compared:
        index = labels.index(family.label(method))
        colour = COLOURS[index % len(COLOURS)]
        style = {"color": colour, "marker": MARKERS[index % len(MARKERS)], "linestyle": DASHES[index % len(DASHES)]}
        label = f"{family.label(method)} ({_seeds(len(method.runs))})"
        entry = numbers[family.label(method)] = {column: method.curves(column) for column in _LOSSES}
        for axes, column in zip(losses, _LOSSES, strict=True):
            _curves(axes, np.array(list(entry[column].values())), label=label, **style)
        if difference := family.against_add(method):
            epochs = _curves(paired, difference.differences, **style)
            if difference.margin is not None:
                low, high = difference.mean - difference.margin, difference.mean + difference.margin
                paired.fill_between(epochs, low, high, color=colour, alpha=0.12, linewidth=0)
            entry["difference_from_add"] = vars(difference)
    for axes, title in zip(losses, _LOSSES.values(), strict=True):
        axes.set_title(title)
    losses[0].legend()
    _finish_paired(paired, any("difference_from_add" in entry for entry in numbers.values()))
    for axes in (*losses, paired):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.set_xlabel("epoch")
        axes.grid(True)
    return numbers, _ranking(family, family.compared)


def _curves(axes: Axes, by_seed: np.ndarray, **style: Any) -> np.ndarray:
    epochs = np.arange(1, by_seed.shape[1] + 1)
    axes.plot(epochs, by_seed.T, color=style["color"], alpha=0.3, linewidth=0.7, marker=".", markersize=2)
    axes.plot(epochs, by_seed.mean(axis=0), markersize=4, **style)
    return epochs


def _finish_paired(axes: Axes, drawn: bool) -> None:
    axes.set_title(_PAIRED)
    if drawn:
        axes.axhline(0, color=GREY, linewidth=1)
    else:
        explain(axes, "This needs add and another method, trained with the same seed.")


def _seeds(count: int) -> str:
    return f"{count} seed{'s' * (count != 1)}"


def _common(methods: list[Method]) -> str:
    """The seeds that `mean_finals` averages."""
    return f"the {_seeds(len(shared))} in common" if (shared := shared_seeds(methods)) else "each method's own seeds"


def _ranking(family: Family, methods: list[Method]) -> str:
    ranked = sorted(zip(mean_finals(methods, "validation_loss"), methods, strict=True), key=lambda pair: pair[0])
    means = ", ".join(f"{mean:.3f} for {family.label(method)}" for mean, method in ranked)
    paired = []
    for _, method in ranked:
        if difference := family.against_add(method):
            margin = "" if difference.margin is None else f" ± {difference.margin[-1]:.3f}"
            seeds = _seeds(len(difference.seeds))
            paired.append(f"{difference.mean[-1]:+.3f}{margin} for {family.label(method)} ({seeds})")
    against = f" Against add, on all the seeds that each shares with it: {', '.join(paired)}." * bool(paired)
    return f"over {_common(methods)}, the final validation loss is {means}.{against}"
