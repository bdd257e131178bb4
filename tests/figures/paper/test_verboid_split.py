from dataclasses import replace

import numpy as np

from experiments.measure.parts import WORDS
from experiments.measure.parts.words import clusters
from figures.style import CLASS_COLOURS
from tests.figures.planted import drawn, with_lead, with_part


def sides(axes, name):
    """How many words of a class lie on each side of the cut."""
    x = np.concatenate([line.get_xdata() for line in axes.lines if line.get_color() == CLASS_COLOURS[name]])
    return [np.sum(x < 0), np.sum(x > 0)]


def test_the_cut_parts_the_planted_verbs_from_the_adjuvants(planted_study):
    before, after = drawn("11", planted_study).figure.subfigs
    for counts, axes in (before.axes, after.axes):
        assert (sides(axes, "verb"), sides(axes, "adjuvant")) == ([8, 0], [0, 4])
        assert counts.patches[-1].get_data().values.sum() == 12


def test_adjuvants_among_the_adjectives_get_a_split_of_their_own(planted, planted_study):
    words = WORDS.of(planted)
    classes = words.encoder.classes
    centres = np.array([(9, 0, 0, 0, 0), (0, 9, 0, 0, 0), (-9, 0, 1.5, 0, 0), (-9, 0, -1.5, 0, 0)])
    found = clusters(centres[classes] + 0.1 * np.random.default_rng(0).normal(size=(len(classes), 5)), classes, 0)
    encoder = replace(words.encoder, stages=words.encoder.stages | {"encoder.2": found})
    study = with_lead(planted_study, with_part(planted, WORDS, replace(words, encoder=encoder)))
    _, verbs, adjuvants = (part.axes[1] for part in drawn("11", study).figure.subfigs)
    assert sum(sides(verbs, "verb")) == 8 and min(sides(verbs, "verb")) > 0
    assert (sides(adjuvants, "adjective"), sides(adjuvants, "adjuvant")) == ([6, 0], [0, 4])
    assert len(drawn("12", study).numbers["Cluster 2a: 100% adjectives"]) == 6


def test_without_tags_every_cluster_is_split(planted_study, untagged):
    assert [len(each) for each in drawn("11", with_lead(planted_study, untagged)).numbers.values()] == [6, 6]
