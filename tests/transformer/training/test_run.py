"""A run's folder describes itself."""

import json
import shutil
from pathlib import Path

import keras
import numpy as np
import pytest

from experiments.study.presets import preset_config
from transformer import storage
from transformer.errors import HelixError
from transformer.training.run import COLUMNS, Run


def test_a_run_describes_itself_and_learns(toy_run, toy_corpus):
    run, history = Run.open(toy_run.folder), toy_run.history()
    assert (run.config, run.fingerprint, run.finished) == (preset_config("toy"), toy_corpus.fingerprint, True)
    assert run.vocabularies() == (toy_corpus.source_vocabulary, toy_corpus.target_vocabulary)
    assert run.epochs_kept() == list(range(run.config.training.epochs + 1))
    assert run.environments[0]["versions"]["keras"] == keras.__version__
    assert run.environments[0]["device"].startswith(("CPU", "GPU"))
    assert tuple(history[0]) == COLUMNS
    assert history[-1]["validation_loss"] < 0.7 * history[0]["validation_loss"]
    assert {array.dtype for array in run.weights().values()} == {np.dtype(np.float16)}


@pytest.mark.parametrize("name", ["run.json", "history.csv", "weights.npz", "source_vocabulary.txt"])
@pytest.mark.parametrize("damage", ["missing", "cut", "binary"])
def test_a_missing_or_damaged_file_is_named(left_alone, tmp_path, name, damage):
    path = Path(shutil.copytree(left_alone.folder, tmp_path / "run")) / name
    content = path.read_bytes()
    path.unlink()
    if damage != "missing":
        path.write_bytes(content[: len(content) // 2] if damage == "cut" else b"\xff\xfe\x00")
    with pytest.raises(HelixError, match=name):
        run = Run.open(path.parent)
        run.history(), run.load_model()


def test_a_history_saved_from_a_spreadsheet_reads_the_same(left_alone, tmp_path):
    path = Path(shutil.copytree(left_alone.folder, tmp_path / "run")) / "history.csv"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert Run.open(path.parent).history() == left_alone.history()


def test_a_newer_format_is_refused_by_name(left_alone, tmp_path):
    record = json.loads((left_alone.folder / "run.json").read_text())
    storage.write_text(tmp_path / "run.json", json.dumps(record | {"format_version": 99}))
    with pytest.raises(HelixError, match="run format version 99"):
        Run.open(tmp_path)


@pytest.mark.parametrize(
    "change",
    [{"layers": 10**9}, {"d_model": 10**8}, {"heads": 10**8}, {"key_dim": 10**8}, {"dff": 10**9}, {"w": 10**400}],
    ids=lambda change: next(iter(change)),
)
def test_a_record_that_asks_for_a_huge_model_is_refused_before_it_is_built(left_alone, tmp_path, change, monkeypatch):
    path = Path(shutil.copytree(left_alone.folder, tmp_path / "run")) / "run.json"
    record = json.loads(path.read_text())
    record["config"]["model"] |= change
    path.write_text(json.dumps(record))
    monkeypatch.setattr(Run, "untrained_model", lambda *_: pytest.fail("It was built."))
    with pytest.raises(HelixError, match=r"run\.json"):
        Run.open(path.parent).load_model()


@pytest.mark.parametrize("change", [{"finished": "no"}, {"environments": [3]}, {"initial_ratios": {"a": []}}])
def test_a_record_with_a_value_of_another_type_is_refused(left_alone, tmp_path, change):
    record = json.loads((left_alone.folder / "run.json").read_text())
    (tmp_path / "run.json").write_text(json.dumps(record | change))
    with pytest.raises(HelixError, match=r"run\.json is damaged"):
        Run.open(tmp_path)
