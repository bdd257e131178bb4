"""A number at the last epoch, against the semantic weight w."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator
from matplotlib.transforms import offset_copy

from experiments.study.families import Method, mean_finals


def by_weight(axes: Axes, sweep: Sequence[Method], column: str, **style: Any) -> dict[str, Any]:
    """The mean, and each seed in a row to its right, where the mean's mark can't hide it."""
    weights, means = [method.model.w for method in sweep], mean_finals(sweep, column)
    seeds = [method.finals(column) for method in sweep]
    for w, finals in zip(weights, seeds, strict=True):
        step = min(4, 12 / len(finals))  # points
        for place, value in enumerate(finals.values() if len(finals) > 1 else ()):
            (mark,) = axes.plot(w, value, style["marker"], color=style["color"], alpha=0.45, markersize=3)
            shifted = offset_copy(axes.transData, axes.get_figure(root=True), 7 + place * step, units="points")
            mark.set_transform(shifted)
    axes.plot(weights, means, **style)
    if min(weights) > 0:
        axes.set_xscale("log")
        axes.set_xlim(min(weights) / 1.5, max(weights) * 1.5)
    else:
        axes.set_xscale("symlog", linthresh=min((w for w in weights if w), default=1))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xticks(weights, [f"{w:g}" for w in weights])
    axes.set_xlabel("w (1 is plain addition)")
    axes.grid(True)
    return {"w": weights, "seeds": seeds, "mean": means}
