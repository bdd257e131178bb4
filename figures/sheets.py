"""What the figures of a measured run call things, and the sheet that each of them starts from."""

import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase, SubFigure

from experiments.analysis.errors import TooLittleData
from experiments.measurements import Measurements
from figures.style import GREY, WIDTH, new_figure

_LANGUAGES = {"en": "English", "pt": "Portuguese", "es": "Spanish", "fr": "French", "de": "German", "it": "Italian"}


def sheet(measured: Measurements, title: str, height: float, note: str, width: float = WIDTH) -> Figure:
    """An empty figure whose foot names the run."""
    return new_figure(title, height, width, f"{note}\nRun: {measured.description}", toy=measured.preset == "toy")


def split(figure: FigureBase, rows: int, columns: int = 1, **options: Any) -> list[SubFigure]:
    """Parts of a figure that lay themselves out on their own, in reading order."""
    return list(figure.subfigures(rows, columns, squeeze=False, **options).flat)


def language(measured: Measurements, side: str) -> str:
    code = measured.languages[side == "decoder"]
    return _LANGUAGES.get(code, f"‘{code}’")


def stages(measured: Measurements, side: str) -> list[str]:
    return measured.stages.of(side)


def mid_decoder(measured: Measurements) -> str:
    return f"decoder.{measured.middle_layer}"


def stage_name(stage: str) -> str:
    side, _, layer = stage.partition(".")
    return f"{side} input" if layer == "combiner" else f"{side} layer {layer}"


def stage_tick(stage: str) -> str:
    return stage.partition(".")[2].replace("combiner", "input")


def checked(values: dict[str, Any]) -> dict[str, Any]:
    """`values`, unless their analysis had too little data. The catalogue then draws the reason."""
    if "problem" in values:
        raise TooLittleData(values["problem"])
    return values


def explain(axes: Axes, why: str, columns: int = 32) -> None:
    """Say why a panel is empty."""
    axes.set_axis_off()
    axes.text(0.5, 0.5, textwrap.fill(why, columns), ha="center", va="center", color=GREY, transform=axes.transAxes)
