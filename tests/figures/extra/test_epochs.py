from dataclasses import replace

import numpy as np
import pytest

from tests.figures.planted import drawn, text_of, with_lead


def test_the_planted_helix_appears_after_epoch_0(planted, planted_study):
    plate = drawn("epochs", planted_study)
    assert [each == "helix" for each in plate.numbers["helix_test"]["encoder.2"]] == [False, True]
    points = plate.numbers["curves"]["encoder.2"]["1"]["points"]
    assert np.linalg.norm(points[:, :2], axis=1) == pytest.approx(9, abs=0.5)
    recorded = replace(planted, parts=planted.parts | {"epochs": replace(planted.parts["epochs"], recorded=True)})
    assert "Recorded" in text_of(drawn("epochs", with_lead(planted_study, recorded)))
    assert "Recorded" not in text_of(plate)
