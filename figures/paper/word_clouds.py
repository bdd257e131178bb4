"""Figure 12: the words of each cluster after the encoder."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from wordcloud import WordCloud

from experiments.analysis.errors import known
from experiments.measure.parts.words import WORDS
from experiments.measurements import Measurements
from figures.fonts import cloud_font
from figures.panels import clusters as panels
from figures.sheets import explain, language, sentences, sheet
from figures.style import CLASS_COLOURS, GREY, PALE, Plate
from transformer.data.treebanks import WORD_CLASSES

_WORDS = 40
_NOTE = (
    "The top row has the clusters of Figure 10, and the others the halves of Figure 11. A cloud has its cluster's "
    f"{_WORDS} commonest words at most, larger as they are commoner, with no stop list, in the colours of their gold "
    "classes. Function words are the commonest, so they stand out even where they are few."
)


def word_clouds(measured: Measurements) -> Plate:
    words = WORDS.of(measured).encoder
    found = known(words.stages[measured.stages.encoder_output])
    halves = panels.splits(found, words.classes, measured.settings["seed"])
    rows = [panels.first_step(found, words.classes), *halves.values()]
    shown = np.unique(np.concatenate([cluster.members[:_WORDS] for row in rows for cluster in row]))
    font = cloud_font(words.forms[shown].tolist())
    palette = [*map(CLASS_COLOURS.__getitem__, WORD_CLASSES), GREY]  # UNTAGGED is -1
    colours = {str(words.forms[row]): palette[words.classes[row]] for row in shown}

    title = f"Figure 12. {language(measured, 'encoder')} word clouds after the encoder"
    figure = sheet(measured, title, 1.1 + 2.55 * len(rows), sentences([_NOTE, font.note]), width=11)
    grid = figure.add_gridspec(len(rows), 3)
    numbers: dict[str, Any] = {}
    for place, clusters in enumerate(rows):
        for column, cluster in enumerate(clusters):
            counts = {str(words.forms[row]): int(words.counts[row]) for row in cluster.members[:_WORDS]}
            counts = {word: count for word, count in counts.items() if word in font.words}
            axes = figure.add_subplot(grid[place, column], title=cluster.name)
            numbers[cluster.name] = _cloud(axes, counts, colours, font.path)
    key = figure.add_subplot(grid[-1, -1])
    key.set_axis_off()
    if found.first.agreement:
        labels = [*(f"{name}s" for name in WORD_CLASSES), "no tag"]
        key.legend([Patch(color=colour) for colour in palette], labels, loc="center", fontsize=10)
    described = (f"Cluster {cluster.described(words)}." for row in rows for cluster in row)
    return Plate(figure, numbers, " ".join(described))


def _cloud(axes: Axes, counts: Mapping[str, int], colours: Mapping[str, str], font: str) -> dict[str, int]:
    """Returns the counts of the words that found a place."""
    cloud = WordCloud(
        font_path=font,
        width=520,  # laid out at the size that it is drawn in: enlarged letters outgrow their places
        height=330,
        max_font_size=46,
        min_font_size=12,
        margin=16,
        relative_scaling=0.3,
        prefer_horizontal=1,
        background_color="white",
        color_func=lambda word, **_: colours[word],
        random_state=0,
    )
    placed = [word for (word, _), *_ in cloud.generate_from_frequencies(counts).layout_] if counts else []
    if placed:
        axes.imshow(np.asarray(cloud.to_image()))
    else:
        explain(axes, "This cluster has no word that fits in a cloud.")
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color=PALE)
    return {word: counts[word] for word in placed}
