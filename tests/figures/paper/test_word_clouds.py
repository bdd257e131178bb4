from dataclasses import replace

import numpy as np
from matplotlib.colors import to_rgb

from experiments.measure.parts import WORDS
from figures.style import CLASS_COLOURS
from tests import planted_run
from tests.figures.planted import drawn, text_of, with_lead, with_part


def test_each_cloud_has_its_words_in_their_classes_colours(planted_study):
    plate = drawn("12", planted_study)
    assert [len(words) for words in plate.numbers.values()] == [16, 12, 6, 8, 4]
    assert sorted(plate.numbers["Cluster 2b: 100% adjuvants"]) == planted_run.WORDS[-4:]
    pixels = plate.figure.axes[1].images[0].get_array()
    inked = [(pixels == np.round(255 * np.array(to_rgb(each)))).all(axis=2).any() for each in CLASS_COLOURS.values()]
    assert inked == [False, True, False, True]


def test_words_that_no_font_has_or_that_do_not_fit_are_left_out(planted, planted_study):
    words = WORDS.of(planted)
    spoilt = {0: "{}\U0010fffd", 2: "{0}" * 40}
    forms = [
        spoilt.get(each, "{}").format(form)
        for form, each in zip(words.encoder.forms, words.encoder.classes, strict=True)
    ]
    measured = with_part(planted, WORDS, replace(words, encoder=replace(words.encoder, forms=np.array(forms))))
    plate = drawn("12", with_lead(planted_study, measured))
    assert [len(words) for words in plate.numbers.values()] == [0, 12, 0, 8, 4]
    assert "letters: 16." in text_of(plate)
