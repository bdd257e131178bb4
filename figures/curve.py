"""Figure 7's views of any curve, such as a user's own average sentence."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from experiments.analysis.errors import TooLittleData
from experiments.analysis.helix import helix_test
from figures.fonts import make_legible
from figures.panels import curves, helix
from figures.style import new_figure, styled
from transformer.errors import HelixError


@styled
def plot_curve(curve: ArrayLike, title: str = "The curve") -> Figure:
    """`curve` is (positions, width), as for `helix_test`, and its rows are numbered from 1."""
    result = helix_test(curve)
    figure = new_figure(f"{title}: {result.verdict}", 3.6, 11.5, f"{result.reason} {helix.NOTE}")
    try:
        numbers = helix.five_views(figure, np.asarray(curve, float), None, [])
    except TooLittleData as error:
        raise HelixError(f"The curve can't be drawn. {error}") from None
    curves.corner_key(figure, len(numbers["positions"]))
    make_legible(figure)
    return figure
