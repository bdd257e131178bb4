from dataclasses import replace

import numpy as np
import pytest

from experiments.measure.parts import EPOCH_SHAPES, EPOCHS
from tests.figures.planted import drawn, text_of, with_lead, with_part


def test_the_planted_helix_appears_after_epoch_0(planted, planted_study):
    plate = drawn("epochs", planted_study)
    assert [each == "helix" for each in plate.numbers["helix_test"]["encoder.2"]] == [False, True]
    points = plate.numbers["curves"]["encoder.2"]["1"]["points"]
    assert np.linalg.norm(points[:, :2], axis=1) == pytest.approx(9, abs=0.5)
    recorded = replace(planted, parts=planted.parts | {"epochs": replace(planted.parts["epochs"], recorded=True)})
    assert "Recorded" in text_of(drawn("epochs", with_lead(planted_study, recorded)))
    assert "Recorded" not in text_of(plate)


def test_a_long_training_has_a_table_of_spaced_epochs_that_ends_with_the_last(planted, planted_study):
    for recipe in (EPOCHS, EPOCH_SHAPES):
        planted = with_part(planted, recipe, dict.fromkeys(map(str, range(60)), recipe.of(planted)["1"]))
    plate = drawn("epochs", with_lead(planted_study, planted))
    assert [int(label.get_text()) for label in plate.figure.axes[2].get_xticklabels()] == list(range(2, 60, 3))
    assert plate.numbers["helix_test"]["encoder.2"] == ["helix"] * 60
