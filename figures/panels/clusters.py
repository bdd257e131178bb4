"""Panels that show clusters of words, and the clusters' names."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import FigureBase

from experiments.analysis import clustering, scores
from experiments.measure.parts.words import Clusters, SideWords
from experiments.measurements import Measurements
from figures.sheets import explain, language, legend_below
from figures.style import CLASS_COLOURS, CLASS_MARKERS, GREY, INK, ORANGE, UNTAGGED_COLOUR
from transformer.data.treebanks import WORD_CLASSES
from transformer.progress import counted

NO_TAGS = "No word here has a gold tag, so the clusters have numbers and no names. Give treebanks to name them."
NAMES_NOTE = (
    "A cluster takes the colour of the class that over half of its tagged words have, and a mixed one has a colour of "
    "its own. The examples are its commonest words of the class named."
)
ADJUVANT = WORD_CLASSES.index("adjuvant")
# For clusters that no class has the most of. None is a class's colour.
_MIXED = ((INK, "v"), (ORANGE, "X"), ("#5E3C99", "P"), (GREY, "*"), ("#8C6D31", "<"), ("#B5A800", ">"))
_EXAMPLES, _LETTERS = 3, 14


@dataclass(frozen=True, eq=False)
class Cluster:
    number: str  # "2", or "2a" for half of a cluster that was split
    members: np.ndarray  # rows of the words, commonest first
    composition: np.ndarray  # its tagged words, by class
    colour: str
    marker: str

    @property
    def classes(self) -> list[int]:
        """Those that it is named for: the class of most of its tagged words, or else the two commonest."""
        ranked = [int(index) for index in np.argsort(-self.composition, kind="stable") if self.composition[index]]
        return ranked[: 1 if 2 * self.composition.max() > self.composition.sum() else 2]

    def share(self, index: int) -> str:
        return f"{self.composition[index] / self.composition.sum():.0%} {WORD_CLASSES[index]}s"

    @property
    def name(self) -> str:
        return ": ".join(filter(None, [f"Cluster {self.number}", ", ".join(map(self.share, self.classes))]))

    def examples(self, words: SideWords, index: int) -> str:
        """Its commonest words of one class."""
        rows = self.members[words.classes[self.members] == index][:_EXAMPLES]
        return ", ".join(form[:_LETTERS] for form in words.forms[rows])

    def described(self, words: SideWords) -> str:
        """An example is always of the class that it follows."""
        named = ", ".join(f"{self.share(index)} ({self.examples(words, index)})" for index in self.classes)
        untagged = f"such as {self.examples(words, scores.UNTAGGED)}"
        return f"{self.number}: {counted(len(self.members), 'word')}, {named or untagged}"

    def key(self, words: SideWords, columns: int = 56) -> str:
        return textwrap.fill(self.described(words), columns)


def named(labels: np.ndarray, parents: np.ndarray, classes: np.ndarray) -> list[Cluster]:
    """The clusters that `labels` give, where `parents` are the first step's. Only gold tags name one for a class."""
    table = scores.composition(labels, classes, len(WORD_CLASSES))
    parent_of = [int(parents[labels == index][0]) for index in range(len(table))]
    most = [int(row.argmax()) if 2 * row.max() > row.sum() else None for row in table]
    clusters = []
    for index, (parent, owner) in enumerate(zip(parent_of, most, strict=True)):
        half = "ab"[index - parent_of.index(parent)] if parent_of.count(parent) > 1 else ""
        earlier = most[:index].count(owner)
        if owner is None:
            colour, marker = _MIXED[earlier % len(_MIXED)]
        else:
            colour = _shade(CLASS_COLOURS[WORD_CLASSES[owner]], earlier)
            marker = (CLASS_MARKERS[WORD_CLASSES[owner]], "P", "X", "*")[earlier % 4]
        clusters.append(Cluster(f"{parent + 1}{half}", np.flatnonzero(labels == index), table[index], colour, marker))
    return clusters


def first_step(found: Clusters, classes: np.ndarray) -> list[Cluster]:
    return named(found.first.labels, found.first.labels, classes)


def second_step(found: Clusters, classes: np.ndarray) -> list[Cluster]:
    return named(found.second.labels, found.first.labels, classes)


def splits(found: Clusters, classes: np.ndarray, seed: int) -> dict[int, list[Cluster]]:
    """The halves of each cluster that the paper's second step splits, and then those of the adjuvants' cluster."""
    first, halves = found.first.labels, {}
    for parent in range(first.max() + 1) if found.verboid is None else [found.verboid]:
        halves[parent] = [each for each in second_step(found, classes) if first[each.members[0]] == parent]
    adjuvants = found.first.composition[:, ADJUVANT]
    if adjuvants.any() and (parent := int(adjuvants.argmax())) not in halves:
        labels = 2 * first.astype(int)
        labels[first == parent] += clustering.halves(found.scores[first == parent], seed)
        parted = named(np.unique(labels, return_inverse=True)[1], first, classes)
        halves[parent] = [each for each in parted if first[each.members[0]] == parent]
    return halves


