from dataclasses import replace

import pytest

from experiments.analysis.errors import TooLittleData
from tests.figures.planted import drawn, histories


def test_the_ratio_runs_from_before_training_on_the_family_that_has_the_papers_w(tmp_path):
    plate = drawn("ratio", histories(tmp_path, {0.3: -0.5}) + histories(tmp_path, {"linear-add": 0}, "paper"))
    encoder, decoder = (axes.get_legend_handles_labels()[0][0] for axes in plate.figure.axes)
    assert encoder.get_xdata().tolist() == [0, 1, 2, 3]
    assert encoder.get_ydata() == pytest.approx([0.225, 0.6, 1.1, 1.6])
    assert decoder.get_ydata() == pytest.approx([0.225, 1.1, 1.6, 2.1])


def test_a_combiner_that_ignores_position_is_left_out(tmp_path):
    none = dict.fromkeys(("encoder_ratio", "decoder_ratio"))
    blind = [replace(run, initial_ratios=none) for run in histories(tmp_path, {"mine:Meaning": 0})]
    for run in blind:
        run.save_history([row | none for row in run.history()])
    [numbers] = drawn("ratio", histories(tmp_path, {0.3: -0.5}) + blind).numbers.values()
    assert [len(methods) for methods in numbers.values()] == [1, 1]
    with pytest.raises(TooLittleData):
        drawn("ratio", blind)
