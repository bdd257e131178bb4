"""Figure 14: t-SNE of the words in mid-decoder."""

from dataclasses import replace

from experiments.analysis.errors import Unmeasured, known
from experiments.analysis.resampling import Estimate
from experiments.measure.parts.classes import CLASSES
from experiments.measure.parts.tsne import TSNE
from experiments.measure.parts.words import WORDS
from experiments.measurements import Measurements
from figures.panels import clusters as panels
from figures.sheets import amount, heading, language, sentences, sheet, split, stage_name
from figures.style import Plate

_NOTE = (
    "The {count:,} commonest of Figure 13's words, from their {width}-dimensional vectors without PCA: {iterations:,} "
    "iterations at perplexity {perplexity:.0f}. Distances between groups mean little in t-SNE. The clusters and their "
    "percentages are Figure 13's."
)
_ON_MAP = "Of a tagged word's {neighbours} nearest neighbours on the map, {same_class:.0%} have its class."
_CHANCE = "Chance gives {by_chance:.0%}."
_VECTORS = {"decoder": "The vectors themselves give {}.", "untrained_decoder": "Before training they give {}."}


def tsne_map(measured: Measurements) -> Plate:
    layout, words = TSNE.of(measured), WORDS.of(measured).decoder
    found, count = known(words.stages[layout.stage]), len(layout.points)
    clusters = panels.second_step(found, words.classes)
    mapped = [replace(cluster, members=cluster.members[cluster.members < count]) for cluster in clusters]
    title = f"Figure 14. t-SNE of {language(measured, 'decoder')} words after {stage_name(layout.stage)}"
    figure = sheet(measured, title, 6.8, _NOTE.format(count=count, **vars(layout)), width=11)
    (part,) = split(figure, 1)
    left, right = part.subplots(1, 2)
    panels.scatter(left, layout.points, mapped, [cluster.name for cluster in mapped])
    panels.gold_scatter(right, layout.points, words.classes[:count])
    left.set_title("By the clusters of Figure 13")
    for axes in (left, right):
        axes.set(xlabel="t-SNE 1", ylabel="t-SNE 2")

    numbers = {"clusters": panels.numbers(layout.points, mapped, words), "on_map": layout.on_map}
    if not layout.on_map:
        return Plate(figure, numbers, "Too few words have a gold tag to score the map.")
    vectors = _among_the_vectors(measured)
    scored = sentences(template.format(**vars(layout.on_map)) for template in (_ON_MAP, _CHANCE))
    controls = sentences(_VECTORS[model].format(amount(share, ".0%")) for model, share in vectors.items())
    heading(part, f"{scored}\n{controls}")
    return Plate(figure, numbers | {"among_the_vectors": vectors}, sentences([scored, controls]))


def _among_the_vectors(measured: Measurements) -> dict[str, Estimate]:
    if isinstance(found := CLASSES.open(measured), Unmeasured):
        return {}
    models = {"decoder": found.decoder, "untrained_decoder": found.untrained_decoder}
    return {model: each.neighbours for model, each in models.items() if not isinstance(each, Unmeasured)}
