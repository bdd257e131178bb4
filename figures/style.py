"""The one style of every figure: readable in print, in grey and to the colour-blind.

Decorate a function that builds or saves a figure with `@styled`. Matplotlib's own settings are left as they were.
"""

import functools
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ParamSpec, TypeVar

import matplotlib.rcsetup
import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

# Okabe and Ito's palette. Colour never carries a difference alone: series i also has MARKERS[i] or DASHES[i].
BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, YELLOW, BLACK = "#E69F00", "#56B4E9", "#F0E442", "#000000"
INK, GREY, PALE = "#222222", "#666666", "#DDDDDD"
COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, BLACK, YELLOW)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
DASHES = ("-", "--", "-.", ":")
SEQUENTIAL = "viridis"  # for ordered things, such as position; its lightness rises evenly

# A word class looks the same in every figure and in the report.
CLASS_COLOURS = {"noun": BLUE, "verb": VERMILION, "adjective": GREEN, "adjuvant": PURPLE}
CLASS_MARKERS = {"noun": "o", "verb": "s", "adjective": "^", "adjuvant": "D"}
UNTAGGED_COLOUR = "#BBBBBB"

WIDTH = 10.0  # inches

_SETTINGS: dict[Any, Any] = {
    "font.family": "DejaVu Sans",  # ships with Matplotlib, so figures look the same everywhere
    "font.size": 9,
    "text.parse_math": False,  # a token such as $x^$ is text; a log axis therefore needs a plain tick formatter
    "text.color": INK,
    "figure.titlesize": 12,
    "figure.titleweight": "bold",
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": matplotlib.rcsetup.cycler(color=COLOURS),
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "grid.color": PALE,
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.5,
    "lines.markersize": 5,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "pdf.fonttype": 42,  # TrueType: text in the PDF can be searched, and journals accept it
}

_P = ParamSpec("_P")
_R = TypeVar("_R")


@dataclass(frozen=True)
class Plate:
    """A figure, with what goes beside it."""

    figure: Figure
    numbers: Mapping[str, Any]  # what is plotted; saved as JSON, and may hold NumPy arrays
    finding: str  # what we measured, in a sentence or two made from the numbers
    runs: Sequence[str] = ()  # the names of the runs drawn, in a figure that compares runs


def styled(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Run `function` with the project's style, whatever the user's matplotlibrc says."""

    @functools.wraps(function)
    def wrapper(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        with matplotlib.style.context(["default", _SETTINGS]):
            return function(*args, **kwargs)

    return wrapper


def new_figure(title: str, height: float, width: float = WIDTH, note: str = "", toy: bool = False) -> Figure:
    """An empty figure that lays itself out. Sizes are in inches; `note` is small print at the foot."""
    figure = Figure(figsize=(width, height), layout="constrained")
    FigureCanvasAgg(figure)
    figure.suptitle(title, x=0.01, ha="left")
    if toy:
        note = f"TOY FIGURE: a tiny model. It says nothing about the paper's claims.\n{note}"
    if note:
        lines = [textwrap.fill(line, int(width * 16)) for line in note.splitlines()]
        figure.supxlabel("\n".join(lines), x=0.01, ha="left", fontsize=8, color=VERMILION if toy else GREY)
    return figure
