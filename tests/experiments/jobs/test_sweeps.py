"""`sweep-w` and `compare`, from their flags to Figure 5."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from experiments.cli import main
from experiments.study.sweeps import COMPARED, W_GRID, comparison_configs, sweep_configs
from tests.pretend_jobs import RAISES, plant
from transformer.training.run import find_runs


def helix(command, *arguments):
    return CliRunner().invoke(main, [command, "--preset", "toy", *arguments], catch_exceptions=False)


def drawn():
    [path] = Path("build/figures").glob("fig05*.json")
    [numbers] = json.loads(path.read_text())["numbers"].values()
    return numbers["validation_loss"]


def test_the_two_commands_take_seven_runs_a_seed():
    sweep = sweep_configs(W_GRID, [0, 1], preset="paper")
    comparison = comparison_configs(COMPARED, [0, 1], preset="paper")
    assert (len(sweep), len(comparison), len({*sweep, *comparison})) == (12, 6, 14)
    assert comparison_configs([*COMPARED, "add", "weighted,w=0.3"], [0, 1, 1], preset="paper") == comparison


@pytest.mark.parametrize(
    ("arguments", "culprit"),
    [
        ("sweep-w --w 0.3,-1", "-1"),
        ("sweep-w --w nan", "nan"),
        ("sweep-w --w ,", "--w"),
        ("sweep-w --seeds 0,1.5", "1.5"),
        ("sweep-w --seeds 0,-1", "-1"),
        ("sweep-w --preset huge", "huge"),
        ("sweep-w --jobs 0", "--jobs"),
        ("compare --epochs 0", "epochs"),
        ("compare --combiner product", "product"),
        ("compare --combiner nowhere:Mine", "nowhere"),
        ("compare --combiner json:loads", "json:loads"),
        ("compare --method weighted,w=much", "w=much"),
        ("compare --method add,heads=2", "heads=2"),
        ("compare --method add,w=0.5", "has no w"),
        ("compare --slurm", "PATH"),
        ("compare --slurm --jobs 2", "--jobs"),
        ("compare --slurm-option qos=low", "--slurm-option"),
        ("compare --slurm --slurm-option array=1-9", "array"),
    ],
)
def test_a_wrong_setting_is_named_before_any_work(arguments, culprit, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("experiments.study.sweeps.preset_corpus", lambda *_: pytest.fail("prepared"))
    result = helix(*arguments.split())
    assert result.exit_code and culprit in result.stderr
    assert not list(tmp_path.iterdir())


def test_the_table_has_every_run_and_the_figure_those_that_finished(pretend, toy_corpus):
    for config in sweep_configs([RAISES, 1], [1], preset="toy"):
        plant(config, toy_corpus, "runs")
    result = helix("sweep-w", "--jobs", "1", "--w", f"0.1,1,{RAISES}", "--seeds", "0 1")
    assert result.exit_code == 1
    cells = ["1.1000", "2.0000", "ZeroDivisionError", "1.1000", "2.0000", "12.0000"]
    assert all(cell in row for cell, row in zip(cells, result.stdout.splitlines()[1:7], strict=True))
    assert drawn()["w"] == [0.1, 1, RAISES]
    assert drawn()["seeds"] == [{"0": 1.1, "1": 1.1}, {"0": 2, "1": 2}, {"1": 12}]


def test_exactly_the_named_methods_are_compared_by_seed(toy_corpus):
    losses = {1: [2, 3, 4], 0.5: [2.5, 3.6, 4.7], 0.3: [9, 9, 9]}
    for config in sweep_configs(losses, [0, 1, 2], preset="toy"):
        plant(config, toy_corpus, "runs", losses[config.model.w][config.seed])
    result = helix("compare", "--method", "weighted,w=0.5", "--method", "add", "--seeds", "0,1,2")
    assert list(drawn()) == ["add", "weighted, w = 0.5"]
    add, weighted = result.stdout.splitlines()[-3:-1]
    assert add.split() == ["add", "3", "3.0000", "±", "2.4841"]  # t(2) = 4.3027, over the root of 3
    assert weighted.split()[-3:] == ["+0.6000", "±", "0.2484"]


def test_finished_runs_are_drawn_without_tensorflow(toy_corpus):
    for config in comparison_configs([*COMPARED, "linear"], [0], preset="toy"):
        plant(config, toy_corpus, "runs")
    command = ["-X", "importtime", "-m", "experiments.cli", "compare", "--preset", "toy", "--combiner", "linear"]
    result = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert len(drawn()) == 4 and imported & {"matplotlib", "tensorflow", "keras"} == {"matplotlib"}


def test_a_combiner_of_the_users_own_is_trained_into_figure_5b(toy_corpus, tmp_path, monkeypatch):
    (tmp_path / "my_own.py").write_text(
        "from transformer.combiners import PositionalCombiner\n"
        "class ProductCombiner(PositionalCombiner):\n"
        "    def call(self, semantic, positional, training=False):\n"
        "        return semantic * (1 + positional)\n"
    )
    monkeypatch.setattr("multiprocessing.process.ORIGINAL_DIR", str(tmp_path))  # as if the command had started here
    for config in comparison_configs([*COMPARED, "linear"], [0], preset="toy", epochs=1, max_steps=3):
        plant(config, toy_corpus, "runs")
    others = ["--combiner", "my_own:ProductCombiner", "--combiner", "linear"]
    assert helix("compare", "--epochs", "1", "--max-steps", "3", "--device", "cpu", *others).exit_code == 0
    [run] = [run for run in find_runs("runs") if run.config.model.combiner == "my_own:ProductCombiner"]
    assert run.history()[-1]["step"] == 3
    assert list(drawn()) == ["add", "weighted, w = 0.3", "linear-add", "linear", "product"]
