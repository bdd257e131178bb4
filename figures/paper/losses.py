"""Figure 5: what the way of combining position with meaning does to the loss."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from experiments.analysis.errors import TooLittleData
from experiments.claims import Claim
from experiments.study.families import Family, Method, mean_finals
from experiments.study.presets import PAPER_W
from experiments.study.study import Study
from figures.entry import Claims
from figures.panels import histories, weights
from figures.panels.histories import LOSSES, Difference, look, row_height
from figures.sheets import sentences, split
from figures.style import BLUE, GREY, Plate

_OFF_SCALE = 4  # times the usual distance from the lowest loss
_NO_RUNS = "There is no finished run for this figure. `make {target}` trains them."
_NO_PAIR = "No two of these were trained with the same seed, so there is no paired difference."


def loss_by_weight(study: Study, claims: Claims) -> Plate:
    """Figure 5a."""

    def gaps(family: Family) -> list[Difference]:
        chosen = family.find("weighted", PAPER_W) or family.add
        return histories.differences(family, ((chosen, other, look(study, other)) for other in family.sweep))

    def heights(family: Family) -> list[float]:
        return [3, row_height(len(gaps(family)))]

    def draw(part: FigureBase, family: Family) -> tuple[dict[str, Any], str]:
        return _rows(part, heights(family), lambda row: _sweep(row, family), family, family.sweep, gaps(family))

    families = _shown(study, lambda family: family.sweep, [claims.get("1b")], "sweep-w")
    shown = [(family, family.sweep, sum(heights(family))) for family in families]
    return histories.plate("Figure 5a. Loss against the semantic weight w", histories.NOTE, shown, draw)


def loss_by_epoch(study: Study, claims: Claims) -> Plate:
    """Figure 5b."""

    def gaps(family: Family) -> list[Difference]:
        control = family.add or family.compared[0]
        pairs = [(method, control, look(study, method)) for method in family.compared]
        ours, weighted = family.find("linear-add"), family.find("weighted", PAPER_W)
        if ours and weighted and weighted is not control:
            pairs.append((ours, weighted, look(study, ours) | {"linestyle": "--", "markerfacecolor": "white"}))
        return histories.differences(family, pairs)

    def heights(family: Family) -> list[float]:
        return [row_height(len(family.compared) + 2), row_height(len(gaps(family)))]

    def draw(part: FigureBase, family: Family) -> tuple[dict[str, Any], str]:
        def curves(row: FigureBase) -> dict[str, Any]:
            return histories.loss_row(row, study, family, family.compared)

        return _rows(part, heights(family), curves, family, family.compared, gaps(family))

    families = _shown(study, lambda family: family.compared, [claims.get("1a"), claims.get("2")], "compare")
    shown = [(family, family.compared, sum(heights(family))) for family in families]
    return histories.plate("Figure 5b. Ways to combine position with meaning", histories.NOTE, shown, draw)


def _shown(
    study: Study, methods: Callable[[Family], list[Method]], claims: Sequence[Claim | None], target: str
) -> list[Family]:
    """The families of the largest preset that has runs to compare, and any other that the figure's claims rest on."""
    if not (first := histories.first_to_compare(study, methods)):
        raise TooLittleData(_NO_RUNS.format(target=target))
    judged_on = {claim.run for claim in claims if claim}

    def wanted(family: Family) -> bool:
        alike = family.preset == first.preset and histories.comparable(methods(family))
        return family is first or alike or family.description in judged_on

    return list(filter(wanted, study.families))


def _rows(
    part: FigureBase,
    heights: list[float],
    losses: Callable[[FigureBase], dict[str, Any]],
    family: Family,
    methods: list[Method],
    gaps: list[Difference],
) -> tuple[dict[str, Any], str]:
    """The losses as the paper draws them, and under them the differences, if there are any."""
    rows = split(part, 2, height_ratios=heights) if gaps else split(part, 1)
    numbers = losses(rows[0])
    if gaps:
        numbers["differences"] = histories.difference_row(rows[1], gaps)
    means = zip(mean_finals(methods, "validation_loss"), methods, strict=True)
    listed = ", ".join(f"{mean:.3f} for {histories.name(family, method)}" for mean, method in means)
    finals = f"Over {histories.seeds_averaged(methods)}, the last validation loss is {listed}."
    return numbers, sentences([finals, histories.last_differences(gaps) if gaps or len(methods) < 2 else _NO_PAIR])


def _sweep(row: FigureBase, family: Family) -> dict[str, Any]:
    numbers = {}
    for axes, (column, title) in zip(row.subplots(1, 2), LOSSES.items(), strict=True):
        found = numbers[column] = weights.by_weight(axes, family.sweep, column, color=BLUE, marker="o")
        axes.set(title=f"{title}, at the last epoch", ylabel=f"mean over {histories.seeds_averaged(family.sweep)}")
        _keep_scale(axes, found["w"], np.array(found["mean"]), found["seeds"])
    return numbers


def _keep_scale(axes: Axes, ws: Sequence[float], means: np.ndarray, seeds: Sequence[dict[int, float]]) -> None:
    """Write each mean by its mark. One that would flatten the rest is written at the top, off the scale."""
    finite = np.sort(means[np.isfinite(means)])
    reach = finite[0] + _OFF_SCALE * (finite[len(finite) // 2] - finite[0]) if len(finite) > 2 else np.inf
    far = ~(means <= reach)
    if far.any() and not far.all():
        near = [loss for finals, off in zip(seeds, far, strict=True) if not off for loss in finals.values()]
        room = float(np.nanmax(near) - np.nanmin(near)) or 0.01
        axes.set_ylim(np.nanmin(near) - 0.2 * room, np.nanmax(near) + 0.4 * room)
    else:
        axes.margins(y=0.2)
    text: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "size": 8}
    for w, mean, off in zip(ws, means, far, strict=True):
        if off:
            top = axes.get_xaxis_transform()
            axes.plot(w, 1, "^", color=BLUE, transform=top, clip_on=False, scaley=False)
            axes.annotate(f"{mean:.3f}\noff scale", (w, 1), (0, -26), top, color=GREY, **text)
        else:
            axes.annotate(f"{mean:.3f}", (w, mean), (-8, -14), bbox={"color": "white", "pad": 0.5}, **text)
