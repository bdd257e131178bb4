"""Figure 5, on histories with planted effects."""

import numpy as np
import pytest

from experiments.analysis.errors import TooLittleData
from experiments.study.study import Study
from figures.catalogue import draw
from tests.figures.planted import drawn, histories, history, text_of

EFFECTS = {"add": 0, 0.1: 0.1, 0.3: -0.02, 2: 0.05, "linear-add": -0.04}


@pytest.fixture
def runs(tmp_path):
    return histories(tmp_path, EFFECTS)


def line(axes, label):
    [found] = (each for each in axes.lines if each.get_label().startswith(f"{label}:"))
    return found


def test_the_sweep_plots_the_planted_losses_and_differences(runs):
    validation, training, gaps, training_gaps = drawn("5a", runs).figure.axes
    losses = 3.1 + 1.1 * np.array([0.1, -0.02, 0, 0.05])
    assert validation.lines[-1].get_xydata() == pytest.approx(np.c_[[0.1, 0.3, 1, 2], losses])
    assert training.lines[-1].get_ydata() == pytest.approx(2 * losses)
    assert line(gaps, "w = 0.3 minus w = 2").get_ydata() == pytest.approx(-0.07 * 1.1 * np.arange(1, 4) / 3)
    assert line(training_gaps, "w = 0.3 minus add").get_ydata() == pytest.approx(-0.04 * 1.1 * np.arange(1, 4) / 3)


def test_the_band_is_students_interval(runs):
    gaps = drawn("5b", runs).figure.axes[2]
    band = gaps.collections[1].get_paths()[0].vertices  # linear-add's, whose seeds end at -0.040, -0.044 and -0.048
    last = band[band[:, 0] == 3, 1]
    assert (last.min(), last.max()) == pytest.approx(-0.044 + 4.3027 * 0.004 / np.sqrt(3) * np.array([-1, 1]), abs=1e-6)


@pytest.mark.parametrize("effect", [3, np.nan])
def test_one_bad_weight_does_not_flatten_the_rest(runs, tmp_path, effect):
    plate = drawn("5a", runs + histories(tmp_path, {0.03: effect}))
    validation, _, gaps, _ = plate.figure.axes
    low, high = validation.get_ylim()
    assert low < 2.98 and 3.32 < high < 3.6
    assert f"{3.1 + 1.1 * effect:.3f} off scale" in text_of(plate)
    heights = gaps.transData.transform([(3, 0), (3, -0.022)])[:, 1]
    assert np.ptp(heights) > 0.03 * gaps.bbox.height


def test_no_seed_is_hidden_by_its_mean_or_by_another_seed(runs):
    figure = drawn("5a", runs).figure
    marks = np.concatenate([each.get_transform().transform(each.get_xydata()) for each in figure.axes[0].lines])
    assert len(marks) == 4 * (3 + 1)
    assert np.diff(np.sort(marks[:, 0] * 72 / figure.dpi)).min() > 3  # points, a seed's width


def test_the_largest_preset_that_has_runs_to_compare_is_shown(runs, tmp_path):
    def presets(figure, more):
        plate = drawn(figure, runs + more)
        shown = [name.split()[1].rstrip(",") for name in plate.numbers]
        assert text_of(plate).count("not the paper's size") == shown.count("small")
        return shown

    alone = [history(tmp_path, "linear-add", 0, 0, "paper")]
    pair = histories(tmp_path, {"add": 0, 0.3: 0.1}, "paper", seeds=1)
    assert presets("5a", alone) == presets("5b", alone) == ["small"]
    assert presets("5b", alone + pair) == ["paper"]
    assert presets("5a", alone + pair) == ["paper", "small"]  # claim 1b needs a w on either side, and rests on small


def test_a_figure_names_only_the_runs_that_it_draws(runs, tmp_path):
    (item,) = draw(Study.of([*runs, history(tmp_path, "linear-add", 0, 0, "paper")]), [], tmp_path, only=["5a"])
    assert set(item.source.split(", ")) == {run.name for run in runs if run.config.model.combiner != "linear-add"}


def test_seven_methods_have_their_own_looks_and_no_key_covers_a_panel(runs, tmp_path):
    others = {"linear": 0.1, "mine:GatedCombiner": 0.2, "mine:AddCombiner": 0.3, "mine:LongerNamedCombiner": 0.4}
    figure = drawn("5b", runs + histories(tmp_path, others, seeds=1)).figure
    figure.draw_without_rendering()
    curves, labels = figure.axes[0].get_legend_handles_labels()
    assert len({curve.get_color() for curve in curves}) == len(set(labels)) == 7
    assert line(figure.axes[2], "add (mine:AddCombiner) minus add").get_ydata()[-1] == pytest.approx(0.3)
    for key in (axes.get_legend().get_window_extent() for axes in figure.axes):
        assert figure.bbox.count_contains(key.corners()) == 4
        assert not any(key.overlaps(axes.bbox) for axes in figure.axes)
    assert min(axes.bbox.height for axes in figure.axes) > 1.5 * figure.dpi


def test_a_lone_run_has_no_empty_panel(tmp_path):
    lone = [history(tmp_path, "linear-add", 0, 0)]
    assert [len(axes.lines) for axes in drawn("5b", lone).figure.axes] == [1, 1]
    with pytest.raises(TooLittleData, match="make sweep-w"):
        drawn("5a", lone)


def test_a_weight_of_zero_is_drawn(tmp_path):
    plate = drawn("5a", histories(tmp_path, {0: 1, "add": 0}, "toy", seeds=1))
    plate.figure.draw_without_rendering()
    assert plate.figure.axes[0].get_xlim()[0] <= 0 and "TOY" in plate.figure.get_supxlabel()
