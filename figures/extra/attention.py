"""The decoder's cross-attention for the user's sentences."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from experiments.lab.states import States
from figures.fonts import make_legible
from figures.style import SEQUENTIAL, WIDTH, new_figure, styled
from transformer import storage

_COLUMNS = 4
_SHORT, _LONG = 14, 36  # tokens: up to these, four or two layers fit side by side; past them, one layer is drawn
_CELL, _MARGIN, _TALLEST = 0.14, 1.1, 9.0  # inches: a token, a panel's title and labels, a panel's tokens
_MOST_LABELS, _MOST_LETTERS = 128, 16
_NOTE = (
    "A row shows where the decoder looks in the source while it writes that row's token: the mean of the heads' "
    f"weights, which sum to 1. With more than {_LONG} tokens on either side, only the last layer is drawn."
)


@styled
def save_attention(sentences: Mapping[int, States], description: str, toy: bool, path: Path) -> None:
    """The format is the one that the file's name ends in."""
    with storage.replacing(path) as file:
        attention_figure(sentences, description, toy).savefig(file, format=path.suffix[1:].lower())


@styled
def attention_figure(sentences: Mapping[int, States], description: str, toy: bool) -> Figure:
    """A panel for each sentence and layer. The sentences come by their lines' numbers."""
    rows = [(line, states, layers) for line, states in sentences.items() for layers in _rows(states)]
    heights = [min(_CELL * len(states.next_tokens), _TALLEST) for _, states, _ in rows]
    height = sum(heights) + _MARGIN * (len(rows) + 1)
    figure = new_figure("Cross-attention", height, note=f"{_NOTE}\nModel: {description}.", toy=toy)
    figure.set_layout_engine("constrained", hspace=0)  # a share of the height, which would grow with the figure
    grid = figure.add_gridspec(len(rows) + 1, _COLUMNS, height_ratios=[*heights, _CELL])
    for row, (line, states, layers) in enumerate(rows):
        span = _COLUMNS // _abreast(states)
        for column, layer in enumerate(layers):
            axes = figure.add_subplot(grid[row, column * span : (column + 1) * span])
            axes.set_title(f"Line {line}, decoder layer {layer + 1}")
            _panel(axes, states, layer, WIDTH / _abreast(states) - _MARGIN)
    scale = figure.add_subplot(grid[-1, 0])
    figure.colorbar(figure.axes[0].images[0], cax=scale, orientation="horizontal", label="attention weight")
    scale.set_xticks([0, 0.05, 0.2, 0.5, 1], ["0", "0.05", "0.2", "0.5", "1"])
    make_legible(figure)
    return figure


def _abreast(states: States) -> int:
    """How many of a sentence's panels share a row."""
    layers, _, targets, sources = states.cross_attention.shape
    if max(sources, targets) > _LONG:
        return 1
    return _COLUMNS if sources <= _SHORT and layers > 2 else 2


def _rows(states: States) -> list[range]:
    """The layers in each of a sentence's rows."""
    layers, abreast = range(len(states.cross_attention)), _abreast(states)
    return [layers[-1:]] if abreast == 1 else [layers[first : first + abreast] for first in layers[::abreast]]


def _panel(axes: Axes, states: States, layer: int, width: float) -> None:
    weights = states.cross_attention[layer].mean(axis=0)
    axes.imshow(weights, cmap=SEQUENTIAL, norm=PowerNorm(0.5, 0, 1), aspect="auto", interpolation="none")
    sides = (axes.xaxis, states.source_tokens, width, 90), (axes.yaxis, states.next_tokens, _TALLEST, 0)
    for axis, tokens, inches, rotation in sides:
        places = np.arange(0, len(tokens), math.ceil(len(tokens) / _MOST_LABELS))
        size = min(8, 0.9 * 72 * inches / len(places))
        axis.set_ticks(places, [_shortened(tokens[place]) for place in places], fontsize=size, rotation=rotation)
    axes.tick_params(length=0)


def _shortened(token: str) -> str:
    return token if len(token) <= _MOST_LETTERS else f"{token[: _MOST_LETTERS - 1]}…"
