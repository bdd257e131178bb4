"""The paper's three views of a curve's PCA: in space, in the plane, and the variance of each component."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure, FigureBase
from matplotlib.ticker import MaxNLocator, PercentFormatter

from experiments.analysis.pca import Components
from figures.style import BLUE, GREY, SEQUENTIAL

# With the signs that curve_pca fixes, this is the whole rule for the camera. No view is chosen by eye.
ELEVATION, AZIMUTH = 22, -60
_BARS = 15


def in_space(axes: Any, found: Components, positions: np.ndarray) -> None:
    """The three axes share one scale, so a flat curve looks flat. Its shadow lies on the floor."""
    x, y, z = found.scores.T
    middle = (found.scores.max(axis=0) + found.scores.min(axis=0)) / 2
    reach = 0.55 * np.ptp(found.scores, axis=0).max()
    axes.plot(x, y, np.full_like(z, middle[2] - reach), color="0.8", linewidth=1)
    axes.plot(x, y, z, color=GREY, linewidth=0.7)
    axes.scatter(x, y, z, c=positions, cmap=SEQUENTIAL, s=11, depthshade=False, linewidths=0, zorder=3)
    axes.computed_zorder = False  # the points lie over the line
    for index, (name, axis) in enumerate(zip("xyz", (axes.xaxis, axes.yaxis, axes.zaxis), strict=True)):
        limits = (middle[index] - reach, middle[index] + reach)
        axes.set(**{f"{name}lim": limits})
        axis.set_label_text(f"PC{index + 1}", fontsize=8)
        axis.labelpad = -5
        ticks = np.array(MaxNLocator(4, steps=[1, 2, 3, 5, 10]).tick_values(*limits))
        axis.set_ticks(ticks[np.abs(ticks - middle[index]) < 0.85 * reach])  # labels would collide at the corners
        axis.set_pane_color("white")
    axes.tick_params(labelsize=7, pad=-3)
    axes.view_init(ELEVATION, AZIMUTH)
    axes.set_box_aspect((1, 1, 1), zoom=1)


def in_plane(axes: Axes, found: Components, positions: np.ndarray) -> None:
    x, y = found.scores[:, :2].T
    axes.plot(x, y, color=GREY, linewidth=0.7, zorder=1)
    axes.scatter(x, y, c=positions, cmap=SEQUENTIAL, s=13, linewidths=0)
    axes.set(xlabel="PC1", ylabel="PC2")
    square(axes, found.scores[:, :2])


def square(axes: Axes, points: np.ndarray) -> None:
    """Frame (points, 2) with one scale on both axes."""
    (x, y), reach = (points.max(axis=0) + points.min(axis=0)) / 2, 0.56 * np.ptp(points, axis=0).max()
    axes.set(xlim=(x - reach, x + reach), ylim=(y - reach, y + reach), aspect="equal")
    axes.locator_params(nbins=4, steps=[1, 2, 5, 10])


def variance(axes: Axes, found: Components, noise_share: float | None = None) -> None:
    shares = found.shares[:_BARS]
    axes.bar(np.arange(1, len(shares) + 1), shares, color=[BLUE if i < 3 else "0.7" for i in range(len(shares))])
    noise = "" if noise_share is None else f"\nsampling noise: {noise_share:.1%}"
    axes.text(1, 1, f"top three: {found.top_three:.0%}{noise}", ha="right", va="top", transform=axes.transAxes, size=8)
    axes.set(xlabel="component", ylabel="variance", xticks=[1, 5, 10, 15], xlim=(0.3, _BARS + 0.7))
    axes.set_ylim(0, 1.2 * shares[0])
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def three_views(
    row: FigureBase, found: Components, positions: np.ndarray, noise_share: float | None = None, columns: int = 3
) -> Any:
    """Fill a row's first three columns, and return its grid."""
    grid = row.add_gridspec(1, columns, width_ratios=[1.45, 1.25, 0.95, 0.8][:columns], wspace=0.06)
    in_space(row.add_subplot(grid[0], projection="3d"), found, positions)
    in_plane(plane := row.add_subplot(grid[1]), found, positions)
    position_key(row, plane, positions)
    variance(row.add_subplot(grid[2]), found, noise_share)
    return grid


def position_key(figure: FigureBase, beside: Any, positions: np.ndarray) -> None:
    scale = ScalarMappable(Normalize(positions[0], positions[-1]), SEQUENTIAL)
    ticks = MaxNLocator(4, integer=True, steps=[1, 2, 5, 10])
    key = figure.colorbar(scale, ax=beside, shrink=0.8, aspect=22, pad=0.04, ticks=ticks)
    key.ax.set_title("position", loc="center", size=8)


def corner_key(figure: Figure, last: int) -> None:
    """One key for all of a figure's curves from position 1, level with its title."""
    width, height = figure.get_size_inches()
    axes = figure.add_axes((1 - 1.9 / width, 1 - 0.17 / height, 1.7 / width, 0.09 / height))
    ticks = MaxNLocator(4, integer=True, steps=[1, 2, 5, 10])
    figure.colorbar(ScalarMappable(Normalize(1, last), SEQUENTIAL), axes, orientation="horizontal", ticks=ticks)
    axes.set_ylabel("position", rotation=0, ha="right", va="center", size=8)
    axes.tick_params(length=2, pad=1, labelsize=7)


def numbers(found: Components, positions: np.ndarray) -> dict[str, Any]:
    return {"positions": positions, "scores": found.scores, "variance": found.shares, "top_three": found.top_three}
