import pytest

from tests.figures.planted import drawn, histories


def test_the_ratio_runs_from_before_training_on_the_family_that_has_the_papers_w(tmp_path):
    plate = drawn("ratio", histories(tmp_path, {0.3: -0.5}) + histories(tmp_path, {"linear-add": 0}, "paper"))
    encoder, decoder = (axes.get_legend_handles_labels()[0][0] for axes in plate.figure.axes)
    assert encoder.get_xdata().tolist() == [0, 1, 2, 3]
    assert encoder.get_ydata() == pytest.approx([0.225, 0.6, 1.1, 1.6])
    assert decoder.get_ydata() == pytest.approx([0.225, 1.1, 1.6, 2.1])
