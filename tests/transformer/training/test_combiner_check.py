"""A run is used only with the combiner that trained it."""

import importlib
import shutil
import sys
import types
from dataclasses import replace
from pathlib import Path

import pytest

from tests import DATA
from transformer import combiners
from transformer.config import COMBINERS, ModelConfig, RunConfig, TrainingConfig
from transformer.data.prepared import Prepared, cache_folder
from transformer.errors import HelixError
from transformer.model import weights
from transformer.training import combiner_check
from transformer.training.behaviour import Behaviour
from transformer.training.launch import finished_run, train
from transformer.training.run import find_runs

CODE = """
import keras
import numpy as np
from keras import ops
from transformer.combiners import PositionalCombiner

class Gate(PositionalCombiner):
    def build(self, semantic_shape):
        self.gate = self.add_weight(semantic_shape[-1:], "zeros", name="gate")
        self.dropout = keras.layers.Dropout(0.1)

    def call(self, semantic, positional, training=False):
        return self.dropout(ops.sigmoid(self.gate) * semantic, training=training) + positional
"""
MODEL = ModelConfig(1, 16, 1, 4, 4, combiner="edited:Gate")
CONFIG = RunConfig("toy", model=MODEL, training=TrainingConfig(epochs=1, batch_size=8))
CORPUS = Prepared.open(DATA / "prepared_v1")


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Write the combiner's module, with a change, as a new process would find it."""

    def write(before="", after="", code=CODE, module="edited"):
        assert before in code
        (tmp_path / f"{module}.py").write_text(code.replace(before, after))
        sys.modules.pop(module, None)
        importlib.invalidate_caches()

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield write
    for module in ("edited", "stored_combiners"):
        sys.modules.pop(module, None)


@pytest.mark.parametrize(
    ("before", "after", "changed"),
    [
        ("+ positional", "+ positional  # a comment", False),
        ("ops.sigmoid(self.gate) * semantic", "semantic / (1 + ops.exp(-self.gate))", False),
        ("+ positional", "+ 1.05 * positional", True),
        ("+ positional", "+ ops.flip(positional, -1)", True),
        ("sigmoid(self.gate)", "sigmoid(ops.abs(self.gate))", True),  # which the first weights, 0, wouldn't show
        ("* semantic", "* ops.clip(semantic, -6, 6)", True),
        ('name="gate"', 'name="door"', True),
        ('"zeros"', '"ones"', True),
        ("Dropout(0.1)", "Dropout(0.2)", True),
    ],
)
def test_behaviour_changes_with_meaning_and_not_with_text(edit, before, after, changed):
    edit()
    first = Behaviour.of(MODEL)
    edit(before, after)
    assert bool(Behaviour.of(MODEL).change_since(first)) == changed


@pytest.mark.parametrize(
    ("before", "after"), [('"zeros"', "np.random.rand(16)"), ("training=training", "training=True")]
)
def test_a_combiners_own_randomness_is_no_change(edit, before, after):
    edit(before, f"keras.initializers.Constant({after})" if "np." in after else after)
    assert Behaviour.of(MODEL).change_since(Behaviour.of(MODEL)) is None


def test_after_an_edit_a_run_is_neither_loaded_nor_finished_nor_resumed(edit, tmp_path):
    edit()
    run = train(CONFIG, CORPUS, tmp_path / "runs")
    stopped = replace(run, folder=Path(shutil.copytree(run.folder, tmp_path / "stopped" / run.name)), finished=False)
    stopped.save_record()
    edit("+ positional", "- positional")
    for use in (
        run.load_model,
        run.untrained_model,
        lambda: finished_run(CONFIG, CORPUS, tmp_path / "runs"),
        lambda: train(CONFIG, CORPUS, tmp_path / "runs"),
        lambda: train(CONFIG, CORPUS, tmp_path / "stopped"),
    ):
        with pytest.raises(HelixError, match="edited:Gate has changed"):
            use()
    edit("+ positional", "+ positional  # as it was")
    assert train(CONFIG, CORPUS, tmp_path / "runs") == run
    assert train(CONFIG, CORPUS, tmp_path / "stopped").weights_digest() == run.weights_digest()
    (run.folder / "combiner.json").write_text('{"format": "combiner", "format_version": 1, "behaviour": []}')
    with pytest.raises(HelixError, match=r"combiner\.json is damaged"):
        run.load_model()


def test_a_built_in_combiner_is_checked_once_its_file_changes(left_alone, monkeypatch):
    monkeypatch.setattr(combiner_check, "_source", lambda config: "another file")
    left_alone.check_combiner()
    monkeypatch.setattr(combiners.LinearAddCombiner, "call", combiners.LinearCombiner.call)
    with pytest.raises(HelixError, match="linear-add has changed"):
        left_alone.check_combiner()


def test_a_built_in_name_that_is_given_to_another_class_is_a_change(left_alone, monkeypatch):
    monkeypatch.setitem(COMBINERS, "linear-add", COMBINERS["linear"])
    with pytest.raises(HelixError, match="linear-add has changed"):
        left_alone.check_combiner()


@pytest.mark.parametrize("name", ["add", "weighted", "linear-add", "linear"])
def test_a_built_in_combiner_with_no_record_is_checked_against_its_original(name, tmp_path, monkeypatch):
    (stored,) = find_runs(DATA / "runs_v1/finished")
    run = replace(stored, folder=tmp_path, config=RunConfig(model=ModelConfig(combiner=name)))
    run.check_combiner()
    cls = type(combiners.make_combiner(run.config.model))
    monkeypatch.setattr(cls, "call", lambda self, s, p, training=False, call=cls.call: call(self, 1.1 * s, p, training))
    with pytest.raises(HelixError, match=f"{name} has changed"):
        run.check_combiner()
    assert not list(tmp_path.iterdir())


def test_a_run_with_no_record_of_its_combiner_is_checked_against_its_history(edit, tmp_path, monkeypatch, capsys):
    runs = shutil.copytree(DATA / "own_combiner_v1", tmp_path / "runs")
    (run,), stored = find_runs(runs), {"code": (DATA / "stored_combiners.py").read_text(), "module": "stored_combiners"}
    monkeypatch.setenv("HELIX_CACHE", str(tmp_path / "cache"))
    edit(**stored)
    names = weights.named_weights(run.load_model()).keys()  # with no corpus to check it on, so with a warning
    assert names == run.weights().keys() and "combiner.json" in capsys.readouterr().err
    edit("return meaning +", "return 2 * meaning +", **stored)
    shutil.copytree(CORPUS.folder, cache_folder(run.fingerprint))
    with pytest.raises(HelixError, match="has changed"):
        run.load_model()
    assert not (run.folder / "combiner.json").exists()
    edit(**stored)
    assert finished_run(run.config, CORPUS, runs) == run
    assert (run.folder / "combiner.json").exists()


@pytest.mark.parametrize("name", ["__main__", "cell_7"])
def test_a_combiner_that_no_other_process_could_import_is_refused_before_training(name, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, name, types.ModuleType(name))
    exec(CODE, vars(sys.modules[name]))
    with pytest.raises(HelixError, match="my_combiners:Gate"):
        train(replace(CONFIG, model=replace(MODEL, combiner=f"{name}:Gate")), CORPUS, tmp_path)
    assert not list(tmp_path.iterdir())
