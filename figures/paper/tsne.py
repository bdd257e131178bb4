"""Figure 14: t-SNE of the words in mid-decoder."""

from dataclasses import replace

from experiments.measurements import Measurements
from figures.panels import clusters as panels
from figures.sheets import checked, language, sheet, stage_name
from figures.style import Plate, styled


@styled
def tsne_map(measured: Measurements) -> Plate:
    layout, class_names = checked(measured["tsne"]), measured["words"]["class_names"]
    words, found = panels.word_clusters(measured, layout["stage"])
    points = layout["points"]
    clusters = [
        replace(c, members=c.members[c.members < len(points)]) for c in panels.named(found, "second", class_names)
    ]
    title = f"Figure 14. t-SNE of {language(measured, 'decoder')} words after {stage_name(layout['stage'])}"
    method = (
        f"The {len(points):,} commonest of Figure 13's words, from their {layout['width']}-dimensional vectors without "
        f"PCA: {layout['iterations']:,} iterations at perplexity {layout['perplexity']:.0f}."
    )
    note = f"{method} Distances between groups mean little in t-SNE. The clusters' percentages are Figure 13's."
    figure = sheet(measured, title, 6.5, note, width=11)
    left, right = figure.subplots(1, 2)
    panels.scatter(left, points, clusters, words["forms"])
    panels.gold_scatter(right, points, words["classes"][: len(points)], class_names)
    for axes, heading in ((left, "By the clusters of Figure 13"), (right, "By gold class")):
        axes.set(title=heading, xlabel="t-SNE 1", ylabel="t-SNE 2")
    if near := layout["on_map"]:
        result = (
            f"Of a tagged word's {near['neighbours']} nearest tagged neighbours on the map, {near['same_class']:.0%} "
            f"have its gold class, against {layout['in_vectors']['same_class']:.0%} among the vectors themselves and "
            f"{near['by_chance']:.0%} by chance."
        )
    else:
        result = "Too few words have a gold tag to score the map."
    numbers = layout | {"words": words["forms"][: len(points)], "clusters": found["second"]["labels"][: len(points)]}
    numbers |= {"gold": words["classes"][: len(points)], "classes": class_names}
    return Plate(figure, numbers, f"{method} {result}")
