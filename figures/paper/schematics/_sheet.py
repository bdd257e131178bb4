"""A sheet to draw on. Coordinates are in inches from its lower left corner."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.patches import Circle, FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path

from figures.style import GREY, INK, WIDTH, Plate, new_figure

Point = Sequence[float] | np.ndarray


def _tint(colour: str, strength: float = 0.16) -> tuple[float, ...]:
    return tuple(1 - strength * (1 - channel) for channel in to_rgb(colour))


class Sheet:
    def __init__(self, title: str, height: float, note: str) -> None:
        note = f"Our own drawing from the paper's caption and text; nothing in it is measured. {note}"
        self.figure = new_figure(title, height + 0.75, note=note)
        self.axes = self.figure.add_subplot(xlim=(0, WIDTH), ylim=(0, height), aspect="equal")
        self.axes.set_axis_off()

    def text(self, at: Point, words: str, colour: str = INK, **options: Any) -> None:
        self.axes.text(at[0], at[1], words, color=colour, **{"ha": "center", "va": "center", **options})

    def heading(self, at: Point, words: str) -> None:
        self.text(at, words, ha="left", size=9.5, weight="bold")

    def box(self, at: Point, size: Point, words: str = "", colour: str = GREY, **options: Any) -> None:
        """A rounded box centred on `at`."""
        corner = (at[0] - size[0] / 2, at[1] - size[1] / 2)
        options = {"facecolor": _tint(colour), "edgecolor": colour, "zorder": 2, **options}
        self.axes.add_patch(FancyBboxPatch(corner, size[0], size[1], "round,pad=0,rounding_size=0.06", **options))
        self.text(at, words)

    def frame(self, at: Point, size: Point) -> None:
        self.box(at, size, facecolor=_tint(GREY, 0.05), linestyle="--", linewidth=0.8, zorder=0)

    def disc(self, at: Point, radius: float, words: str = "", colour: str = GREY, **options: Any) -> None:
        options = {"facecolor": _tint(colour), "edgecolor": colour, "zorder": 2, **options}
        self.axes.add_patch(Circle((at[0], at[1]), radius, **options))
        self.text(at, words)

    def arrow(self, *points: Point, colour: str = INK, gap: float = 0, both: bool = False, **options: Any) -> None:
        """An arrow through `points` that leaves `gap` free at each end."""
        path = np.array(points, dtype=float)
        for end, inner in ((0, 1), (-1, -2)):
            step = path[inner] - path[end]
            path[end] += gap * step / np.linalg.norm(step)
        options = {"linewidth": 1.2, "mutation_scale": 11, "zorder": 1.5, "joinstyle": "miter", **options}
        head = "<|-|>" if both else "-|>"
        self.axes.add_patch(FancyArrowPatch(path=Path(path), arrowstyle=head, color=colour, **options))

    def plate(self, finding: str) -> Plate:
        return Plate(self.figure, {}, f"A schematic, not a measurement. {finding}")
