"""Figure 11: what a second k-means++ does to a cluster, seen across its cut."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import FigureBase

from experiments.analysis.errors import TooLittleData, attempt, known
from experiments.analysis.pca import Components, pca
from experiments.analysis.scores import UNTAGGED
from experiments.measure.parts.words import WORDS, SideWords
from experiments.measurements import Measurements
from figures.panels import clusters as panels
from figures.panels.clusters import Cluster
from figures.paper.word_clusters import before_and_after
from figures.sheets import heading, language, legend_below, or_reason, sentences, sheet, split
from figures.style import CLASS_COLOURS, INK, UNTAGGED_COLOUR, Plate
from transformer.data.treebanks import WORD_CLASSES

_NOTE = (
    "A second k-means++ cuts a cluster of Figure 10 in two, in the same five dimensions. It always cuts, so look for a "
    "dip in the histogram at the dashes, and for different colours on their two sides. The horizontal axis joins the "
    "halves' centres, and the vertical one is the main direction of what is left. {which} A point is a word; the "
    "figure class_scores also scores the split with a point for each occurrence."
)
_TAGGED = "The paper splits the cluster with the most verbs. If most adjuvants are in another, that is split too."
_UNTAGGED = "No word is tagged as a verb, so each cluster is split."
_FINDING = "{where}, {which} splits into {halves}."


def verboid_split(measured: Measurements) -> Plate:
    words, stages, seed = WORDS.of(measured).encoder, before_and_after(measured), measured.settings["seed"]
    found = {stage: known(words.stages[stage]) for stage in stages}
    splits = {stage: panels.splits(clusters, words.classes, seed) for stage, clusters in found.items()}
    cuts = [(stage, parent, halves) for stage in stages for parent, halves in splits[stage].items()]
    tagged, columns = all(each.verboid is not None for each in found.values()), 2 if len(cuts) in (2, 4) else 3
    rows, note = math.ceil(len(cuts) / columns), _NOTE.format(which=_TAGGED if tagged else _UNTAGGED)
    title = f"Figure 11. Clusters of {language(measured, 'encoder')} words, split again"
    figure, findings = sheet(measured, title, 1.1 + 4.5 * rows, note, width=11.5), [] if tagged else [_UNTAGGED]
    numbers: dict[str, Any] = {stage: {} for stage in stages}
    for cell, (stage, parent, halves) in zip(split(figure, rows, columns), cuts, strict=False):
        owner = "verbs" if parent == found[stage].verboid else "adjuvants"
        which = f"the {owner}' cluster" if tagged else f"cluster {parent + 1}"
        heading(cell, f"{stages[stage]}: {which}")
        with or_reason(cell, findings):
            points = _across(found[stage].scores, halves)
            _panel(cell, points, halves, words)
            numbers[stage] |= panels.numbers(points, halves, words)
            if tagged:
                parts = " and ".join(map(_half, halves))
                findings.append(_FINDING.format(where=stages[stage], which=which, halves=parts))
    return Plate(figure, numbers, sentences(findings))


def _half(half: Cluster) -> str:
    return f"{half.number} ({', '.join(map(half.share, half.classes)) or 'no tags'})"


def _across(scores: np.ndarray, halves: Sequence[Cluster]) -> np.ndarray:
    """(words, 2). The first coordinate is the signed distance from the cut, which is negative for the first half."""
    if len(halves) < 2:
        raise TooLittleData("This cluster has a single word, so it can't be split.")
    one, other = (scores[half.members].mean(axis=0, dtype=float) for half in halves)
    normal, members = (other - one) / np.linalg.norm(other - one), np.r_[halves[0].members, halves[1].members]
    points = np.zeros((len(scores), 2))
    points[:, 0] = (scores - (one + other) / 2) @ normal
    rest = attempt(pca, scores[members] - np.outer(points[members, 0], normal), 1)
    points[members, 1] = rest.scores[:, 0] if isinstance(rest, Components) else 0
    return points


def _panel(cell: FigureBase, points: np.ndarray, halves: Sequence[Cluster], words: SideWords) -> None:
    counts, axes = cell.subplots(2, sharex=True, height_ratios=[1, 2.4])
    members = np.r_[halves[0].members, halves[1].members]
    own, classes = points[members], words.classes[members]
    step = np.ptp(own[:, 0]) / 24
    edges = step * np.arange(np.floor(own[:, 0].min() / step), np.ceil(own[:, 0].max() / step) + 1)  # one is the cut
    below = np.zeros(len(edges) - 1)
    for index, colour in (*enumerate(map(CLASS_COLOURS.get, WORD_CLASSES)), (UNTAGGED, UNTAGGED_COLOUR)):
        above = below + np.histogram(own[classes == index, 0], edges)[0]
        counts.stairs(above, edges, baseline=below, fill=True, color=colour, linewidth=0)
        below = above
    counts.set(ylabel="words", ylim=(0, None))
    counts.locator_params(axis="y", nbins=3, integer=True)
    panels.by_class(axes, own, classes, counts=False)
    for each in (counts, axes):
        each.axvline(0, color=INK, linestyle="--", linewidth=0.9)
    axes.set_xlabel(f"← {halves[0].number}     distance from the cut     {halves[1].number} →")
    axes.locator_params(nbins=5)
    described: dict[str, Any] = {"title": "\n".join(half.key(words, 48) for half in halves), "title_fontsize": 8}
    scale = 6 / panels.marker_size(len(own))
    legend_below(axes, ncols=3, markerscale=scale, handletextpad=0, columnspacing=0.8, alignment="left", **described)
