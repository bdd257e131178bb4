"""A table of the helix test's answers."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from experiments.analysis.errors import Unmeasured
from experiments.analysis.shape import Shape
from figures.style import BLUE, INK, PALE

_COLOURS = {"helix": BLUE, "inconclusive": PALE, "not a helix": "#FBE3CF", "not measured": "white"}
_SIGNS = {"inconclusive": "?", "not a helix": "×", "not measured": ""}
KEY = (
    "A cell gives the turns where the helix test finds a helix, ? where it is inconclusive, and × where there is none."
)


def verdict(shape: Shape | Unmeasured) -> str:
    return "not measured" if isinstance(shape, Unmeasured) else shape.verdict


def table(
    axes: Axes, rows: Mapping[str, Sequence[Shape | Unmeasured]], columns: Sequence[str], size: float = 8
) -> None:
    """Turns are written only for a helix, since those of any other fit are noise."""
    kinds = np.array([[list(_COLOURS).index(verdict(shape)) for shape in row] for row in rows.values()])
    x, y = (np.arange(count + 1) - 0.5 for count in kinds.shape[::-1])
    axes.pcolormesh(x, y, kinds, cmap=ListedColormap(list(_COLOURS.values())), vmin=0, vmax=3, edgecolors="white")
    for place, row in enumerate(rows.values()):
        for column, shape in enumerate(row):
            is_helix = isinstance(shape, Shape) and shape.verdict == "helix"
            text = f"{shape.turns:.1f}" if isinstance(shape, Shape) and is_helix else _SIGNS[verdict(shape)]
            colour = "white" if is_helix else INK
            axes.text(column, place, text, ha="center", va="center", size=size, color=colour, in_layout=False)
    axes.set_xticks(range(len(columns)), columns)
    axes.set_yticks(range(len(rows)), rows)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
