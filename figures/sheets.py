"""The sheet that a figure of a measured run starts from, its parts, and what it calls things."""

import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase, SubFigure
from matplotlib.transforms import ScaledTranslation

from experiments.analysis.errors import TooLittleData
from experiments.analysis.resampling import Estimate
from experiments.claims.verdicts import number
from experiments.claims.wording import shown
from experiments.measurements import Measurements
from experiments.study.presets import is_toy
from figures.style import GREY, WIDTH, new_figure

_LANGUAGES = {"en": "English", "pt": "Portuguese", "es": "Spanish", "fr": "French", "de": "German", "it": "Italian"}
_LAYERS = {"combiner": "input", "semantic": "embedding"}


def sheet(measured: Measurements, title: str, height: float, note: str, width: float = WIDTH) -> Figure:
    """An empty figure whose foot names the run."""
    return new_figure(title, height, width, f"{note}\nRun: {measured.description}", toy=is_toy(measured.preset))


def split(figure: FigureBase, rows: int, columns: int = 1, **options: Any) -> list[SubFigure]:
    """Parts of a figure that lay themselves out on their own, in reading order."""
    return list(figure.subfigures(rows, columns, squeeze=False, **options).flat)


def heading(part: FigureBase, words: str) -> None:
    part.suptitle(words, x=0.01, ha="left", size=10, weight="normal")


def legend_below(axes: Axes, inches: float = 0.45, **options: Any) -> None:
    """Under the panel, where it covers nothing however long it is."""
    below = axes.transAxes + ScaledTranslation(0, -inches, axes.figure.dpi_scale_trans)
    axes.legend(loc="upper left", bbox_to_anchor=(0, 0), bbox_transform=below, borderaxespad=0, borderpad=0, **options)


def explain(axes: Axes, why: str, columns: int = 32) -> None:
    """Say why a panel is empty."""
    axes.set_axis_off()
    axes.text(0.5, 0.5, textwrap.fill(why, columns), ha="center", va="center", color=GREY, transform=axes.transAxes)


@contextmanager
def or_reason(place: Axes | FigureBase, findings: list[str], columns: int = 45) -> Iterator[None]:
    """If the block lacks its data, the place and the findings say why, and the rest of the figure is still drawn."""
    try:
        yield
    except TooLittleData as error:
        explain(place if isinstance(place, Axes) else place.subplots(), str(error), columns)
        findings.append(str(error))


def sentences(parts: Iterable[str]) -> str:
    """Each once."""
    return " ".join(dict.fromkeys(part for part in parts if part))


def amount(found: Estimate | float, style: str = ".2f") -> str:
    """A number and its interval, written as the claims write them."""
    return shown(number("", found, style))


def language(measured: Measurements, side: str) -> str:
    code = measured.languages[side == "decoder"]
    return _LANGUAGES.get(code, f"‘{code}’")


def stage_name(stage: str) -> str:
    side, _, layer = stage.partition(".")
    return f"{side} {_LAYERS.get(layer, f'layer {layer}')}"


def stage_tick(stage: str) -> str:
    layer = stage.partition(".")[2]
    return _LAYERS.get(layer, layer)
