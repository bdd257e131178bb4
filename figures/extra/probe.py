"""The views of Figures 6 to 8 for one layer of a user's own model, with the helix test's verdict."""

import re
import warnings
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from experiments.analysis.pca import Components
from experiments.probe.layers import Layer
from figures.panels import curves as panels
from figures.sheets import explain, split
from figures.style import DASHES, new_figure, styled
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
    positions, label = np.array(layer.positions), shown(name)
    label = label if len(label) <= _LONGEST_NAME else label[:_LONGEST_NAME] + "…"
    note = (
        f"{layer.helix.reason}\nPCA of the average sentence over positions {positions[0]} to {positions[-1]}. "
        f"Sentences at every position: {layer.sentences:,}. From {shown(source)}"
    )
    figure = new_figure(f"{label}: {layer.helix.verdict}", 3.7, 12.5, note)
    if layer.components is None:
        explain(figure.subplots(), "The average is the same at every position, so it has no principal components.", 90)
    else:
        (row,) = split(figure, 1)
        grid = panels.three_views(row, layer.components, positions, layer.noise_share, columns=4)
        _by_position(row.add_subplot(grid[3]), layer.components, positions)
    return figure


@styled
def save(name: str, layer: Layer, source: str, path: Path) -> None:
    with storage.replacing(path) as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # the table and the JSON have the exact name
        layer_figure(name, layer, source).savefig(file, format="png")


def _by_position(axes: Axes, found: Components, positions: np.ndarray) -> None:
    for index, scores in enumerate(found.scores.T):
        axes.plot(positions, scores, DASHES[index], linewidth=1.1, label=f"PC{index + 1}")
    axes.set(xlabel="position", ylabel="score")
    axes.locator_params(nbins=4)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, columnspacing=0.8, handletextpad=0.3)
