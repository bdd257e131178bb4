import numpy as np

from experiments.measure.parts.words import SideWords
from figures.panels.clusters import named
from figures.style import CLASS_COLOURS

# Commonest first: two adjuvants lead a cluster of verbs.
FORMS = np.array(["this", "with", "make", "take", "know", "house", "tree", "good", "then", "xxxx", "goes"])
CLASSES = np.array([3, 3, 1, 1, 1, 0, 0, 2, 3, -1, 1])
LABELS = np.array([0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 3])
WORDS = SideWords(np.arange(11), FORMS, np.ones(11), CLASSES, 4, {})


def test_examples_are_of_the_class_that_they_follow():
    verbs, mixed, untagged, _ = (each.described(WORDS) for each in named(LABELS, LABELS, CLASSES))
    assert verbs.endswith("60% verbs (make, take, know)")
    assert mixed.endswith("50% nouns (house, tree), 25% adjectives (good)")
    assert untagged.endswith("xxxx")


def test_only_a_majority_gives_a_cluster_a_classes_colour():
    colours = [each.colour for each in named(LABELS, LABELS, CLASSES)]
    assert colours[0] == CLASS_COLOURS["verb"]
    assert len({*colours[1:], *CLASS_COLOURS.values()}) == 3 + 4


def test_halves_are_lettered_after_their_parent():
    assert [each.number for each in named(LABELS, np.array([0, 1, 1, 2])[LABELS], CLASSES)] == ["1", "2a", "2b", "3"]
