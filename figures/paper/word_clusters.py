"""Figures 10, 11 and 13: clusters of words by their single deltas."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from experiments.analysis.pca import half_range, pca
from experiments.measurements import Measurements
from figures.panels import clusters as panels
from figures.sheets import explain, language, mid_decoder, sheet, split, stage_name, stage_tick, stages
from figures.style import BLUE, GREY, VERMILION, Plate, styled

_RECIPE = "k-means++ uses five components; two are drawn."


def _before_and_after(measured: Measurements) -> dict[str, str]:
    return {"encoder.combiner": "Before attention", stages(measured, "encoder")[-1]: "After the encoder"}


@styled
def source_clusters(measured: Measurements) -> Plate:
    """Figure 10."""
    title = f"Figure 10. Three clusters of {language(measured, 'encoder')} words"
    figure = sheet(measured, title, 7.6, f"{panels.method(measured, 'encoder')} {_RECIPE}", width=11)
    class_names, numbers, findings = measured["words"]["class_names"], {}, []
    for column, (stage, heading) in zip(split(figure, 1, 2), _before_and_after(measured).items(), strict=True):
        words, found = panels.word_clusters(measured, stage)
        clusters, agreement = panels.named(found, "first", class_names), found["first"]["agreement"]
        above, below = split(column, 2, height_ratios=[2.7, 1])
        panels.scatter(axes := above.subplots(), found["scores"], clusters, words["forms"])
        axes.set_title(heading + (f": {panels.agreement_text(agreement)}" if agreement else ""))
        table, elbow = below.subplots(1, 2, width_ratios=[1.7, 1])
        panels.composition(table, clusters, class_names)
        panels.elbow(elbow, found["elbow"])
        numbers[stage] = {"agreement": agreement, "elbow": found["elbow"], "classes": class_names}
        numbers[stage]["clusters"] = panels.numbers(found["scores"], clusters, words["forms"])
        findings.append(
            f"{heading}: {panels.agreement_text(agreement) + ', ' if agreement else ''}"
            f"elbow at {found['elbow']['clusters'] or 'no number of'} clusters, "
            f"99% of the words within ±{half_range(found['scores']):.1f} on PC1 and PC2."
        )
    return Plate(figure, numbers, " ".join([*findings, _baseline(agreement)]))


@styled
def verboid_split(measured: Measurements) -> Plate:
    """Figure 11. Without tags no cluster is known to be the verboid one, and each has a row."""
    headings, class_names = _before_and_after(measured), measured["words"]["class_names"]
    first = panels.word_clusters(measured, "encoder.combiner")[1]
    rows, tagged = len(panels.split_clusters(first)), first["verboid"] is not None
    which = "The verboid" if tagged else "Each"
    title = f"Figure 11. {which} cluster of {language(measured, 'encoder')} words, split again"
    note = "The verboid cluster is the one with the most verbs." if tagged else "No word is tagged as a verb."
    note += " A second k-means++ splits it" if tagged else " So a second k-means++ splits each cluster"
    note += " in the same five dimensions. The axes are that cluster's own principal components."
    figure = sheet(measured, title, 6.4 if tagged else 10, note, width=11)
    numbers: dict[str, Any] = {"classes": class_names}
    findings = []
    for column, (stage, heading) in zip(split(figure, 1, 2), headings.items(), strict=True):
        words, found = panels.word_clusters(measured, stage)
        cells = split(column, 2, height_ratios=[3.6, 1]) if tagged else split(column, rows)
        numbers[stage] = {}
        for cell, parent in zip(cells, panels.split_clusters(found), strict=False):
            halves, members = panels.halves(found, class_names, parent), found["first"]["labels"] == parent
            axes = cell.subplots()
            axes.set_title(f"{heading}: cluster {parent + 1} of Figure 10")
            if len(halves) < 2:
                explain(axes, "This cluster has a single word, so it can't be split.")
                continue
            points = np.zeros((len(members), 2))
            points[members] = pca(found["scores"][members], 2).scores
            panels.scatter(axes, points, halves, words["forms"])
            numbers[stage] |= panels.numbers(points, halves, words["forms"])
        if tagged:
            panels.composition(cells[1].subplots(), halves, class_names)
            findings.append(f"{heading}: {'; '.join(half.name.replace(':', ' is').lower() for half in halves)}.")
    return Plate(figure, numbers, " ".join(findings) or "No word is tagged as a verb, so each cluster is split.")


@styled
def target_clusters(measured: Measurements) -> Plate:
    """Figure 13."""
    stage, class_names = mid_decoder(measured), measured["words"]["class_names"]
    words, found = panels.word_clusters(measured, stage)
    clusters, agreement = panels.named(found, "second", class_names), found["second"]["agreement"]
    title = f"Figure 13. {language(measured, 'decoder')} words after {stage_name(stage)}, clustered in two steps"
    figure = sheet(measured, title, 7.8, f"{panels.method(measured, 'decoder')} {_RECIPE}", width=11)
    above, below = split(figure, 2, height_ratios=[2.5, 1])
    left, right = above.subplots(1, 2)
    panels.scatter(left, found["scores"], clusters, words["forms"])
    left.set_title("Clusters" + (f": {panels.agreement_text(agreement)}" if agreement else ""))
    panels.gold_scatter(right, found["scores"], words["classes"], class_names)
    right.set_title("The same points by gold class")
    table, elbow, layers = below.subplots(1, 3, width_ratios=[1.3, 0.8, 1.4])
    panels.composition(table, clusters, class_names)
    panels.elbow(elbow, found["elbow"])
    by_layer = {name: at["second"]["agreement"] for name, at in words["stages"].items() if "problem" not in at}
    numbers = {"clusters": panels.numbers(found["scores"], clusters, words["forms"]), "elbow": found["elbow"]}
    numbers |= {"classes": class_names, "agreement": by_layer}
    if not agreement:
        explain(layers, "Comparing the layers needs gold tags.")
        return Plate(figure, numbers, f"Two steps give {len(clusters)} clusters. {panels.NO_TAGS}")
    _by_layer(layers, by_layer)
    best = max(by_layer, key=lambda name: by_layer[name]["nmi"])
    finding = (
        f"After {stage_name(stage)}, {len(clusters)} clusters have {panels.agreement_text(agreement)}. The decoder's "
        f"highest NMI is {by_layer[best]['nmi']:.2f} ({stage_name(best)}). {_baseline(agreement)}"
    )
    return Plate(figure, numbers, finding)


def _by_layer(axes: Axes, agreements: dict[str, dict[str, float]]) -> None:
    ticks = [stage_tick(stage) for stage in agreements]
    for key, label, line, colour in (
        ("purity", "purity", "o-", BLUE),
        ("majority", "majority class", ":", GREY),
        ("nmi", "NMI", "s-", VERMILION),
    ):
        axes.plot(ticks, [agreement[key] for agreement in agreements.values()], line, label=label, color=colour)
    axes.set(title="The same recipe at each decoder layer", xlabel="layer", ylim=(0, 1.05))
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def _baseline(agreement: dict[str, Any] | None) -> str:
    if not agreement:
        return panels.NO_TAGS
    return f"The majority class gives {agreement['majority']:.2f} on the {agreement['tagged']:,} tagged words."
