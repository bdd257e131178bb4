"""Figure 5 and its statistics, on histories with planted effects."""

from dataclasses import replace

import numpy as np
import pytest

from experiments.study.families import families
from experiments.study.paired import paired_difference
from experiments.study.presets import preset_config
from figures.catalogue import draw
from figures.losses import loss_by_epoch, loss_by_weight
from transformer.training.run import COLUMNS, Run


def planted(folder, combiner, w, seed, effect, preset="small", epochs=3):
    """Its validation loss is the epoch's, plus a tenth of the seed, plus the effect."""
    config = preset_config(preset, combiner, w, seed, epochs)
    ratios = {"encoder_ratio": 0.75 * config.model.w, "decoder_ratio": 0.75 * config.model.w}
    run = Run(folder / config.run_name("f"), config, "corpus", "f", ("xx", "yy"), True, [], ratios)
    rows = [{"epoch": epoch, "validation_loss": 6 - epoch + seed / 10 + effect} for epoch in range(1, epochs + 1)]
    run.save_history([dict.fromkeys(COLUMNS, 1) | row for row in rows])
    return run


@pytest.fixture
def runs(tmp_path):
    methods = [("add", None, 0), ("weighted", 0.3, -0.02), ("weighted", 2, 0.05), ("linear-add", None, -0.04)]
    return [planted(tmp_path, combiner, w, seed, effect) for combiner, w, effect in methods for seed in range(3)]


def test_pairing_removes_what_the_seeds_share():
    found = paired_difference({0: 11.0, 1: 22.0, 2: 33.0, 7: 0.0}, {0: 10.0, 1: 20.0, 2: 30.0})
    assert found.seeds == (0, 1, 2)
    assert found.mean == 2
    assert found.margin == pytest.approx(4.3027 / np.sqrt(3), abs=1e-4)
    assert paired_difference({0: 1.0}, {0: 3.0}).margin is None
    assert paired_difference({0: 1.0}, {1: 3.0}) is None


def test_the_sweep_finds_the_planted_differences(runs):
    plate = loss_by_weight(runs)
    (numbers,) = plate.numbers.values()
    assert numbers["w"] == [0.3, 1, 2]
    assert [row["mean"] for row in numbers["difference_from_add"]] == pytest.approx([-0.02, 0.05])
    assert numbers["means"]["validation_loss"] == pytest.approx([3.08, 3.1, 3.15])
    assert "3.080 for weighted, w = 0.3, 3.100 for add" in plate.finding
    assert "-0.020 ± 0.000 for weighted, w = 0.3 (3 seeds)" in plate.finding
    assert "not the paper's size" in plate.figure.subfigs[0].get_suptitle()


def test_no_seed_is_hidden_by_its_mean_or_by_another_seed(runs):
    figure = loss_by_weight(runs).figure
    figure.canvas.draw()
    lines = figure.subfigs[0].axes[1].lines  # the planted training losses are all equal
    marks = np.concatenate([line.get_transform().transform(line.get_xydata()) for line in lines]) * 72 / figure.dpi
    assert len(marks) == 3 * (3 + 1)
    assert np.diff(np.sort(marks[:, 0])).min() > 3  # points, a seed's width


def test_a_figure_names_only_the_runs_that_it_draws(runs, tmp_path):
    alone = planted(tmp_path, "linear-add", None, 0, 0, preset="paper")
    swept = {run.name for run in runs if run.config.model.combiner != "linear-add"}
    (drawn,) = draw(None, [*runs, alone], tmp_path / "figures", only=["5a"])
    assert set(drawn.source.split(", ")) == swept
    assert set(loss_by_epoch(runs).runs) == {run.name for run in runs if run.config.model.w != 2}


def test_a_method_has_one_look_in_every_preset(runs, tmp_path):
    figure = loss_by_epoch([*runs, planted(tmp_path, "linear-add", None, 0, 0, preset="paper")]).figure
    small, paper = (part.axes[0].get_legend_handles_labels()[0] for part in figure.subfigs)
    assert paper[0].get_color() == small[2].get_color() != small[0].get_color()


def test_the_comparison_has_every_combiner_and_one_w(runs, tmp_path):
    (numbers,) = loss_by_epoch([*runs, planted(tmp_path, "mine:GatedCombiner", None, 1, 0.3)]).numbers.values()
    assert list(numbers) == ["add", "weighted, w = 0.3", "linear-add", "gated"]
    assert numbers["gated"]["difference_from_add"]["mean"] == pytest.approx([0.3] * 3)


def test_a_class_with_a_built_in_name_replaces_no_method(runs, tmp_path):
    (numbers,) = loss_by_epoch([*runs, planted(tmp_path, "mine:AddCombiner", None, 1, 0.3)]).numbers.values()
    assert [len(numbers[name]["validation_loss"]) for name in ("add", "add (mine:AddCombiner)")] == [3, 1]


def test_only_like_runs_are_compared(runs, tmp_path):
    others = [planted(tmp_path, "add", None, 0, 0, preset="paper"), planted(tmp_path, "add", None, 0, 0, epochs=2)]
    others += [replace(runs[0], fingerprint="another"), replace(runs[0], finished=False)]
    assert [sum(len(method.runs) for method in family.methods) for family in families(runs + others)] == [12, 1, 1, 1]


def test_missing_runs_and_a_weight_of_zero_are_drawn(tmp_path):
    assert "make sweep-w" in loss_by_weight([]).finding
    plate = loss_by_weight([planted(tmp_path, "weighted", 0, 0, 0, preset="toy")])
    plate.figure.canvas.draw()
    assert "TOY" in plate.figure.get_supxlabel()
