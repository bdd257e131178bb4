"""The views of Figures 6 to 8 for one layer of a user's own model, with the helix test's verdict."""

import re
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase

from experiments.analysis.helix import AxisView
from experiments.analysis.pca import Components
from experiments.probe.layers import Layer
from figures.fonts import make_legible
from figures.panels import curves as panels
from figures.sheets import explain, split
from figures.style import DASHES, SEQUENTIAL, VERMILION, new_figure, styled
from transformer import storage

_LONGEST_NAME = 60  # characters


def shown(name: str) -> str:
    """A user's name on one line, with control characters spelled out."""
    return name if name.isprintable() else repr(name)[1:-1]


def file_stem(name: str) -> str:
    """A name that stays inside its folder on any system."""
    return re.sub(r"[^A-Za-z0-9_.-]+", "_", name)[:_LONGEST_NAME].strip("._-") or "unnamed"


@styled
def layer_figure(name: str, layer: Layer, source: str) -> Figure:
    positions, label = np.array(layer.judged_positions), shown(name)
    label = label if len(label) <= _LONGEST_NAME else label[:_LONGEST_NAME] + "…"
    note = (
        f"{layer.helix.reason}\nPCA of the average sentence over positions {positions[0]} to {positions[-1]}. "
        f"Sentences at every position: {layer.sentences:,}. From {shown(source)}"
    )
    figure = new_figure(f"{label}: {layer.helix.verdict}", 3.7 if layer.view is None else 6.7, 12.5, note)
    if layer.components is None:
        explain(figure.subplots(), "The average is the same at every position, so it has no principal components.", 90)
        return figure
    rows = split(figure, 1 if layer.view is None else 2)
    grid = panels.three_views(rows[0], layer.components, positions, layer.noise_share, columns=4)
    _by_position(rows[0].add_subplot(grid[3]), layer.components, positions)
    if layer.view is not None:
        _from_the_axis(rows[1], layer.view, positions)
    return figure


@styled
def save(name: str, layer: Layer, source: str, path: Path) -> None:
    make_legible(figure := layer_figure(name, layer, source))
    with storage.replacing(path) as file:
        figure.savefig(file, format="png")


def _from_the_axis(row: FigureBase, view: AxisView, positions: np.ndarray) -> None:
    names, points = ("across, first", "across, second", "along the axis"), view.points[view.judged]
    views = (("Along the fitted axis", 0, 1), ("From the side", 2, 0), ("From above", 2, 1))
    for axes, (title, x, y) in zip(row.subplots(1, 3), views, strict=True):
        axes.scatter(points[:, x], points[:, y], c=positions, cmap=SEQUENTIAL, s=13, linewidths=0)
        axes.plot(view.fit[:, x], view.fit[:, y], color=VERMILION, linewidth=1, label="best-fitting helix")
        axes.set(title=title, xlabel=names[x], ylabel=names[y])
        axes.set_aspect("equal", adjustable="datalim")
        axes.locator_params(nbins=4)
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)


def _by_position(axes: Axes, found: Components, positions: np.ndarray) -> None:
    for index, scores in enumerate(found.scores.T):
        axes.plot(positions, scores, DASHES[index], linewidth=1.1, label=f"PC{index + 1}")
    axes.set(xlabel="position", ylabel="score")
    axes.locator_params(nbins=4)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, columnspacing=0.8, handletextpad=0.3)
