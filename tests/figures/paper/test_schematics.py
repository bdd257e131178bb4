from itertools import combinations

import numpy as np
import pytest
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from figures.entry import Schematic
from figures.style import styled
from figures.table import ENTRIES


@pytest.mark.parametrize("entry", [each for each in ENTRIES if isinstance(each, Schematic)], ids=lambda each: each.stem)
@styled
def test_a_schematics_labels_are_on_the_page_and_clear_of_each_other(entry):
    figure = entry.function().figure
    figure.draw_without_rendering()
    labels = [(text.get_text(), text.get_window_extent()) for text in figure.axes[0].texts if text.get_text()]
    assert len(labels) > 10
    assert [words for words, box in labels if figure.bbox.count_contains(box.corners()) < 4] == []
    assert [(a, b) for (a, one), (b, other) in combinations(labels, 2) if one.overlaps(other)] == []


@pytest.mark.parametrize("stem", ["fig04_linear_and_add", "fig09_architecture"])
@styled
def test_a_block_diagrams_words_fit_their_boxes_and_an_arrow_meets_each_box(stem):
    [entry] = (each for each in ENTRIES if each.stem == stem)
    figure = entry.function().figure
    figure.draw_without_rendering()
    axes = figure.axes[0]
    boxes = [each for each in axes.patches if isinstance(each, FancyBboxPatch) and each.get_linestyle() != "--"]
    arrows = [each.get_path().vertices for each in axes.patches if isinstance(each, FancyArrowPatch)]
    touched, labels = axes.transData.transform(np.concatenate(arrows)), [t.get_window_extent() for t in axes.texts]
    assert len(boxes) > 5
    for box in (each.get_window_extent() for each in boxes):
        [label] = (each for each in labels if each.width and box.contains(*each.corners().mean(axis=0)))
        assert box.count_contains(label.corners()) == 4
        assert box.padded(0.05 * figure.dpi).count_contains(touched)
