from itertools import combinations

import pytest

from figures import schematics
from figures.style import styled

NUMBERS = {"free_body": 1, "operations": 2, "neighbours": 3, "linear_and_add": 4, "architecture": 9}


@pytest.mark.parametrize("name", schematics.__all__)
@styled
def test_a_schematic_is_marked_as_ours_and_its_labels_can_be_read(name):
    plate = getattr(schematics, name)()
    figure = plate.figure
    assert figure.get_suptitle().startswith(f"Figure {NUMBERS[name]}. ")
    assert figure.get_supxlabel().startswith("Our own drawing")
    assert "not a measurement" in plate.finding
    assert not plate.numbers

    figure.draw_without_rendering()
    labels = [(text.get_text(), text.get_window_extent()) for text in figure.axes[0].texts if text.get_text()]
    assert [words for words, box in labels if figure.bbox.count_contains(box.corners()) < 4] == []
    assert [(a, b) for (a, one), (b, other) in combinations(labels, 2) if one.overlaps(other)] == []


def test_the_helices_stand_where_the_paper_places_them():
    axes = schematics.architecture().figure.axes[0]
    places = {text.get_text().partition(":")[0]: text.get_position() for text in axes.texts}
    first, second = (line.get_xydata()[0] for line in axes.lines if line.get_linestyle() == ":")
    assert first[0] == places["Encoder layer 4"][0]
    assert places["Encoder layer 4"][1] < first[1] < places["First helix"][1]
    assert second[0] == places["Decoder layer 2"][0]
    assert places["Decoder layer 2"][1] < second[1] < places["Decoder layer 3"][1]
    assert "the paper's claims, not our findings" in axes.figure.get_supxlabel()
