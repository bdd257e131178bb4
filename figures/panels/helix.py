"""A curve as seen from its best-fitting helix. The fit gives every view, so none is chosen by eye."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from experiments.analysis.errors import TooLittleData, Unmeasured, attempt, known
from experiments.analysis.helix import AxisView, axis_view, helix_test
from experiments.analysis.pca import curve_pca
from experiments.analysis.shape import Shape
from figures.panels import curves
from figures.sheets import or_reason
from figures.style import GREY, SEQUENTIAL, VERMILION

TILT = 30  # degrees between the tilted view and the plane of the coil
NOTE = (
    "The red line is the best-fitting helix, whether or not the curve is one. Each view has one scale on both axes. "
    "Hollow points are the ends that the helix test leaves out, and may lie outside the view."
)


def seen(curve: np.ndarray) -> AxisView:
    """Of a curve without [START]."""
    if (result := helix_test(curve)).turns is None:
        raise TooLittleData(f"No helix can be fitted. {result.reason}")
    return axis_view(curve, result)


def result(shape: Shape | Unmeasured) -> str:
    """The helix test's answer, as it was stored."""
    if isinstance(shape, Unmeasured):
        return "not measured"
    return f"“{shape.verdict}”" if shape.turns is None else f"“{shape.verdict}”, {shape.turns:.2f} turns"


def along_the_axis(axes: Axes, view: AxisView) -> None:
    _project(axes, view, np.eye(3)[:, :2])
    axes.plot(0, 0, "+", color=GREY)
    axes.set(xlabel="across the axis", ylabel="across the axis")


def from_the_side(axes: Axes, view: AxisView) -> None:
    _project(axes, view, np.eye(3)[:, [0, 2]])
    axes.set(xlabel="across the axis", ylabel="along the axis")


def tilted(axes: Axes, view: AxisView, size: float = 13) -> None:
    """From the side and a little above, where a coil shows its loops."""
    sin, cos = np.sin(np.radians(TILT)), np.cos(np.radians(TILT))
    _project(axes, view, np.array([[1, 0], [0, sin], [0, cos]]), size)
    axes.set(xlabel="across the axis", ylabel="along it, tilted")


def thumbnail(axes: Axes, curve: np.ndarray, shape: Shape, name: str) -> dict[str, Any]:
    """One of many small tilted views, under its name and the test's answer."""
    tilted(axes, view := seen(curve), size=6)
    axes.set_axis_off()
    axes.set_title(f"{name}\n{result(shape)}", size=8)
    return numbers(view) | {"shape": shape}


def five_views(row: FigureBase, curve: np.ndarray, noise_share: float | None, findings: list[str]) -> dict[str, Any]:
    """The views from the fitted axis, and then the paper's own plane and variances."""
    components, positions = curve_pca(curve), np.arange(1, len(curve) + 1)
    *views, plane, variance = row.subplots(1, 5)
    view = attempt(seen, curve)
    ways = {"From the side": from_the_side, f"Tilted by {TILT}°": tilted, "Along the axis": along_the_axis}
    for axes, (title, draw) in zip(views, ways.items(), strict=True):
        with or_reason(axes, findings, 28):
            draw(axes, known(view))
            axes.set_title(title, size=8.5)
    curves.in_plane(plane, components, positions)
    plane.set_title("First two components", size=8.5)
    curves.variance(variance, components, noise_share)
    fitted = {} if isinstance(view, Unmeasured) else numbers(view)
    return curves.numbers(components, positions) | fitted | {"noise_share": noise_share}


def numbers(view: AxisView) -> dict[str, Any]:
    return {"points": view.points, "judged": view.judged, "fit": view.fit}


def _project(axes: Axes, view: AxisView, onto: np.ndarray, size: float = 13) -> None:
    points, positions = view.points @ onto, np.arange(1, len(view.points) + 1)
    x, y = (judged := points[view.judged]).T
    axes.plot(x, y, color="0.7", linewidth=0.6, zorder=1)
    axes.scatter(x, y, size, positions[view.judged], cmap=SEQUENTIAL, vmin=1, vmax=len(points), linewidths=0, zorder=2)
    turns = np.ptp(np.unwrap(np.arctan2(view.fit[:, 1], view.fit[:, 0]))) / (2 * np.pi)
    width = 1.1 / max(1, turns / 3)  # or many turns would hide the points
    axes.plot(*(view.fit @ onto).T, color=VERMILION, linewidth=width, zorder=3)
    axes.plot(*points[~view.judged].T, "o", markersize=3.3, color=GREY, markerfacecolor="none", in_layout=False)
    curves.square(axes, np.r_[judged, view.fit @ onto])
