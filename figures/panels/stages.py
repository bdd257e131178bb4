"""A number at each stage of the model, with its 95% interval."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from experiments.analysis.resampling import Estimate
from figures.style import BLACK, ORANGE


def along_stages(axes: Axes, found: Mapping[str, Estimate], nudge: float = 0, **look: Any) -> dict[str, Any]:
    """The keys label the ticks, and `nudge` moves the marks aside. Returns the plotted numbers."""
    values, margins = [each.value for each in found.values()], [each.margin for each in found.values()]
    axes.errorbar(np.arange(len(found)) + nudge, values, margins, elinewidth=0.9, markersize=4, **look)
    axes.set_xticks(range(len(found)), found)
    axes.set_xlim(-0.4, len(found) - 0.6)
    axes.grid(True, axis="y")
    return {stage: {"value": each.value, "margin": each.margin} for stage, each in found.items()}


def look(index: int, trained: bool = True) -> dict[str, Any]:
    """Of one of two series. The untrained model's is hollow and dotted."""
    colour, marker = ((BLACK, "o"), (ORANGE, "s"))[index]
    if trained:
        return {"color": colour, "marker": marker, "nudge": 0.08 * index - 0.04}
    return look(index) | {"linestyle": ":", "linewidth": 1, "markerfacecolor": "white", "alpha": 0.7}
