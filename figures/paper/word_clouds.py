"""Figure 12: the words of each cluster after the encoder."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import findfont
from wordcloud import WordCloud

from experiments.measurements import Measurements
from figures.panels import clusters as panels
from figures.sheets import explain, language, sheet, stages
from figures.style import COLOURS, PALE, Plate, styled

_WORDS = 60


@styled
def word_clouds(measured: Measurements) -> Plate:
    words, found = panels.word_clusters(measured, stages(measured, "encoder")[-1])
    class_names = measured["words"]["class_names"]
    splits = [panels.halves(found, class_names, parent) for parent in panels.split_clusters(found)]
    rows = [panels.named(found, "first", class_names), *splits]
    title = f"Figure 12. {language(measured, 'encoder')} word clouds after the encoder"
    note = (
        f"Above, the clusters of Figure 10. Below, the halves of Figure 11. Each cloud has its cluster's {_WORDS} "
        "commonest words at most, larger as they are commoner, with no stop list. The tokenizer strips accents."
    )
    figure = sheet(measured, title, 1 + 2.7 * len(rows), note, width=11)
    grid = figure.add_gridspec(len(rows), 6)
    numbers: dict[str, Any] = {}
    for row, clusters in enumerate(rows):
        for column, cluster in enumerate(clusters):
            start = 2 * column + 3 - len(clusters)  # a short row is centred
            axes = figure.add_subplot(grid[row, start : start + 2], title=cluster.name)
            shown = cluster.members[:_WORDS]
            counts = dict(zip(words["forms"][shown].tolist(), words["counts"][shown].tolist(), strict=True))
            _cloud(axes, counts, COLOURS[cluster.look])
            numbers[cluster.name] = counts
    examples = (f"{name} ({', '.join(list(counts)[:3])})." for name, counts in numbers.items())
    return Plate(figure, numbers, "Each cluster, with its commonest words. " + " ".join(examples))


def _cloud(axes: Axes, counts: dict[str, int], colour: str) -> None:
    cloud = WordCloud(
        font_path=str(findfont("DejaVu Sans")),
        width=330,
        height=240,
        scale=2.5,  # laid out small, which is quick, and drawn large
        max_font_size=50,
        min_font_size=6,
        margin=5,
        relative_scaling=0.4,
        prefer_horizontal=1,
        background_color="white",
        color_func=lambda *_, **__: colour,
        random_state=0,
    )
    if cloud.generate_from_frequencies(counts).layout_:
        axes.imshow(np.asarray(cloud.to_image()))
    else:
        explain(axes, "This cluster has no word that fits in a cloud.")
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color=PALE)
