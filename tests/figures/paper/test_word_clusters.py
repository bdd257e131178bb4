import re

import pytest

from figures.style import CLASS_COLOURS
from tests.figures.planted import drawn, text_of, with_lead


def sizes(axes):
    return {line.get_color(): len(line.get_xdata()) for line in axes.lines}


def test_the_three_clusters_and_the_gold_classes_have_the_planted_sizes(planted_study):
    noun, verb, adjective, adjuvant = CLASS_COLOURS.values()
    for part in drawn("10", planted_study).figure.subfigs:
        clusters, gold, table = part.axes
        assert sizes(clusters) == {noun: 16, verb: 12, adjective: 6}
        assert sizes(gold) == {noun: 16, verb: 8, adjective: 6, adjuvant: 4}
        assert table.collections[0].get_array()[1].tolist() == pytest.approx([0, 2 / 3, 0, 1 / 3])


@pytest.mark.parametrize("name", ["13", "14", "digrams"])
def test_two_steps_give_each_class_its_colour(name, planted_study):
    assert sizes(drawn(name, planted_study).figure.axes[0]) == dict(
        zip(CLASS_COLOURS.values(), (16, 8, 6, 4), strict=True)
    )


@pytest.mark.parametrize("name", ["10", "13", "14", "digrams"])
def test_without_tags_no_cluster_gets_a_word_class(name, planted_study, untagged):
    plate = drawn(name, with_lead(planted_study, untagged))
    assert not re.search("noun|verb|Purity", text_of(plate) + plate.finding)
    assert sizes(plate.figure.axes[0]).keys().isdisjoint(CLASS_COLOURS.values())
