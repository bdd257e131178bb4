import pytest

from experiments.analysis.errors import TooLittleData
from tests.figures.planted import drawn, histories

SMALL = {"add": 0, 0.3: 0.1, "linear-add": 0.05, "linear": 0.2}


def test_each_difference_is_shown_at_both_sizes(tmp_path):
    paper = histories(tmp_path, {"add": 0, 0.3: 0.04, "linear-add": -0.06, 2: 1}, "paper", seeds=1, epochs=6)
    plate = drawn("presets", histories(tmp_path, SMALL) + paper)
    for axes, scale in zip(plate.figure.axes, (1, 2), strict=True):
        assert {each.get_label(): list(each[0].get_xdata() / scale) for each in axes.containers} == {
            "small, epoch 3": pytest.approx([0.11, 0.055]),
            "paper, epoch 3": pytest.approx([0.02, -0.03]),
            "paper, epoch 6": pytest.approx([0.04, -0.06]),
        }
    assert " 1 of 2 " in plate.finding and len(plate.runs) == 3 * 3 + 3


def test_one_method_at_the_papers_size_gives_no_figure(tmp_path):
    with pytest.raises(TooLittleData):
        drawn("presets", histories(tmp_path, SMALL) + histories(tmp_path, {"linear-add": 0}, "paper"))
