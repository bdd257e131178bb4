"""Claim 18a: the number of clusters that the elbow method gives after the encoder."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from experiments.analysis.errors import TooLittleData, known
from experiments.claims.word_classes import CLUSTERS
from experiments.claims.wording import spans
from experiments.measure.parts.classes import CLASSES
from experiments.measure.parts.words import WORDS
from experiments.measurements import Measurements
from figures.panels.class_rows import POINTS, POINTS_NOTE
from figures.sheets import legend_below, or_reason, sentences, sheet
from figures.style import BLUE, GREY, INK, SKY, Plate

_NOTE = (
    "Inertia is the points' squared distance from their cluster's centre, as a share of that with one cluster. The "
    "elbow is where its curve bends most, by the Kneedle rule. The Gaussian cloud has the words' spread and no "
    f"clusters. {POINTS_NOTE} Dashes mark the paper's {CLUSTERS}."
)
_FINDING = "Over the searches, the elbow is at {words} clusters. One Gaussian cloud gives {cloud}."


def elbow(measured: Measurements) -> Plate:
    figure = sheet(measured, "How many clusters of source words are there? (claim 18a)", 4.7, _NOTE)
    curve, searches = figure.subplots(1, 2, width_ratios=[1, 1.1])
    numbers: dict[str, Any] = {}
    findings: list[str] = []
    with or_reason(curve, findings):
        numbers["inertia"] = _inertia(curve, measured)
    with or_reason(searches, findings):
        found = numbers["elbows"] = _searches(searches, measured)
        words, cloud = (_counts([each[key] for each in found.values()]) for key in ("sample", "one_cloud"))
        findings.append(_FINDING.format(words=words, cloud=cloud))
    return Plate(figure, numbers, sentences(findings))


def _counts(elbows: list[int]) -> str:
    return spans(sorted(set(elbows) - {0})) or "no number of"


def _inertia(axes: Axes, measured: Measurements) -> np.ndarray:
    inertia = known(WORDS.of(measured).encoder.stages[measured.stages.encoder_output]).elbow.inertia
    if not len(inertia):
        raise TooLittleData("There are too few different words for an elbow.")
    counts = np.arange(1, len(inertia) + 1)
    axes.plot(counts, inertia, marker="o", color=BLUE)
    axes.axvline(CLUSTERS, color=INK, linestyle="--", linewidth=0.9)
    axes.set(title="A point for each word", xlabel="clusters", ylabel="inertia", xticks=counts, ylim=(0, 1.05))
    return inertia


def _searches(axes: Axes, measured: Measurements) -> dict[str, dict[str, Any]]:
    searches = {
        f"{POINTS[points]},\nup to {largest} clusters tried": elbows
        for points, at in known(CLASSES.of(measured).encoder).items()
        for largest, elbows in at.elbows.items()
    }
    rows, found = np.arange(len(searches)), list(searches.values())
    for row, each in enumerate(found):
        counts, times = np.unique(each.resamples, return_counts=True)
        label = None if row else "resamples of the sentences, by area"
        axes.scatter(counts, [row] * len(counts), 300 * times / times.sum(), SKY, alpha=0.4, lw=0, label=label)
    axes.plot([each.sample for each in found], rows, "o", color=BLUE, label="the sample")
    axes.plot([each.one_cloud for each in found], rows + 0.3, "x", color=GREY, label="one Gaussian cloud")
    axes.axvline(CLUSTERS, color=INK, linestyle="--", linewidth=0.9)
    seen = [CLUSTERS, *(count for each in found for count in (each.sample, each.one_cloud, *each.resamples))]
    ticks = range(min(seen), max(seen) + 1)
    axes.set_xticks(ticks, [str(tick or "none") for tick in ticks])
    axes.set_yticks(rows, searches)
    axes.set(title="Where the elbow is", xlabel="clusters", xlim=(ticks[0] - 0.5, ticks[-1] + 0.5))
    axes.set_ylim(len(rows) - 0.4, -0.6)
    legend_below(axes, labelspacing=0.8)
    return {label.replace("\n", " "): vars(each) for label, each in searches.items()}