def _shade(colour: str, earlier: int) -> str:
    """A second cluster of one class is lighter, and a third darker."""
    towards, share = ((0, 0), (1, 0.5), (0, 0.5), (1, 0.75))[earlier % 4]
    return to_hex([(1 - share) * channel + share * towards for channel in to_rgb(colour)]).upper()  # type: ignore[arg-type]


def scatter(axes: Axes, points: np.ndarray, clusters: Sequence[Cluster], labels: Sequence[str]) -> None:
    for cluster, label in zip(clusters, labels, strict=True):
        _marks(axes, points[cluster.members], len(points), cluster.colour, cluster.marker, label)
    _finish(axes, len(points), columns=1)


def by_class(axes: Axes, points: np.ndarray, classes: np.ndarray, counts: bool = True) -> None:
    """Each point in its gold class's colour."""
    for index, name in (*enumerate(WORD_CLASSES), (scores.UNTAGGED, "")):
        if len(own := points[classes == index]):
            label = f"{name}s" if name else "no tag"
            look = (CLASS_COLOURS[name], CLASS_MARKERS[name]) if name else (UNTAGGED_COLOUR, ".")
            _marks(axes, own, len(points), *look, f"{label} ({len(own):,})" if counts else label, 2 if name else 1)


def gold_scatter(axes: Axes, points: np.ndarray, classes: np.ndarray) -> None:
    if (classes == scores.UNTAGGED).all():
        explain(axes, NO_TAGS)
        return
    by_class(axes, points, classes)
    axes.set_title("The same points by gold class")
    _finish(axes, len(points), columns=2)


def composition(axes: Axes, clusters: Sequence[Cluster]) -> None:
    """A table of tagged words by cluster and gold class, shaded by the share of each row."""
    counts = np.array([cluster.composition for cluster in clusters])
    if not counts.any():
        axes.set_axis_off()
        return
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.pcolormesh(shares, cmap="Greys", vmin=0, vmax=1.1, edgecolors="white")
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.6 else INK
        axes.text(column + 0.5, row + 0.5, f"{count:,}", ha="center", va="center", size=8, color=colour)
    axes.set_xticks(np.arange(len(WORD_CLASSES)) + 0.5, WORD_CLASSES, size=7.5)
    axes.set_yticks(np.arange(len(clusters)) + 0.5, [cluster.number for cluster in clusters])
    axes.set(title="Tagged words,\nshaded by their share of the row", ylabel="cluster", ylim=(len(clusters), 0))
    axes.set_box_aspect(0.2 * len(clusters))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def row(part: FigureBase, points: np.ndarray, clusters: Sequence[Cluster], words: SideWords) -> dict[str, Any]:
    """The clusters, the same points by gold class, and the table of the two. Returns the plotted numbers."""
    left, right, table = part.subplots(1, 3, width_ratios=[1, 1, 0.6])
    scatter(left, points, clusters, [cluster.key(words) for cluster in clusters])
    left.set_title("Clusters")
    gold_scatter(right, points, words.classes)
    composition(table, clusters)
    return numbers(points, clusters, words)


def agreement_text(found: scores.Agreement | None) -> str:
    if not found:
        return NO_TAGS
    return f"Purity is {found.purity:.2f}, where one cluster would give {found.majority:.2f}. NMI is {found.nmi:.2f}."


def method(measured: Measurements, side: str, words: SideWords) -> str:
    return (
        f"A point is one of the {len(words.forms):,} {language(measured, side)} words of {words.letters} or more "
        "letters in the random sample: its mean vector, with position subtracted."
    )


def numbers(points: np.ndarray, clusters: Sequence[Cluster], words: SideWords) -> dict[str, Any]:
    return {
        cluster.name: {
            "words": words.forms[cluster.members],
            "points": points[cluster.members, :2],
            "gold": dict(zip(WORD_CLASSES, cluster.composition, strict=True)),
        }
        for cluster in clusters
    }


def _marks(axes: Axes, points: np.ndarray, total: int, colour: str, marker: str, label: str, layer: int = 2) -> None:
    """As a line without strokes, which Matplotlib draws far quicker than a scatter."""
    look: dict[str, Any] = {"color": colour, "marker": marker, "markersize": marker_size(total), "markeredgewidth": 0}
    axes.plot(points[:, 0], points[:, 1], linestyle="", alpha=0.7, label=label, zorder=layer, **look)


def marker_size(count: int) -> float:
    return float(np.clip(105 / np.sqrt(count), 2.8, 5))


def _finish(axes: Axes, count: int, columns: int) -> None:
    axes.set(xlabel="PC1", ylabel="PC2")
    axes.locator_params(nbins=5)
    legend_below(axes, ncols=columns, markerscale=6 / marker_size(count), handletextpad=0.2)
