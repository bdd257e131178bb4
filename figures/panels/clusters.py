"""Panels that show clusters of words, and the clusters' names."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation

from experiments.measurements import Measurements
from figures.sheets import checked, explain, language
from figures.style import BLACK, BLUE, COLOURS, INK, MARKERS, ORANGE, SKY, YELLOW

NO_TAGS = "No word here has a gold tag, so the clusters have numbers and no names. Give treebanks to name them."
CLASS_LOOKS = ((SKY, "o"), (ORANGE, "P"), (BLACK, "X"), (YELLOW, "v"))


@dataclass(frozen=True)
class Cluster:
    look: int  # its colour and marker: its parent's, or new ones for the second half of a split
    parent: int  # its first-step cluster
    number: str  # "2", or "2a" for half of a cluster that was split
    name: str  # the number, with the majority class and its share where tags give them
    members: np.ndarray  # rows of the words, commonest first
    composition: np.ndarray  # its tagged words, by class


def word_clusters(measured: Measurements, stage: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The words of a stage's side, and their clusters at that stage."""
    words = measured["words"][stage.partition(".")[0]]
    return words, checked(words["stages"][stage])


def named(found: dict[str, Any], step: str, class_names: Sequence[str]) -> list[Cluster]:
    """The clusters of the "first" or "second" step. Only gold tags give a cluster a word class."""
    labels = found[step]["labels"]
    clusters: list[Cluster] = []
    parents = [int(found["first"]["labels"][labels == index][0]) for index in range(labels.max() + 1)]
    for index, (parent, counts) in enumerate(zip(parents, found[step]["composition"], strict=True)):
        number = f"{parent + 1}" + ("ab"[index - parents.index(parent)] if parents.count(parent) > 1 else "")
        name = f"Cluster {number}" + " (verboid)" * (step == "first" and index == found["verboid"])
        if counts.any():
            name += f": {counts.max() / counts.sum():.0%} {class_names[counts.argmax()]}s"
        look = max(parents) + sum(c.number.endswith("b") for c in clusters) + 1 if number.endswith("b") else parent
        clusters.append(Cluster(look, parent, number, name, np.flatnonzero(labels == index), counts))
    return clusters


def halves(found: dict[str, Any], class_names: Sequence[str], parent: int) -> list[Cluster]:
    return [cluster for cluster in named(found, "second", class_names) if cluster.parent == parent]


def split_clusters(found: dict[str, Any]) -> list[int]:
    """The first-step clusters that the second step worked on."""
    return list(range(found["first"]["labels"].max() + 1)) if found["verboid"] is None else [found["verboid"]]


def scatter(axes: Axes, points: np.ndarray, clusters: Sequence[Cluster], forms: np.ndarray, examples: int = 3) -> None:
    """The legend, below the panel, gives each cluster's size and its commonest words."""
    for cluster in clusters:
        words = ", ".join(form[:14] for form in forms[cluster.members[:examples]])
        label = f"{cluster.name}; {len(cluster.members):,} words" + f" ({words})" * bool(words)
        look: dict[str, Any] = {
            "color": COLOURS[cluster.look],
            "marker": MARKERS[cluster.look],
            "alpha": 0.7,
            "linewidths": 0,
        }
        axes.scatter(
            points[cluster.members, 0], points[cluster.members, 1], s=_marker_area(len(points)), label=label, **look
        )
    _finish(axes, len(points), columns=1)


def gold_scatter(axes: Axes, points: np.ndarray, classes: np.ndarray, class_names: Sequence[str]) -> None:
    if (classes < 0).all():
        explain(axes, NO_TAGS)
        return
    area = _marker_area(len(points))
    for index, (name, (colour, marker)) in enumerate(zip(class_names, CLASS_LOOKS, strict=True)):
        x, y = points[classes == index, :2].T
        look: dict[str, Any] = {"color": colour, "marker": marker, "edgecolors": INK, "linewidths": 0.2}
        axes.scatter(x, y, s=1.3 * area, label=f"{name}s ({len(x):,})", **look)
    x, y = points[classes < 0, :2].T
    axes.scatter(x, y, s=area / 3, color="0.8", linewidths=0, zorder=0, label=f"no tag ({len(x):,})")
    _finish(axes, len(points), columns=2)


def composition(axes: Axes, clusters: Sequence[Cluster], class_names: Sequence[str]) -> None:
    """A table of tagged words by cluster and gold class, shaded by the share of each row."""
    counts = np.array([cluster.composition for cluster in clusters])
    if not counts.any():
        explain(axes, NO_TAGS)
        return
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.pcolormesh(shares, cmap="Greys", vmin=0, vmax=1.1, edgecolors="white")
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.6 else INK
        axes.text(column + 0.5, row + 0.5, f"{count:,}", ha="center", va="center", size=8, color=colour)
    axes.set_xticks(np.arange(len(class_names)) + 0.5, class_names, size=7.5)
    axes.set_yticks(np.arange(len(clusters)) + 0.5, [cluster.number for cluster in clusters])
    axes.set(title="Gold classes of the tagged words", ylabel="cluster", ylim=(len(clusters), 0))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def elbow(axes: Axes, found: dict[str, Any]) -> None:
    inertia, knee = found["inertia"], found["clusters"]
    counts = np.arange(1, len(inertia) + 1)
    axes.plot(counts, inertia, marker="o", markersize=3, color=BLUE)
    if knee:
        axes.plot(knee, inertia[knee - 1], marker="o", markersize=10, markerfacecolor="none", color=INK, clip_on=False)
    axes.set(title=f"Elbow: {knee or 'none'}", xlabel="clusters", ylabel="inertia", xticks=counts[::2], ylim=(0, 1.05))


def agreement_text(agreement: dict[str, Any]) -> str:
    return f"purity {agreement['purity']:.2f}, NMI {agreement['nmi']:.2f}"


def method(measured: Measurements, side: str) -> str:
    words = measured["words"][side]
    return (
        f"A point is one of the {len(words['forms']):,} {language(measured, side)} words of {words['letters']} or more "
        "letters in the random sample: the mean of its single deltas."
    )


def numbers(points: np.ndarray, clusters: Sequence[Cluster], forms: np.ndarray) -> dict[str, Any]:
    return {
        cluster.name: {"words": forms[cluster.members], "points": points[cluster.members], "gold": cluster.composition}
        for cluster in clusters
    }


def _marker_area(count: int) -> float:
    return float(np.clip(11000 / count, 8, 24))


def _finish(axes: Axes, count: int, columns: int) -> None:
    axes.set(xlabel="PC1", ylabel="PC2")
    axes.locator_params(nbins=6)
    below = axes.transAxes + ScaledTranslation(0, -0.48, axes.figure.dpi_scale_trans)  # inches
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (0, 0), "bbox_transform": below, "borderaxespad": 0}
    axes.legend(ncols=columns, markerscale=np.sqrt(30 / _marker_area(count)), handletextpad=0.2, borderpad=0, **place)
