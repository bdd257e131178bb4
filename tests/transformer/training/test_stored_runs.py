"""Stored runs keep opening and going on. Never make the stored ones again."""

import shutil

import numpy as np
import pytest

from experiments.study.families import families, mean_finals
from experiments.study.presets import preset_config
from tests import DATA
from transformer.data.prepared import Prepared
from transformer.training.checkpoints import Checkpoints
from transformer.training.launch import train
from transformer.training.run import Run, find_runs
from transformer.training.state import TrainingState
from transformer.training.steps import Steps


def test_a_stored_run_gives_the_loss_that_it_recorded():
    (run,) = find_runs(DATA / "runs_v1/finished")
    loss, _ = Steps(run.load_model(), None).validate(Prepared.open(DATA / "prepared_v1").validation)
    assert run.name == run.folder.name
    assert loss == pytest.approx(run.history()[-1]["validation_loss"], abs=1e-3)


def test_a_stored_checkpoint_goes_on_to_the_stored_end(tmp_path):
    (finished,), runs = (
        find_runs(DATA / "runs_v1/finished"),
        shutil.copytree(DATA / "runs_v1/unfinished", tmp_path / "r"),
    )
    history = train(finished.config, Prepared.open(DATA / "prepared_v1"), runs).history()
    for ours, stored in zip(history, finished.history(), strict=True):
        assert ours | {"seconds": 0} == pytest.approx(stored | {"seconds": 0}, abs=1e-4)


def test_an_own_combiners_variables_keep_their_stored_names_and_order(monkeypatch):
    monkeypatch.syspath_prepend(DATA)
    (run,) = find_runs(DATA / "own_combiner_v1")
    _, stored, _ = Checkpoints(run.folder).load()
    ours = TrainingState(run.config, Prepared.open(DATA / "prepared_v1")).arrays()
    assert {name: array.shape for name, array in ours.items()} == {name: array.shape for name, array in stored.items()}
    np.testing.assert_array_equal(ours["decoder.combiner.shift"], stored["decoder.combiner.shift"])  # from the seed


def test_a_run_that_ignores_position_is_stored_with_no_ratios(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(DATA)
    (stored,) = find_runs(DATA / "runs_v2")
    stored.load_model()
    again = Run.open(train(stored.config, Prepared.open(DATA / "prepared_v1"), tmp_path).folder)
    for run in (stored, again):
        assert run.initial_ratios == {"encoder_ratio": None, "decoder_ratio": None}
        assert [(row["encoder_ratio"], row["decoder_ratio"]) for row in run.history()] == [(None, None)] * 2
    (method,) = families([stored])[0].methods
    assert np.isnan(mean_finals([method], "encoder_ratio")).all()


def test_a_runs_name_depends_on_its_settings_and_never_changes():
    def name(*arguments, corpus="a8a3e54038f3dce9", **settings):
        return preset_config(*arguments, **settings).run_name(corpus)

    assert name("small") == name("small", w=2, combiner="linear-add", epochs=6) == "small-linear-add-seed0-e0fef4ed"
    assert name("small", w=2) == name("small", "weighted", 2.0)
    others = [name("small", epochs=5), name("small", max_steps=9), name("small", corpus="b"), name("small")]
    assert len({*others, name("small", w=0.3), name("small", w=0.30000001), name("small", seed=1)}) == 7
