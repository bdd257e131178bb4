"""Any size and other positions, from flags, a file and Python."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest

import experiments
from experiments.publish.tables import _command
from experiments.study.presets import preset_config, size_rank
from tests.experiments.cli.running import helix
from transformer.training.run import Run

pytestmark = pytest.mark.usefixtures("elsewhere")
SETTINGS = """
preset = "toy"
d_model = 8
layers = 3
max-length = 12
positions = "shuffled"
without_periods = [25, 100]
max_steps = 2
"""


def test_flags_a_file_and_python_name_one_run(toy_corpus):
    Path("run.toml").write_text(SETTINGS, encoding="utf-8-sig")
    folder = Path(helix("train", "--config", "run.toml", "--layers", 1).stdout.strip())
    assert folder.name.startswith("toy-d_model8-layers1-max_length12-linear-add-shuffled-without-25-to-100-seed0-")
    assert json.loads((folder / "run.json").read_text())["format_version"] == 3
    run = Run.open(folder)
    assert helix(*shlex.split(_command(run))[1:]).stdout.strip() == str(folder)
    model = experiments.train(config="run.toml", layers=np.int64(1))
    assert model.folder == folder and (run.config.model.key_dim, run.config.model.without_periods) == (4, (25, 100))
    np.testing.assert_allclose(model.keras.encoder.encoding, model.untrained().keras.encoder.encoding, atol=1e-3)


def test_a_presets_own_sizes_change_nothing_and_others_are_not_taken_for_it():
    assert preset_config("small", d_model=128, heads=8, key_dim=16, positions="sines") == preset_config("small")
    assert "positions" not in preset_config("small").to_dict()["model"]
    wide, narrow = preset_config("paper", d_model=256), preset_config("small", heads=4)
    assert (wide.model.key_dim, narrow.model.key_dim) == (256, 32)
    assert size_rank(wide.preset) > size_rank("small")


@pytest.mark.parametrize(
    ("words", "text", "message"),
    [
        ("train --d-model 33", "", "even number"),
        ("train --heads 3", "", "can't share"),
        ("train --heads 0", "", "whole number"),
        ("train --dff 2000000000 --layers 99", "", "this machine has"),
        ("train --positions rotary --key-dim 5", "", "pairs of values"),
        ("train --positions none --without-periods 25,100", "", "no sines"),
        ("train --without-periods 100,25", "", "shortest and the longest"),
        ("train --without-periods 1,2", "", "No sine has"),
        ("train --without-periods 7,8 --combiner concat --d-model 128", "", "every other sine"),
        ("train --config s.toml", "without_periods = [true, 100]", "shortest and the longest"),
        ("train --config missing.toml", "", "can't be read"),
        ("train --config s.toml", "positions = rotary", "not TOML"),
        ("train --config s.toml", "width = 3", "no setting 'width' in s.toml"),
        ("train --config s.toml", "layers = 2.5", "Give a whole number"),
        ("train --config s.toml", "without_periods = ['a', 2]", "shortest and the longest"),
        ("sweep-w --config s.toml", "w = 0.3", "sets w for each"),
        ("compare --config s.toml", "heads = 3", "can't share"),
    ],
)
def test_a_wrong_setting_is_explained(words, text, message):
    Path("s.toml").write_text(text)
    assert message in helix(*words.split(), "--preset", "toy", status=1).stderr
    assert not Path("runs").exists()
